#include "ui/window/timings/bench_process.hpp"

#include <sys/prctl.h>

#include <QCoreApplication>
#include <QDir>

#include <csignal>

#include "core/base/error.hpp"
#include "core/work/project/manifest.hpp"
#include "ui/widgets/parts.hpp"

namespace myofield::ui {

BenchProcess::BenchProcess() {
    process_.setProgram(
        QDir::cleanPath(QCoreApplication::applicationDirPath() + "/../bin/myofield-cli"));
    // It must not go on using every core after the window is killed.
    process_.setChildProcessModifier([] { ::prctl(PR_SET_PDEATHSIG, SIGKILL); });
    connect(&process_, &QProcess::readyReadStandardOutput, this, &BenchProcess::readEvents);
    connect(&process_, &QProcess::finished, this, &BenchProcess::conclude);
    connect(&process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error != QProcess::FailedToStart) return;
        Q_EMIT failed(QString("The benchmarks need %1, which did not start: %2")
                          .arg(process_.program(), process_.errorString()));
    });
}

BenchProcess::~BenchProcess() {
    process_.disconnect(this);
    process_.kill();
    process_.waitForFinished();
}

void BenchProcess::list() {
    listing_ = true;
    launch({"--list", "--json"});
}

void BenchProcess::run(const QStringList& arguments) {
    listing_ = false;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    if (scratch_.emplace().isValid()) environment.insert("TMPDIR", scratch_->path());
    process_.setProcessEnvironment(environment);
    launch(QStringList("--stream") + arguments);
}

void BenchProcess::launch(const QStringList& arguments) {
    stopped_ = false;
    problem_.clear();
    process_.setArguments(QStringList("bench") + arguments);
    process_.start();
}

void BenchProcess::stop() {
    if (listing_) return;
    stopped_ = true;
    process_.kill();
}

void BenchProcess::readEvents() {
    try {
        while (!listing_ && process_.canReadLine()) {
            const Json event = parseJson(process_.readLine().toStdString());
            if (const Json* start = memberOf(event, "start")) {
                Q_EMIT turnBegan(
                    qt(start->at("name").get<std::string>()),
                    qt(start->at("backend").get<std::string>()),
                    start->at("turn").get<double>() / start->at("turns").get<double>());
            }
            if (const Json* result = memberOf(event, "result")) Q_EMIT measured(*result);
        }
    } catch (const std::exception& error) {
        problem_ = "The benchmarks' output cannot be read: " + qt(describe(error));
        process_.kill();
    }
}

void BenchProcess::conclude(int status, QProcess::ExitStatus how) {
    readEvents();
    scratch_.reset();
    if (!problem_.isEmpty()) return failed(problem_);
    if (stopped_) return ended(false);
    if (how == QProcess::CrashExit) {
        return failed("The benchmark ended unexpectedly. It may have run out of memory.");
    }
    if (status != 0) {
        const QString said = QString::fromUtf8(process_.readAllStandardError()).trimmed();
        return failed(said.section('\n', -1).remove("myofield-cli: "));
    }
    if (!listing_) return ended(true);
    try {
        Q_EMIT listed(parseJson(process_.readAll().toStdString()).at("benchmarks"));
    } catch (const std::exception& error) {
        Q_EMIT failed("The list of benchmarks cannot be read: " + qt(describe(error)));
    }
}

}  // namespace myofield::ui
