#pragma once

#include "core/heart/longaxis/naming.hpp"
#include "core/work/long_axis.hpp"
#include "ui/model/session.hpp"

namespace myofield::ui {

/// What the panes and the panel of the Views workspace share.
class ViewsModel : public QObject {
    Q_OBJECT

public:
    /// What one pane shows.
    struct Plane {
        std::shared_ptr<const Stack> stack;
        int slice = 0;
        int phase = 0;
        const longaxis::View* view = nullptr;  ///< null for the short axis, and before tracking

        ImageGrid grid() const { return longaxis::gridOf(*stack, slice); }
    };
    /// The short axis is the first.
    static constexpr int paneCount = 4;

    explicit ViewsModel(Session& owner);

    Session& session;
    const Tool* pointer = nullptr;
    const Tool* ruler = nullptr;

    const work::Work& work() const { return session.document.work(); }
    /// At the time in the heartbeat that is on show. It has no stack if the pane is not needed.
    Plane plane(int pane) const;
    const work::Figures& figures() const { return figures_; }
    const std::optional<longaxis::HeartAxes>& axes() const { return axes_; }
    /// Measures the work again. It is not done by itself, since the workspace may be hidden.
    void refresh();

    const std::optional<PatientPoint>& cursor() const { return cursor_; }
    /// Also goes to the short-axis slice that is nearest to it.
    void setCursor(PatientPoint point);
    bool standardOrientation() const { return standard_; }
    void setStandardOrientation(bool standard);

    Job trackingJob();
    /// One step of undo. A refusal is shown.
    void change(const QString& text, const std::function<void(work::Work&)>& apply);

Q_SIGNALS:
    /// The figures or the views changed.
    void changed();
    void displayChanged();

private:
    work::Figures figures_;
    std::optional<longaxis::HeartAxes> axes_;
    std::optional<PatientPoint> cursor_;
    bool standard_ = true;
};

}  // namespace myofield::ui
