#include "ui/workspaces/motion/strain_panel.hpp"

#include <QBoxLayout>
#include <QLabel>

#include "core/heart/segments/segments.hpp"
#include "ui/model/view_state.hpp"
#include "ui/widgets/bullseye.hpp"
#include "ui/widgets/fields.hpp"
#include "ui/widgets/line_chart.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

/// In the order of their lists.
enum class Quantity { Strain, Rate, Twist };
enum class BullseyeValue { Circumferential, Radial, TimeToPeak };

QString peakLine(const char* name, const strain::Curve& curve) {
    const QString line = QString::asprintf("%s peak: %+.1f%%", name, curve.peak);
    return curve.timeToPeakMs ? line + QString::asprintf(" at %.0f ms", *curve.timeToPeakMs) : line;
}

QString rateLine(const char* name, const strain::Curve& curve) {
    if (!curve.systolicRatePerS) return QString("%1: no rate").arg(name);
    return QString::asprintf("%s: %+.2f, then %+.2f /s", name, *curve.systolicRatePerS,
                             curve.diastolicRatePerS.value_or(0));
}

}  // namespace

StrainPanel::StrainPanel(ViewState& view)
    : peaks_(plainLabel({}, "brand")),
      region_(new ChoiceField("Strain region")),
      quantity_(new ChoiceField("Strain curves")),
      charts_{new LineChart("Phase", "Strain (%)"), new LineChart("Phase", "Strain rate (1/s)"),
              new LineChart("Phase", "Twist (degrees)")},
      direction_(new ChoiceField("Bullseye")),
      bullseye_(new Bullseye) {
    peaks_->setObjectName("Peak strain");
    peaks_->setWordWrap(true);
    bullseye_->setObjectName("Strain bullseye");
    quantity_->addItems({"Strain", "Strain rate", "Twist"});
    region_->addItem("Global");
    for (int number = 1; number <= segmentCount; ++number) {
        region_->addItem(QString("%1  %2").arg(number).arg(qt(segmentName(number))));
    }
    direction_->addItems({"Peak circumferential", "Peak radial", "Time to circumferential peak"});

    setMinimumWidth(290);
    QVBoxLayout* layout = column(this);
    layout->setContentsMargins(10, 10, 10, 10);
    layout->addWidget(heading("Strain"));
    auto* choices = new QHBoxLayout;
    choices->addWidget(region_, 3);
    choices->addWidget(quantity_, 2);
    layout->addLayout(choices);
    layout->addWidget(peaks_);
    for (LineChart* chart : charts_) {
        layout->addWidget(chart, 1);
        chart->setMaximumHeight(640);
        // The window counts phases from 1.
        const auto markPhase = [chart, &view] { chart->setMarker(view.phase() + 1); };
        connect(&view, &ViewState::frameChanged, this, markPhase);
        connect(chart, &LineChart::picked, this, [&view](double phase) {
            view.showFrame(view.slice(), static_cast<int>(std::lround(phase)) - 1);
        });
        markPhase();
    }
    layout->addWidget(direction_);
    layout->addWidget(bullseye_, 1);
    layout->addStretch();
    bullseye_->setMaximumHeight(640);

    for (QComboBox* choice : {region_, quantity_, direction_}) {
        connect(choice, &QComboBox::currentIndexChanged, this, &StrainPanel::refresh);
    }
}

void StrainPanel::setStrain(strain::Strain strain) {
    strain_ = std::move(strain);
    refresh();
}

bool StrainPanel::hasStrain() const {
    return !strain_.empty();
}

void StrainPanel::refresh() {
    const bool segmental = !strain_.segments.empty();
    for (QWidget* widget : std::initializer_list<QWidget*>{region_, direction_, bullseye_}) {
        widget->setVisible(segmental);
    }
    const auto quantity = static_cast<Quantity>(quantity_->currentIndex());
    region_->setEnabled(quantity != Quantity::Twist);

    std::vector<LineChart::Curve> curves;
    QStringList peaks;
    const auto add = [&](const char* name, const QColor& colour, const strain::Curve& curve) {
        const bool rate = quantity == Quantity::Rate;
        const std::vector<double>& values = rate ? curve.ratePerS : curve.percent;
        if (values.empty()) return;
        curves.push_back({name, colour, LineChart::indexed(values, 1)});
        peaks << (rate ? rateLine(name, curve) : peakLine(name, curve));
    };
    const int chosen = segmental ? region_->currentIndex() : 0;
    const strain::SegmentStrain* segment = chosen > 0 ? &strain_.segments[chosen - 1] : nullptr;
    QString absence = "Rates need the times of at least eight phases";
    if (quantity == Quantity::Twist) {
        absence = "Twist needs eight phases, and tracked slices 2 cm apart";
        if (const auto& torsion = strain_.torsion) {
            curves.push_back({{}, colours::accent, LineChart::indexed(torsion->twistDegrees, 1)});
            peaks << QString::asprintf("Twist peak: %+.1f°", torsion->peakDegrees)
                  << QString::asprintf("Torsion: %+.1f° per cm", torsion->degreesPerCm);
        }
    } else if (segment != nullptr) {
        if (segment->radial.percent.empty()) absence = "No wall of this segment could be tracked";
        add("Circumferential", colours::accent, segment->circumferential);
        add("Radial", colours::warning, segment->radial);
    } else {
        add("Circumferential", colours::accent, strain_.circumferential);
        add("Radial", colours::warning, strain_.radial);
        add("Longitudinal", colours::myocardium, strain_.longitudinal);
        add("RV free wall", colours::muted, strain_.rvFreeWall);
    }
    LineChart* shown = charts_.at(quantity_->currentIndex());
    for (LineChart* chart : charts_) chart->setVisible(chart == shown);
    shown->setCurves(curves);
    peaks_->setText(peaks.isEmpty() ? absence : peaks.join('\n'));
    refreshBullseye();
}

void StrainPanel::refreshBullseye() {
    const auto shown = static_cast<BullseyeValue>(direction_->currentIndex());
    std::vector<double> values;
    values.reserve(strain_.segments.size());
    for (const strain::SegmentStrain& each : strain_.segments) {
        const strain::Curve& curve =
            shown == BullseyeValue::Radial ? each.radial : each.circumferential;
        const double peak = curve.percent.empty() ? NAN : curve.peak;
        values.push_back(shown == BullseyeValue::TimeToPeak ? curve.timeToPeakMs.value_or(NAN)
                                                            : peak);
    }
    const std::array<Bullseye::Scale, 3> scales{{{-30, 0, "%"}, {0, 60, "%"}, {200, 600, "ms"}}};
    bullseye_->setValues(values, scales.at(direction_->currentIndex()));
}

}  // namespace myofield::ui
