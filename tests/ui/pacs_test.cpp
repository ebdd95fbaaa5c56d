#include "core/formats/pacs/pacs.hpp"

#include <QApplication>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QSpinBox>
#include <QToolButton>
#include <QTreeWidget>

#include "core/formats/dicom/cine_writer.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "tests/support/servers.hpp"
#include "tests/ui/layout_faults.hpp"
#include "tests/ui/window_driver.hpp"

using namespace myofield;
using namespace myofield::test;
namespace net = dicom::net;

class PacsDialogTest : public QObject {
    Q_OBJECT

    const QString markup = "<b>Cine</b> &amp; <img src=x>";
    QTemporaryDir state;
    std::optional<Orthanc> orthanc;
    std::optional<WindowDriver> user;
    study::Phantom phantom;

    QString status() { return user->find<QLabel>("PACS status")->text(); }
    void waitFor(const QString& words) {
        user->waitUntil([&] { return status().contains(words); }, qPrintable(words));
    }
    void type(const QString& field, const QString& text) {
        user->find<QLineEdit>(field)->clear();
        QTest::keyClicks(user->find<QLineEdit>(field), text);
    }
    void setPort(int port) { user->find<QSpinBox>("Port")->setValue(port); }
    void chooseTheStudy() {
        user->press("Search");
        waitFor("1 study matches");
        auto* studies = user->find<QTreeWidget>("Studies");
        QTest::mouseClick(studies->viewport(), Qt::LeftButton, {}, {20, 8});
        auto* series = user->find<QTreeWidget>("Series");
        user->waitUntil([&] { return series->topLevelItemCount() > 0; }, "the series");
    }
    QStringList retrieved() {
        return QDir(state.filePath("pacs"))
            .entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
    }
    void screenshot(const QString& name) {
        const QString folder = qEnvironmentVariable("MYOFIELD_TEST_SCREENSHOTS");
        if (!folder.isEmpty()) user->find("PACS")->grab().save(folder + '/' + name + ".png");
        QStringList faults = layoutFaults(*user->find("PACS"));
        faults.removeIf(
            [](const QString& line) { return line.contains("QLineEditIconButton"); });  // Qt's own
        QCOMPARE(faults.join('\n'), "");
    }

private Q_SLOTS:
    void initTestCase() {
        SKIP_WITHOUT_ORTHANC();
        phantom = study::makePhantom({.size = 96, .slices = 8, .phases = 4});
        Stack stack = *phantom.stack;
        stack.description = markup.toStdString();
        const QTemporaryDir files;
        dicom::writeCine(stack, files.path().toStdString());
        net::store(loopbackServer(orthanc.emplace().port), {files.path().toStdString()});
        user.emplace(state.path()).document().defaultModel = "none";
    }
    void cleanupTestCase() { user.reset(); }

    void startsWithoutAServer() {
        user->press("Search a PACS");
        QCOMPARE(user->find<QLineEdit>("Host")->text(), "");
        user->press("Search");
        waitFor("no server is set");
        QVERIFY(user->find<QLabel>("Not encrypted")->text().contains("not encrypted"));
        QVERIFY(!user->find("Send SEG")->isEnabled());
        QVERIFY(!user->find("Retrieve and open")->isEnabled());

        type("Host", "127.0.0.1");
        setPort(freePort());
        user->press("Test");
        waitFor("connection refused");
        type("Its AE title", "ORTHANC");
        setPort(orthanc->port);
        user->press("Test");
        waitFor("answers");
    }

    void remembersOnlyWhatIsSaved() {
        user->press("Save server");
        type("Our AE title", "UNSAVED");
        user.emplace(state.path());
        user->press("Search a PACS");
        QCOMPARE(user->find<QSpinBox>("Port")->value(), orthanc->port);
        QCOMPARE(user->find<QLineEdit>("Our AE title")->text(), "MYOFIELD");
    }

    void aCancelledOrDroppedRetrievalOpensNothing() {
        for (const Relay::Action action : {Relay::Action::Stall, Relay::Action::Drop}) {
            chooseTheStudy();
            const Relay relay(orthanc->port, Relay::after(200000, action));
            setPort(relay.port());
            user->press("Retrieve and open");
            if (action == Relay::Action::Stall) {
                user->waitUntil([&] { return relay.stalled() && status().endsWith(" of 32"); },
                                "progress");
                screenshot("pacs-retrieving");
                user->press("Cancel");
            }
            waitFor(action == Relay::Action::Stall ? "Cancelled" : "dropped the connection");
            user->waitUntil([&] { return retrieved().isEmpty(); }, "the clean-up");
            QVERIFY(!user->document().isOpen());
            setPort(orthanc->port);
        }
        user->press("TLS");
        user->choose("Retrieve by", "C-MOVE");
        screenshot("pacs-dropped");
        const QSize least = user->find("PACS")->minimumSizeHint();
        QVERIFY(least.width() <= 1366 && least.height() <= 700);
        user->press("TLS");
        user->choose("Retrieve by", "C-GET");
    }

    void opensAStudyAndSendsItsResults() {
        type("Patient name", "nobody");
        QTest::keyClick(user->find("Patient name"), Qt::Key_Return);
        waitFor("0 studies match");
        type("Patient name", "");
        chooseTheStudy();
        const QTreeWidgetItem* series = user->find<QTreeWidget>("Series")->topLevelItem(0);
        QCOMPARE(series->text(1), markup);
        QVERIFY(series->toolTip(1).contains(markup.toHtmlEscaped()));
        user->press("Retrieve and open");
        user->waitUntil([&] { return user->document().isOpen(); }, "the study");
        QVERIFY(user->document().stack()->pixels == phantom.stack->pixels);
        QCOMPARE(retrieved().size(), 1);

        const auto showDialog = [&] {
            QMenu* menu = user->find<QToolButton>("Export")->menu();
            Q_EMIT menu->aboutToShow();
            menu->findChild<QAction*>("Send to a PACS")->trigger();
        };
        showDialog();
        user->press("Send SEG");
        waitFor("press Analyse first");
        user->press("Close");
        user->press("Run");
        user->waitForJobs();
        showDialog();
        user->press("Send SEG");
        waitFor("stored the SEG as 2 series");
        user->choose("Phases to send", "Labels of ES");
        user->press("Send RTSTRUCT");
        waitFor("stored the RTSTRUCT as 1 series");
        for (const QString report : {"PDF report", "SR"}) {
            user->press("Send " + report);
            waitFor("stored the " + report + " as 1 series");
        }
        chooseTheStudy();
        for (const char* title :
             {"Myofield labels, ED", "Myofield labels, ES", "Myofield contours, ES",
              "Myofield report", "Myofield measurements"}) {
            QCOMPARE(
                user->find<QTreeWidget>("Series")->findItems(title, Qt::MatchStartsWith, 1).size(),
                1);
        }
        screenshot("pacs-sent");
        QCOMPARE(user->find<QTreeWidget>("Studies")->topLevelItem(0)->text(5),
                 "DOC MR RTSTRUCT SEG SR");
        QCOMPARE(user->failures, QStringList());
    }

    void forgetsAServer() {
        user->press("Forget");
        QVERIFY(!user->find("Forget")->isEnabled());
        user.emplace(state.path());
        user->press("Search a PACS");
        QCOMPARE(user->find<QLineEdit>("Host")->text(), "");
    }
};

QTEST_MAIN(PacsDialogTest)
#include "pacs_test.moc"
