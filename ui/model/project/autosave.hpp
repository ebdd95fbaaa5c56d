#pragma once

#include <QDateTime>
#include <QLockFile>

#include <map>

#include "ui/model/session.hpp"

namespace myofield::ui {

/// The autosaves of a window that was killed. No other window sees them while this lives.
struct Leftovers {
    ~Leftovers();

    QString folder;
    std::unique_ptr<QLockFile> lock;
    QStringList files;  ///< one for each stack, the latest last
    QDateTime saved;
};

/// Keeps a copy of each stack's unsaved work, at most a second old, in a locked folder of this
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
    /// Takes over a file whose work is now on that stack.
    void adopt(const QString& file, int stackIndex);

private:
    bool claimFolder();
    QString pathOf(int stackIndex) const;
    void writeChanged();

    Session& session_;
    QString root_;
    QString folder_;
    QLockFile lock_;
    std::map<int, long> written_;  ///< the revision of each stack that has a file
    bool complained_ = false;
    QTimer delay_;
    JobRunner writer_;
};

}  // namespace myofield::ui
