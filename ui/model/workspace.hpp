#pragma once

#include <QWidget>

#include "core/base/registry.hpp"
#include "ui/model/session.hpp"
#include "ui/model/tool.hpp"

namespace myofield::ui {

/// One task of the window, with its own tab. The workspace is its side panel (about 300 units
/// wide; the window scrolls it). It is made when first shown, always with a study open, and lives
/// on through Document::stackChanged. showEvent() and hideEvent() tell it when it is in front.
class Workspace : public QWidget {
public:
    explicit Workspace(Session& session) : session_(session) {}

    /// The first is chosen when the workspace is shown.
    const std::vector<std::unique_ptr<Tool>>& tools() const { return tools_; }

    /// Paints on or in place of the grey image, even while overlays are hidden.
    virtual void paintImage(const Scene&) {}
    virtual void paintOverlay(const Scene&) {}

    // The workspace keeps these widgets. Emit Session::workspaceChanged when an answer changes.
    /// Shown in place of the canvas.
    virtual QWidget* centralView() { return nullptr; }
    /// Shown beside the canvas.
    virtual QWidget* companionView() { return nullptr; }
    /// What a newcomer should do now; shown on the image. Asked at each repaint.
    virtual QString nextStep() const { return {}; }

    virtual std::vector<Export> exports() { return {}; }
    /// The job as it is set up now. It throws an Error that says what is missing.
    virtual TimedJob timedJob() = 0;

protected:
    void addTool(std::unique_ptr<Tool> tool) { tools_.push_back(std::move(tool)); }

    Session& session_;

private:
    std::vector<std::unique_ptr<Tool>> tools_;
};

/// Each workspace adds one to Registry<WorkspaceEntry>.
struct WorkspaceEntry {
    std::string name;  ///< stored in projects
    QString title;
    QString icon;
    int order = 0;  ///< of the tabs: analyse 10, segment 20, motion 30, filters 40
    std::function<std::unique_ptr<Workspace>(Session&)> make;
};

}  // namespace myofield::ui
