#include "ui/model/session.hpp"

#include <QFileInfo>

#include "core/base/error.hpp"
#include "core/formats/files/guard.hpp"
#include "ui/model/wording.hpp"
#include "ui/model/workspace.hpp"

namespace myofield::ui {

Session::Session() {
    for (const JobRunner* runner : {&jobs, &files}) {
        connect(runner, &JobRunner::failed, this,
                [this](const QString& message) { say(message, Tone::Failure); });
    }
    connect(&document, &Document::stackChanged, &jobs, &JobRunner::cancel);
}

Session::~Session() = default;

void Session::say(const QString& message, Tone tone) {
    Q_EMIT said(message, tone);
}

void Session::sayWarnings(const Summary& summary) {
    QStringList lines;
    if (summary.outcome != Outcome::Converged) lines << describeRun(summary);
    for (const std::string& warning : summary.warnings) lines << qt(warning);
    if (!lines.isEmpty()) say(lines.join('\n'), Tone::Warning);
}

bool Session::attempt(const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const std::exception& error) {
        say(qt(describe(error)), Tone::Failure);
        return false;
    }
}

QString Session::suggestedName() const {
    // Never the input's: that is often the patient's name, and these files leave the site.
    return document.projectPath.isEmpty() ? "study"
                                          : QFileInfo(document.projectPath).completeBaseName();
}

QString Session::exportPath(const QString& title, const QString& suggested, const QString& suffix) {
    const QString path = prompts.savePath(title, suggested, suffix);
    const std::string file = path.toStdString();
    io::OutputGuard guard({.writer = "window", .inputs = {document.exam().input}, .named = {file}});
    return attempt([&] { guard.judge(file); }) ? path : QString();
}

void Session::save(const Export& what) {
    attempt([&] {
        Export::Writer write = what.prepare();
        const QString kind = what.title.section(" (", 0, 0).toLower().replace(' ', '-');
        const QString path =
            exportPath(what.title, suggestedName() + '-' + kind + what.suffix, what.suffix);
        if (path.isEmpty()) return;
        files.enqueue({"Writing", [this, write = std::move(write), path](const JobContext&) {
                           QStringList lines{"Wrote " + path};
                           for (const std::string& warning : write(path.toStdString())) {
                               lines << "Warning: " + qt(warning);
                           }
                           const Tone tone = lines.size() > 1 ? Tone::Warning : Tone::Note;
                           return [this, lines, tone] { say(lines.join('\n'), tone); };
                       }});
    });
}

void Session::showWorkspace(const std::string& name) {
    const WorkspaceEntry* entry = Registry<WorkspaceEntry>::find(name);
    if (entry == nullptr || !document.isOpen() || name == workspaceName_) return;
    auto made = std::find_if(workspaces_.begin(), workspaces_.end(),
                             [&](const auto& named) { return named.first == name; });
    if (made == workspaces_.end()) made = workspaces_.emplace(made, name, entry->make(*this));
    workspace_ = made->second.get();
    workspaceName_ = name;
    setTool(workspace_->tools().empty() ? nullptr : workspace_->tools().front().get());
    Q_EMIT workspaceChanged();
}

void Session::closeWorkspaces() {
    jobs.cancel();
    blockSignals(true);
    tool_ = nullptr;
    workspace_ = nullptr;
    workspaces_.clear();
}

void Session::setTool(Tool* tool) {
    if (tool_ != nullptr) tool_->abandon();
    tool_ = tool;
    Q_EMIT toolChanged();
}

}  // namespace myofield::ui
