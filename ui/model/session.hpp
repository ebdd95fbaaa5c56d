#pragma once

#include "ui/model/document.hpp"
#include "ui/model/jobs/job_runner.hpp"
#include "ui/model/view_state.hpp"

namespace myofield::ui {

class Tool;
class Workspace;

/// The questions that the window puts to the user. The window answers them with dialogs. An empty
/// path means that the user backed out.
struct Prompts {
    std::function<QString(const QString& title, const QString& suggested, const QString& suffix)>
        savePath;
    /// `filter` is as in "Shape libraries (*.json)".
    std::function<QString(const QString& title, const QString& filter)> openPath;
    std::function<QString(const QString& title)> folder;
    /// The index of the answer chosen. The last one must be the safe way out.
    std::function<int(const QString& question, const QStringList& answers)> choose;
};

/// What all parts of the window share.
class Session : public QObject {
    Q_OBJECT

public:
    enum class Tone { Note, Warning, Failure };

    Session();
    ~Session() override;

    Document document;
    ViewState view{document};
    /// For solvers, on the back end that the user chose. A change of stack cancels it. Work that
    /// starts unasked, such as a live preview, takes a JobRunner of its own.
    JobRunner jobs{BackendChoice::Auto};
    /// For writing files, in order.
    JobRunner files;
    Prompts prompts;
    /// Where the window keeps things between runs. It may not exist yet.
    QString stateFolder;

    /// Shows one line of plain text above the image.
    void say(const QString& message, Tone tone = Tone::Note);
    /// Shows the summary's warnings, and an outcome other than convergence.
    void sayWarnings(const Summary& summary);
    /// Shows what `work` throws, and returns whether it threw nothing.
    bool attempt(const std::function<void()>& work);
    /// Asks where to write anything but a project. The dialog has the user's word for replacing a
    /// file, but the open images and any project are refused. Empty if nothing is to be written.
    QString exportPath(const QString& title, const QString& suggested, const QString& suffix);
    /// Asks where, then writes in the background.
    void save(const Export& what);
    /// A stem for the names of files, from the project's.
    QString suggestedName() const;

    /// Null until the first study is open.
    Workspace* workspace() const { return workspace_; }
    const std::string& workspaceName() const { return workspaceName_; }
    /// Makes the workspace of that name if this is its first showing.
    void showWorkspace(const std::string& name);
    /// The window's last act, before it deletes the widgets that hold the workspaces' views.
    void closeWorkspaces();
    /// Null while the left button pans.
    Tool* tool() const { return tool_; }
    void setTool(Tool* tool);

Q_SIGNALS:
    void said(const QString& message, myofield::ui::Session::Tone tone);
    /// Another workspace is shown, or the current one changed its views or its next step.
    void workspaceChanged();
    void toolChanged();
    /// Emit it after changing anything that an overlay paints, other than the document.
    void repaintNeeded();
    /// The same, at once, since slower work follows before the window would get to paint.
    void repaintUrgent();

private:
    std::vector<std::pair<std::string, std::unique_ptr<Workspace>>> workspaces_;
    Workspace* workspace_ = nullptr;
    std::string workspaceName_;
    Tool* tool_ = nullptr;
};

}  // namespace myofield::ui
