#include "ui/workspaces/views/views_model.hpp"

#include "core/base/error.hpp"
#include "ui/model/edit.hpp"

namespace myofield::ui {

ViewsModel::ViewsModel(Session& owner) : session(owner) {
    connect(&session.document, &Document::stackChanged, this, [this] { cursor_.reset(); });
    connect(&session.view, &ViewState::frameChanged, this, &ViewsModel::displayChanged);
    connect(&session.view, &ViewState::displayChanged, this, &ViewsModel::displayChanged);
    connect(this, &ViewsModel::changed, this, &ViewsModel::displayChanged);
}

ViewsModel::Plane ViewsModel::plane(int pane) const {
    const ViewState& shown = session.view;
    if (pane == 0) return {work().stack, shown.slice(), shown.phase()};
    Plane plane;
    const auto index = static_cast<std::size_t>(pane - 1);
    if (const auto& tracks = work().longAxis; tracks && !tracks->views.empty()) {
        if (index >= tracks->views.size()) return {};
        const longaxis::View& view = tracks->views[index];
        plane = {view.stack, view.slice, 0, &view};
    } else if (index < work().crossingCines.size()) {
        plane.stack = work().crossingCines[index];
        plane.slice = plane.stack->pixels.slices() / 2;
    }
    if (!plane.stack) return {};
    plane.phase = longaxis::matchingPhase(shown.phase(), work().stack->pixels.phases(),
                                          plane.stack->pixels.phases());
    return plane;
}

void ViewsModel::refresh() {
    figures_ = {};
    if (!work().labels.empty()) session.attempt([&] { figures_ = measure(work()); });
    axes_ = longaxis::findAxes(work().stack->geometry, work().labels, figures_.measures.edPhase);
    Q_EMIT changed();
}

void ViewsModel::setCursor(PatientPoint point) {
    const Geometry& geometry = work().stack->geometry;
    const auto nearest = std::ranges::min_element(geometry.origins, {}, [&](PatientPoint origin) {
        return std::abs(dot(point - origin, geometry.normal()));
    });
    cursor_ = point;
    session.view.showFrame(static_cast<int>(nearest - geometry.origins.begin()),
                           session.view.phase());
    Q_EMIT displayChanged();
}

void ViewsModel::setStandardOrientation(bool standard) {
    standard_ = standard;
    Q_EMIT displayChanged();
}

Job ViewsModel::trackingJob() {
    if (work().crossingCines.empty()) fail("no long-axis cine crosses this stack");
    if (work().labels.empty())
        fail("analyse the short axis first: the views start from its contours");
    return {"Tracking the views",
            [this, asked = std::make_shared<const work::Work>(work())](const JobContext& context) {
                return
                    [this, found = work::trackLongAxis(*asked, context.backend, context.control)] {
                        change("tracking the views",
                               [&](work::Work& after) { takeLongAxis(after, found); });
                    };
            }};
}

void ViewsModel::change(const QString& text, const std::function<void(work::Work&)>& apply) {
    session.attempt([&] { Edit(session.document, text).apply(apply).commit(); });
}

}  // namespace myofield::ui
