#pragma once

#include <QJsonObject>
#include <QStringList>
#include <QTest>

#include <string>

namespace myofield::test {

/// A path in the public data: MYOFIELD_DATA, or shared/data beside the checkout. Empty if absent.
std::string dataPath(const std::string& relative);

struct CliRun {
    int status = -1;  ///< -1 after a crash
    QString out;
    QString err;

    QJsonObject json() const;
    /// Whether it ended with that status and a single line on stderr that holds `cause`.
    bool refused(int expectedStatus, const QString& cause) const;
};

CliRun runCli(const QStringList& arguments);

/// The message of what `work` throws; empty if it throws nothing.
template <class Work>
QString errorOf(Work&& work) {
    try {
        work();
    } catch (const std::exception& error) {
        return QString::fromUtf8(error.what());
    }
    return {};
}

}  // namespace myofield::test

#define SKIP_WITHOUT_DATA(relative)                 \
    if (myofield::test::dataPath(relative).empty()) \
    QSKIP("public data is absent: set MYOFIELD_DATA")

/// Like QVERIFY, for a number, which it prints on failure.
#define VERIFY_BETWEEN(actual, low, high)                                          \
    do {                                                                           \
        const double measured = (actual);                                          \
        QVERIFY2(measured >= (low) && measured <= (high),                          \
                 qPrintable(QString(#actual " is %1").arg(measured, 0, 'g', 10))); \
    } while (false)

#define VERIFY_NEAR(actual, expected, tolerance) \
    VERIFY_BETWEEN(actual, (expected) - (tolerance), (expected) + (tolerance))

#define VERIFY_ERROR(expression, cause)                                       \
    do {                                                                      \
        const QString said = myofield::test::errorOf([&] { expression; });    \
        QVERIFY2(said.contains(cause), qPrintable("the error was: " + said)); \
    } while (false)
