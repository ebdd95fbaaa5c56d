#pragma once

#include <QDateTime>
#include <QLockFile>

#include "ui/model/session.hpp"

namespace myofield::ui {

/// The autosaves of a window that was killed. No other window sees them while this lives.
struct Leftovers {
    ~Leftovers();

    QString folder;
    std::unique_ptr<QLockFile> lock;
    QStringList files;  ///< the latest last
    QDateTime saved;
};

/// Keeps a copy of the unsaved work, at most a second old, in a locked folder of this
/// window's own. A folder whose lock has no living owner was left by a kill.
class Autosave : public QObject {
public:
    Autosave(Session& session, const QString& stateFolder);
    /// Unsaved work stays on disk unless discard() was called.
    ~Autosave() override;

    /// The user has saved the work or given it up.
    void discard();
    /// The latest first.
    std::vector<std::shared_ptr<Leftovers>> findLeftovers() const;
    /// Takes over files whose work is now open.
    void adopt(const QStringList& files);

private:
    bool claimFolder();
    QString path() const;
    void writeChanged();

    Session& session_;
    QString root_;
    QString folder_;
    QLockFile lock_;
    long written_ = -1;  ///< the document's revision in the file
    bool complained_ = false;
    QTimer delay_;
    JobRunner writer_;
};

}  // namespace myofield::ui
