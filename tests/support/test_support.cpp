#include "tests/support/test_support.hpp"

#include <QCoreApplication>
#include <QFileInfo>
#include <QJsonDocument>
#include <QProcess>

namespace myofield::test {
namespace {

/// Tests live in a folder of their own within the build folder.
QString buildFolder() {
    return QFileInfo(QFileInfo("/proc/self/exe").symLinkTarget()).path() + "/..";
}

}  // namespace

std::string dataPath(const std::string& relative) {
    const QString root =
        qEnvironmentVariable("MYOFIELD_DATA", buildFolder() + "/../../shared/data");
    return QFileInfo(root + '/' + QString::fromStdString(relative))
        .canonicalFilePath()
        .toStdString();
}

QJsonObject CliRun::json() const {
    return QJsonDocument::fromJson(out.toUtf8()).object();
}

bool CliRun::refused(int expectedStatus, const QString& cause) const {
    const bool clear = status == expectedStatus && err.count('\n') == 1 && err.contains(cause);
    if (!clear) qWarning("status %d, stderr: %s", status, qPrintable(err));
    return clear;
}

CliRun runCli(const QStringList& arguments) {
    QProcess process;
    process.start(buildFolder() + "/bin/myofield-cli", arguments);
    const bool ended = process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, QString::fromUtf8(process.readAllStandardOutput()),
            QString::fromUtf8(process.readAllStandardError())};
}

}  // namespace myofield::test
