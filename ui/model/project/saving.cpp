#include "ui/model/project/saving.hpp"

#include <QPointer>
#include <QUndoStack>

#include "core/work/project/project.hpp"

namespace myofield::ui {

Export::Writer snapshotOf(const Session& session, bool forRecovery) {
    const Document& document = session.document;
    const auto exam = std::make_shared<work::Exam>(document.exam());
    for (work::Work& work : exam->stacks) work.savedByPerson = holdsAnything(work);
    exam->view = session.view.toJson();
    exam->view["stack"] = document.stackIndex();
    exam->view["workspace"] = session.workspaceName();
    if (forRecovery) exam->view["project"] = document.projectPath.toStdString();
    return [exam](const std::string& path) { project::writeProject(path, *exam); };
}

void resume(Session& session, const QString& path) {
    Document& document = session.document;
    const Json& view = document.exam().view;
    const auto text = [&](const char* key) {
        const Json* value = memberOf(view, key);
        return value != nullptr && value->is_string() ? value->get<std::string>() : "";
    };
    document.projectPath = path.isEmpty() ? QString::fromStdString(text("project")) : path;
    if (path.isEmpty()) document.markUnsaved();

    const auto stacks = std::span(document.exam().stacks).first(document.study().stacks.size());
    auto shown = std::ranges::find_if(stacks, [](const work::Work& work) {
        return !work.images.pixelDigest.empty();  // it was in the project
    });
    for (int index = 0; index < std::ssize(stacks); ++index) {
        if (view.value("stack", Json()) == index) shown = stacks.begin() + index;
    }
    document.showStack(shown == stacks.end() ? 0 : static_cast<int>(shown - stacks.begin()));
    if (!document.work().labels.empty()) session.showWorkspace("analyse");
    session.showWorkspace(text("workspace"));
    session.view.restore(view);
    if (stacks.size() < document.exam().stacks.size()) {
        session.say(
            "some of the project's images are missing: the work on them is kept, but not shown",
            Session::Tone::Warning);
    }
}

void saveProject(Session& session, bool askPath) {
    Document& document = session.document;
    // The study may be replaced while a dialog is open, or the file is being written.
    const QPointer<QUndoStack> alive = &document.undoStack();
    QString path = document.projectPath;
    if (askPath || path.isEmpty()) {
        path = session.prompts.savePath(
            "Save the project", path.isEmpty() ? session.suggestedName() + projectSuffix : path,
            projectSuffix);
    }
    if (path.isEmpty() || !alive) return;
    if (!path.endsWith(projectSuffix)) path += projectSuffix;

    auto saved = [&session, alive, path, revision = document.revision()] {
        session.say("Saved " + path);
        if (!alive) return;
        session.document.projectPath = path;
        session.document.markSaved(revision);
    };
    session.files.enqueue({"Saving", [write = snapshotOf(session), path, saved](const JobContext&) {
                               write(path.toStdString());
                               return saved;
                           }});
}

bool settleUnsavedWork(Session& session) {
    if (session.document.modified()) session.files.wait();  // a save may be under way
    if (!session.document.modified()) return true;
    enum Answer { Save, Discard };
    const int answer = session.prompts.choose("The work on this study is not saved.",
                                              {"Save", "Discard", "Cancel"});
    if (answer == Save) saveProject(session);
    session.files.wait();
    return answer == Discard || !session.document.modified();
}

}  // namespace myofield::ui
