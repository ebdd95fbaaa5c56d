#include <QGridLayout>
#include <QPointer>

#include "ui/widgets/canvas/canvas.hpp"
#include "ui/widgets/canvas/scene.hpp"
#include "ui/widgets/check_box.hpp"
#include "ui/widgets/line_chart.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/workspaces/levelset/section_view.hpp"
#include "ui/workspaces/levelset/surface_view.hpp"

namespace myofield::ui {
namespace {

/// The level set's views and its plot of the active share.
class LevelSetExtension : public MethodExtension {
public:
    explicit LevelSetExtension(SegmentHost& host)
        : host_(host),
          session_(host.session()),
          views_(new QWidget),
          surface_(new SurfaceView(host)),
          threeViews_(checkBox("Orthogonal views and surface")),
          chart_(new LineChart("Step", "Active, %")),
          window_(note()) {
        auto* grid = new QGridLayout(views_);
        grid->setContentsMargins({});
        grid->setSpacing(2);
        grid->addWidget(new Canvas(session_), 0, 0);
        grid->addWidget(new SectionView(host, cursor_, SectionView::Along::Column), 0, 1);
        grid->addWidget(new SectionView(host, cursor_, SectionView::Along::Row), 1, 0);
        grid->addWidget(surface_, 1, 1);
        for (const int i : {0, 1}) {
            grid->setRowStretch(i, 1);
            grid->setColumnStretch(i, 1);
        }

        threeViews_->setChecked(true);
        chart_->setObjectName("Active share");
        chart_->setFixedHeight(150);
        window_->setObjectName("Intensity window");
        QVBoxLayout* layout = column(this);
        layout->addWidget(threeViews_);
        layout->addWidget(chart_);
        layout->addWidget(window_);

        connect(threeViews_, &QCheckBox::toggled, &session_, &Session::workspaceChanged);
        connect(&session_.document, &Document::stackChanged, this, &LevelSetExtension::startOver);
        connect(&session_.document, &Document::edited, this, [this] {
            followNewSeed();
            surfaceIsCurrent_ = false;
            if (isVisible()) refresh();
        });
        startOver();
    }

    ~LevelSetExtension() override { delete views_; }

    QWidget* centralView() override {
        return threeViews_->isChecked() && isVolume() ? views_ : nullptr;
    }

    void refresh() override {
        const auto frame = host_.frame();
        const Shown now{frame.get(), frame ? frame->steps : 0, session_.view.phase()};
        if (!surfaceIsCurrent_ || now != shown_) {
            shown_ = now;
            surfaceIsCurrent_ = true;
            if (isVolume()) surface_->refresh();
            QList<QPointF> points =
                LineChart::indexed(frame ? frame->activeShares : std::vector<double>(), 1);
            for (QPointF& point : points) point.ry() *= 100;
            chart_->setCurves({{{}, activeColour, points}});
            chart_->setVisible(!points.isEmpty());
        }
        window_->setText(frame && !host_.running() ? windowText() : QString());
        window_->setVisible(!window_->text().isEmpty());
        Q_EMIT session_.repaintNeeded();
    }

    bool paintResult(const Scene& scene) override {
        const VoxelColours colourOf = voxelColoursOf(host_);
        QImage overlay(scene.stack.pixels.columns(), scene.stack.pixels.rows(),
                       QImage::Format_ARGB32);
        for (int y = 0; y < overlay.height(); ++y) {
            auto* tints = reinterpret_cast<QRgb*>(overlay.scanLine(y));
            for (int x = 0; x < overlay.width(); ++x) tints[x] = colourOf(x, y, scene.slice);
        }
        scene.drawPicture(overlay, false);
        if (centralView() != nullptr) {
            const ImagePoint centre{static_cast<double>(cursor_.x), static_cast<double>(cursor_.y)};
            paintCrosshair(scene.painter, scene.viewport, scene.at(centre));
        }
        return true;
    }

private:
    /// What the surface and the plot were last made from; a change of slice leaves it alone.
    struct Shown {
        const SegmentationFrame* frame = nullptr;
        long steps = 0;
        int phase = 0;
        bool operator==(const Shown&) const = default;
    };

    bool isVolume() const { return session_.document.stack()->pixels.slices() > 1; }

    QString windowText() const {
        const Json* centre = memberOf(host_.details(), "window_centre");
        if (centre == nullptr) return {};
        return QString("Window centre %1, half-width %2")
            .arg(centre->get<double>(), 0, 'g', 4)
            .arg(host_.details().at("half_width").get<double>(), 0, 'g', 4);
    }

    void startOver() {
        const Extent extent = session_.document.stack()->pixels.extent();
        cursor_ = {extent.columns / 2, extent.rows / 2};
        marksSeen_ = 0;
        followNewSeed();
        surfaceIsCurrent_ = false;
        threeViews_->setVisible(isVolume());
        Q_EMIT session_.workspaceChanged();
    }

    void followNewSeed() {
        const std::vector<Mark>& marks = session_.document.marks();
        const bool added = marks.size() > std::exchange(marksSeen_, marks.size());
        if (!added || marks.back().kind != Mark::Kind::Seed || marks.back().points.empty()) return;
        const PixelIndex seed = nearestPixel(marks.back().points.front());
        if (session_.document.stack()->pixels.frame(0).contains(seed.x, seed.y)) cursor_ = seed;
    }

    SegmentHost& host_;
    Session& session_;
    PixelIndex cursor_;
    QPointer<QWidget> views_;
    SurfaceView* surface_;
    QCheckBox* threeViews_;
    LineChart* chart_;
    QLabel* window_;
    Shown shown_;
    bool surfaceIsCurrent_ = false;
    std::size_t marksSeen_ = 0;
};

const Registry<MethodExtensionEntry>::Add levelSetEntry(
    {"level-set", [](SegmentHost& host) { return std::make_unique<LevelSetExtension>(host); }});

}  // namespace
}  // namespace myofield::ui
