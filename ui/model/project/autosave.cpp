#include "ui/model/project/autosave.hpp"

#include <QDir>
#include <QUuid>

#include "ui/model/project/saving.hpp"

namespace myofield::ui {
namespace {

QFileInfoList autosavesIn(const QString& folder) {
    return QDir(folder).entryInfoList({QString("*") + projectSuffix}, QDir::Files,
                                      QDir::Time | QDir::Reversed);
}

/// With whatever a write that was cut short has left in it.
void removeIfSpent(const QString& folder) {
    if (autosavesIn(folder).isEmpty()) QDir(folder).removeRecursively();
}

}  // namespace

Leftovers::~Leftovers() {
    if (lock->isLocked()) removeIfSpent(folder);
}

Autosave::Autosave(Session& session, const QString& stateFolder)
    : session_(session),
      root_(stateFolder + "/autosave"),
      folder_(root_ + '/' + QUuid::createUuid().toString(QUuid::Id128)),
      lock_(folder_ + ".lock") {
    delay_.setSingleShot(true);
    delay_.setInterval(std::chrono::seconds(1));
    const auto schedule = [this] {
        if (!delay_.isActive()) delay_.start();
    };
    connect(&session.document, &Document::edited, this, schedule);
    connect(&session.files, &JobRunner::finished, this, schedule);
    connect(&delay_, &QTimer::timeout, this, &Autosave::writeChanged);
    connect(&writer_, &JobRunner::failed, this, [this, schedule](const QString& message) {
        // The disk may have room again before the next edit.
        written_ = -1;
        QTimer::singleShot(std::chrono::seconds(2), this, schedule);
        if (std::exchange(complained_, true)) return;
        session_.say("autosave failed, so save your work yourself: " + message,
                     Session::Tone::Warning);
    });
}

Autosave::~Autosave() {
    writer_.disconnect();
    writer_.wait();
    if (lock_.isLocked()) removeIfSpent(folder_);
}

// The lock lies beside the folder and comes first, so that no folder is ever seen without it.
bool Autosave::claimFolder() {
    if (!QDir().mkpath(root_) || !(lock_.isLocked() || lock_.tryLock())) return false;
    return QDir().mkdir(folder_, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
}

QString Autosave::path() const {
    return folder_ + "/work" + projectSuffix;
}

void Autosave::writeChanged() {
    if (writer_.busy()) return delay_.start();
    const Document& document = session_.document;
    if (!document.modified()) return discard();
    if (std::exchange(written_, document.revision()) == document.revision()) return;
    claimFolder();  // if it fails, the write says why
    writer_.enqueue({"Autosaving", [this, write = snapshotOf(session_, true),
                                    file = path().toStdString()](const JobContext&) {
                         write(file);
                         return [this] { complained_ = false; };
                     }});
}

void Autosave::discard() {
    delay_.stop();
    writer_.wait();
    written_ = -1;
    for (const QFileInfo& file : autosavesIn(folder_)) QFile::remove(file.filePath());
}

void Autosave::adopt(const QStringList& files) {
    claimFolder();
    for (const QString& file : files)
        QFile::rename(file, folder_ + '/' + QFileInfo(file).fileName());
    delay_.start();
}

std::vector<std::shared_ptr<Leftovers>> Autosave::findLeftovers() const {
    std::vector<std::shared_ptr<Leftovers>> found;
    for (const QFileInfo& entry : QDir(root_).entryInfoList(
             QDir::Dirs | QDir::NoDotAndDotDot | QDir::NoSymLinks, QDir::Time)) {
        const auto left = std::make_shared<Leftovers>();
        left->folder = entry.filePath();
        left->lock = std::make_unique<QLockFile>(left->folder + ".lock");
        left->lock->setStaleLockTime(0);  // only its owner's death makes a lock stale
        if (left->folder == folder_ || !left->lock->tryLock()) continue;
        for (const QFileInfo& file : autosavesIn(left->folder)) {
            left->files << file.filePath();
            left->saved = file.lastModified();
        }
        if (!left->files.isEmpty()) found.push_back(left);
    }
    return found;
}

}  // namespace myofield::ui
