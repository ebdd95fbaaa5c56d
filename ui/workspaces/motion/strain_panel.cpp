#include "ui/workspaces/motion/strain_panel.hpp"

#include <QBoxLayout>
#include <QLabel>

#include "core/base/segments.hpp"
#include "ui/model/view_state.hpp"
#include "ui/widgets/bullseye.hpp"
#include "ui/widgets/fields.hpp"
#include "ui/widgets/line_chart.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {

StrainPanel::StrainPanel(ViewState& view)
    : peaks_(plainLabel({}, "brand")),
      region_(new ChoiceField("Strain region")),
      chart_(new LineChart("Phase", "Strain (%)")),
      direction_(new ChoiceField("Bullseye")),
      bullseye_(new Bullseye) {
    peaks_->setObjectName("Peak strain");
    bullseye_->setObjectName("Strain bullseye");
    region_->addItem("Global");
    for (int number = 1; number <= segmentCount; ++number) {
        region_->addItem(QString("%1  %2").arg(number).arg(qt(segmentName(number))));
    }
    direction_->addItems({"Peak circumferential", "Peak radial"});

    setMinimumWidth(290);
    QVBoxLayout* layout = column(this);
    layout->setContentsMargins(10, 10, 10, 10);
    layout->addWidget(heading("Strain"));
    layout->addWidget(region_);
    layout->addWidget(peaks_);
    layout->addWidget(chart_, 1);
    layout->addWidget(direction_);
    layout->addWidget(bullseye_, 1);
    layout->addStretch();
    for (QWidget* plot : std::initializer_list<QWidget*>{chart_, bullseye_})
        plot->setMaximumHeight(640);

    for (QComboBox* choice : {region_, direction_}) {
        connect(choice, &QComboBox::currentIndexChanged, this, &StrainPanel::refresh);
    }
    // The window counts phases from 1.
    const auto markPhase = [this, &view] { chart_->setMarker(view.phase() + 1); };
    connect(&view, &ViewState::frameChanged, this, markPhase);
    connect(chart_, &LineChart::picked, this, [&view](double phase) {
        view.showFrame(view.slice(), static_cast<int>(std::lround(phase)) - 1);
    });
    markPhase();
}

void StrainPanel::setStrain(strain::Strain strain) {
    strain_ = std::move(strain);
    refresh();
}

bool StrainPanel::hasStrain() const {
    return !strain_.circumferential.percent.empty() || !strain_.longitudinal.percent.empty();
}

void StrainPanel::refresh() {
    const bool segmental = !strain_.segments.empty();
    for (QWidget* widget : std::initializer_list<QWidget*>{region_, direction_, bullseye_}) {
        widget->setVisible(segmental);
    }

    std::vector<LineChart::Curve> curves;
    QStringList peaks;
    const auto add = [&](const char* name, const QColor& colour, const strain::Curve& curve) {
        if (curve.percent.empty()) return;
        curves.push_back({name, colour, LineChart::indexed(curve.percent, 1)});
        peaks << QString::asprintf("%s peak: %+.1f%%", name, curve.peak);
    };
    const int chosen = segmental ? region_->currentIndex() : 0;
    const strain::SegmentStrain* segment = chosen > 0 ? &strain_.segments[chosen - 1] : nullptr;
    add("Circumferential", colours::accent,
        segment ? segment->circumferential : strain_.circumferential);
    add("Radial", colours::warning, segment ? segment->radial : strain_.radial);
    add("Longitudinal", colours::myocardium, strain_.longitudinal);
    chart_->setCurves(curves);
    peaks_->setText(peaks.isEmpty() ? "No myocardium here" : peaks.join('\n'));

    const bool radial = direction_->currentIndex() == 1;
    std::vector<double> values;
    values.reserve(strain_.segments.size());
    for (const strain::SegmentStrain& each : strain_.segments) {
        const strain::Curve& curve = radial ? each.radial : each.circumferential;
        values.push_back(curve.percent.empty() ? NAN : curve.peak);
    }
    bullseye_->setValues(values,
                         radial ? Bullseye::Scale{0, 60, "%"} : Bullseye::Scale{-30, 0, "%"});
}

}  // namespace myofield::ui
