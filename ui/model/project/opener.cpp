#include "ui/model/project/opener.hpp"

#include <QSettings>

#include "core/base/error.hpp"
#include "core/formats/load.hpp"
#include "core/work/project/project.hpp"
#include "ui/model/project/autosave.hpp"
#include "ui/model/project/sample.hpp"
#include "ui/model/project/saving.hpp"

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

bool suitsAnalysis(const Stack& stack) {
    return stack.view == CardiacView::ShortAxis ||
           (stack.view == CardiacView::Unknown && stack.pixels.phases() > 1 &&
            stack.pixels.slices() > 1);
}

}  // namespace

/// One project, or what a window that was killed has left of one study.
struct Opener::Projects {
    QStringList files;
    std::shared_ptr<Leftovers> leftovers;
    QString images;  ///< where the user says that they are
};

Opener::Opener(Session& session, QString stateFolder)
    : session_(session),
      stateFolder_(std::move(stateFolder)),
      autosave_(std::make_unique<Autosave>(session, stateFolder_)) {
    connect(&loader_, &JobRunner::failed, this,
            [this](const QString& message) { session_.say(message, Session::Tone::Failure); });
}

Opener::~Opener() = default;

void Opener::open(const QString& input) {
    if (input.isEmpty()) return;
    const QString path = QDir::cleanPath(QFileInfo(input).absoluteFilePath());
    if (path.endsWith(projectSuffix, Qt::CaseInsensitive)) return loadProjects({{path}});
    if (const auto results = cohort::resultsAt(path.toStdString())) return loadWorklist(*results);
    loader_.start(
        {"Opening", [this, path, sample = samplePath(stateFolder_)](const JobContext& context) {
             if (path == sample) ensureSample(path);
             return [this, path, study = load::loadStudy(path.toStdString(), progressTo(context))] {
                 if (show(study, path)) remember(path);
             };
         }});
}

void Opener::loadWorklist(const std::string& results) {
    loader_.start({"Opening", [this, results](const JobContext&) {
                       return [this, results, items = cohort::readWorklist(results)] {
                           worklist_.show(items);
                           remember(QString::fromStdString(results));
                       };
                   }});
}

void Opener::loadProjects(const Projects& projects) {
    loader_.start(
        {"Opening", [this, projects](const JobContext& context) -> Delivery {
             // The latest file has the last word on a stack.
             const std::string path = projects.files.back().toStdString();
             const auto exam = std::make_shared<work::Exam>(project::readProject(path));
             for (auto i = projects.files.size() - 1; i-- > 0;) {
                 for (work::Work& work :
                      project::readProject(projects.files[i].toStdString()).stacks) {
                     if (std::ranges::count(exam->stacks, work.images, &work::Work::images) == 0)
                         exam->stacks.push_back(std::move(work));
                 }
             }
             Study study;
             if (!project::loadImages(*exam, study, path, projects.images.toStdString(),
                                      progressTo(context))) {
                 return [this, projects] { askForImages(projects); };
             }
             return
                 [this, projects, study, exam] { showProjects(projects, study, std::move(*exam)); };
         }});
}

void Opener::showProjects(const Projects& projects, Study study, work::Exam exam) {
    // Saving the open work may rewrite the very file that was read.
    const QString& path = projects.files.back();
    const QDateTime written = QFileInfo(path).lastModified();
    if (!letGo()) return;
    if (QFileInfo(path).lastModified() != written) return loadProjects(projects);
    const QString input = QString::fromStdString(exam.input);
    adopt(std::move(study), input, std::move(exam));
    resume(session_, projects.leftovers ? "" : path);
    if (projects.leftovers) autosave_->adopt(projects.files);
    // A cohort's studies would crowd out all else, the cohort itself included.
    if (!projects.leftovers && worklist_.current() < 0) remember(path);
    Q_EMIT worklist_.changed();  // only now is it known which of its studies is open
}

void Opener::askForImages(Projects projects) {
    enum Answer { Folder, File };
    const int answer = session_.prompts.choose(
        "The images of this project are no longer where they were, nor near it. Where are they "
        "now?",
        {"In a folder…", "In a file…", "Cancel"});
    projects.images.clear();
    if (answer == Folder) projects.images = session_.prompts.folder("The project's images");
    if (answer == File)
        projects.images = session_.prompts.openPath("The project's images", "All files (*)");
    if (!projects.images.isEmpty()) loadProjects(projects);
}

bool Opener::offerRecovery() {
    for (const std::shared_ptr<Leftovers>& left : autosave_->findLeftovers()) {
        enum Answer { Recover, Discard };
        const int answer = session_.prompts.choose(
            QString("Myofield ended unexpectedly, with unsaved work from %1.")
                .arg(left->saved.toString("d MMMM, hh:mm")),
            {"Recover", "Discard", "Later"});
        if (answer == Recover) {
            loadProjects({left->files, left});
            return true;
        }
        if (answer != Discard) continue;
        for (const QString& file : left->files) QFile::remove(file);
    }
    return false;
}

void Opener::openSample() {
    open(samplePath(stateFolder_));
}

void Opener::chooseFolder() {
    open(session_.prompts.folder("Open a DICOM folder, or a batch's results"));
}

void Opener::chooseFile() {
    open(session_.prompts.openPath("Open images or a project", "All files (*)"));
}

bool Opener::letGo() {
    if (!settleUnsavedWork(session_)) return false;
    session_.jobs.cancel();
    autosave_->discard();
    return true;
}

bool Opener::show(Study study, const QString& input) {
    if (!letGo()) return false;
    adopt(std::move(study), input);
    return true;
}

void Opener::adopt(Study study, const QString& input, work::Exam exam) {
    session_.document.open(std::move(study), input, std::move(exam));
    session_.showWorkspace(suitsAnalysis(*session_.document.stack()) ? "analyse" : "segment");
}

QStringList Opener::recent() const {
    return settingsIn(stateFolder_).value("recent").toStringList();
}

void Opener::remember(const QString& input) {
    if (input.isEmpty() || input == samplePath(stateFolder_)) return;
    QStringList paths = recent();
    paths.removeAll(input);
    paths.prepend(input);
    settingsIn(stateFolder_).setValue("recent", paths.mid(0, 10));
}

}  // namespace myofield::ui
