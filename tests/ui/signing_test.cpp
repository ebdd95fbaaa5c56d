#include <QApplication>
#include <QLabel>
#include <QLineEdit>
#include <QProcess>

#include "core/formats/dicom/cine_writer.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/window/main_window.hpp"

using namespace myofield;

namespace {

/// Counts the presses of a mouse button on any widget, for as long as it lives.
class ClickCounter : public QObject {
public:
    ClickCounter() { qApp->installEventFilter(this); }

    bool eventFilter(QObject* target, QEvent* event) override {
        clicks += event->type() == QEvent::MouseButtonPress && target->isWidgetType();
        return false;
    }

    int clicks = 0;
};

QString textOfPdf(const QString& path) {
    QProcess reader;
    reader.start("pdftotext", {"-layout", path, "-"});
    reader.waitForFinished(-1);
    return QString::fromUtf8(reader.readAllStandardOutput()).simplified();
}

}  // namespace

/// A whole read, as docs/first-read.md tells it.
class SigningTest : public QObject {
    Q_OBJECT

    std::optional<test::WindowDriver> user;

    QString text(const char* name) { return user->find<QLabel>(name)->text(); }

    /// The exam that MYOFIELD_TEST_INPUT names, or else a generated one.
    QString exam() {
        if (QString input = qEnvironmentVariable("MYOFIELD_TEST_INPUT"); !input.isEmpty())
            return input;
        QString folder = user->scratchPath("exam");
        QDir().mkpath(folder);
        dicom::writeCine(*study::makePhantom({.size = 128, .phases = 6}).stack,
                         folder.toStdString());
        return folder;
    }

    void sign(const QString& name) {
        user->press("Reader and comments");
        user->settle();
        auto* field = user->find<QLineEdit>("Reader's name");
        QTest::mouseClick(field, Qt::LeftButton);
        QTest::keyClicks(field, name);
    }

private Q_SLOTS:
    void init() { user.emplace(); }
    void cleanup() { QCOMPARE(user->failures, QStringList()); }
    void cleanupTestCase() { user.reset(); }

    void tenClicksLeadFromTheExamToASignedReport() {
        const QString pdf = user->scratchPath("report.pdf");
        user->answers = QStringList{exam(), pdf};
        const ClickCounter counter;
        user->press("Open a folder");
        user->waitForJobs();
        user->press("Run");
        user->waitForJobs();
        user->screenshot("signing-analysed");
        // Flags are reviewed with the keyboard, so their number adds no click.
        for (int i = 0; i < 1000 && text("Flag count") != "No flags"; ++i) {
            user->key(Qt::Key_N);
            user->key(Qt::Key_A);
        }
        sign("A. Reader");
        user->press("Preview");
        user->waitForJobs();
        user->press("Write this report");
        user->waitForJobs();

        // Each file dialog takes one more click, on its button.
        const auto clicks = counter.clicks + user->questions.size();
        qInfo() << "Clicks:" << clicks;
        VERIFY_BETWEEN(clicks, 1, 10);
        const QString report = textOfPdf(pdf);
        QVERIFY(report.contains("Read by A. Reader"));
        QCOMPARE(text("Flag count"), "No flags");
        const QString headline = QString(" %1%").arg(
            qRound(measure(user->document().work()).measures.lv.efPercent.value_or(0)));
        QVERIFY2(report.contains(headline), qPrintable(headline));
    }

    /// With MYOFIELD_TEST_SCREENSHOTS, it takes that page's pictures.
    void theManualsWalk() {
        user->press("Try the sample");
        user->waitForJobs();
        user->screenshot("read-open");
        user->press("Run");
        user->waitForJobs();
        QVERIFY(text("LV EF interval").startsWith("90%: "));
        QVERIFY(text("RV EF interval").startsWith("90%: "));
        user->screenshot("read-analysed");

        user->key(Qt::Key_N);
        user->screenshot("read-flag");

        user->press("Phases, slices and patient");
        user->choose("Sex", "female");
        user->screenshot("read-settings");
        user->press("Phases, slices and patient");
        sign("A. Reader");
        user->press("Preview");
        user->waitForJobs();
        user->screenshot("read-report", user->find("Report preview"));
    }
};

QTEST_MAIN(SigningTest)
#include "signing_test.moc"
