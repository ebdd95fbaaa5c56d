#include "ui/project/opener.hpp"

#include <QSettings>

#include "core/load/load.hpp"
#include "ui/project/sample.hpp"

namespace myofield::ui {
namespace {

QSettings settingsIn(const QString& stateFolder) {
    return {stateFolder + "/settings.ini", QSettings::IniFormat};
}

LoadProgress progressTo(const JobContext& context) {
    return [&context](double share) {
        context.progress(share);
        return !context.control.cancelled();
    };
}

}  // namespace

Opener::Opener(Session& session, QString stateFolder)
    : session_(session), stateFolder_(std::move(stateFolder)) {
    connect(&loader_, &JobRunner::failed, this,
            [this](const QString& message) { session_.say(message, Session::Tone::Failure); });
}

void Opener::open(const QString& input) {
    if (input.isEmpty()) return;
    const QString path = QDir::cleanPath(QFileInfo(input).absoluteFilePath());
    loader_.start(
        {"Opening", [this, path, sample = samplePath(stateFolder_)](const JobContext& context) {
             if (path == sample) ensureSample(path);
             return [this, path, study = load::loadStudy(path.toStdString(), progressTo(context))] {
                 show(study, path);
                 remember(path);
             };
         }});
}

void Opener::openSample() {
    open(samplePath(stateFolder_));
}

void Opener::chooseFolder() {
    open(session_.prompts.folder("Open a DICOM folder"));
}

void Opener::chooseFile() {
    open(session_.prompts.openPath("Open images or a project", "All files (*)"));
}

void Opener::show(Study study, const QString& input) {
    session_.document.open(std::move(study), input);
    session_.showWorkspace("segment");
}

QStringList Opener::recent() const {
    return settingsIn(stateFolder_).value("recent").toStringList();
}

void Opener::remember(const QString& input) {
    if (input == samplePath(stateFolder_)) return;
    QStringList paths = recent();
    paths.removeAll(input);
    paths.prepend(input);
    settingsIn(stateFolder_).setValue("recent", paths.mid(0, 10));
}

}  // namespace myofield::ui
