#pragma once

#include <QProcess>
#include <QTemporaryDir>

#include <optional>

#include "core/base/json.hpp"

namespace myofield::ui {

/// Runs `myofield-cli bench`. In a process of its own a benchmark can be stopped at any moment, and
/// one that exhausts the memory cannot take the reader's unsaved work with it.
class BenchProcess : public QObject {
    Q_OBJECT

public:
    BenchProcess();
    ~BenchProcess() override;

    /// Answers with listed() or failed().
    void list();
    /// `arguments` choose the benchmarks.
    void run(const QStringList& arguments);
    void stop();
    bool busy() const { return process_.state() != QProcess::NotRunning; }

Q_SIGNALS:
    /// Each has a name, a help line and "in_suite".
    void listed(const std::vector<myofield::Json>& benchmarks);
    /// A benchmark begins on a back end, with `share` of the turns behind it.
    void turnBegan(const QString& name, const QString& backend, double share);
    void measured(const myofield::Json& result);
    /// A run has ended, unless by failure.
    void ended(bool complete);
    void failed(const QString& message);

private:
    void launch(const QStringList& arguments);
    void readEvents();
    void conclude(int status, QProcess::ExitStatus how);

    QProcess process_;
    std::optional<QTemporaryDir> scratch_;  ///< so that a stopped run leaves no files
    bool listing_ = false;
    bool stopped_ = false;
    QString problem_;
};

}  // namespace myofield::ui
