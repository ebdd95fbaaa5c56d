#include "ui/model/project/saving.hpp"

#include <QPointer>

#include "ui/model/project/snapshot.hpp"
#include "ui/model/sheet.hpp"

namespace myofield::ui {

void saveProject(Session& session, bool askPath) {
    const int index = session.document.stackIndex();
    Sheet& sheet = session.document.sheet(index);
    // The study may be replaced while a dialog is open, or the file is being written.
    const QPointer<QUndoStack> alive = &sheet.history;
    QString path = sheet.projectPath;
    if (askPath || path.isEmpty()) {
        const QString stem =
            session.suggestedName() + (index > 0 ? QString("-%1").arg(index + 1) : "");
        path = session.prompts.savePath(
            "Save the project", path.isEmpty() ? stem + projectSuffix : path, projectSuffix);
    }
    if (path.isEmpty() || !alive) return;
    if (!path.endsWith(projectSuffix)) path += projectSuffix;

    auto saved = [&session, &sheet, alive, path, revision = sheet.revision] {
        session.say("Saved " + path);
        if (!alive) return;
        sheet.projectPath = path;
        sheet.revision == revision ? sheet.history.setClean() : sheet.history.resetClean();
    };
    session.files.enqueue(
        {"Saving", [write = snapshotOf(session, index), path, saved](const JobContext&) {
             write(path.toStdString());
             return saved;
         }});
}

bool settleUnsavedWork(Session& session) {
    Document& document = session.document;
    const auto stacks = static_cast<int>(document.study().stacks.size());
    for (int index = 0; index < stacks; ++index) {
        const QUndoStack& history = document.sheet(index).history;
        if (!history.isClean()) session.files.wait();  // a save may be under way
        if (history.isClean()) continue;
        if (index != document.stackIndex()) document.showStack(index);
        enum Answer { Save, Discard };
        const int answer = session.prompts.choose(
            QString("The work on %1 is not saved.").arg(stacks > 1 ? "this stack" : "this study"),
            {"Save", "Discard", "Cancel"});
        if (answer == Discard) continue;
        if (answer == Save) saveProject(session);
        session.files.wait();
        if (!history.isClean()) return false;
    }
    return true;
}

}  // namespace myofield::ui
