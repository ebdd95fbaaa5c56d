#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QSlider>
#include <QSpinBox>
#include <QToolButton>
#include <QUndoStack>

#include "core/formats/files/input.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/work/edits.hpp"
#include "core/work/exports/label_import.hpp"
#include "tests/ui/layout_faults.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/model/edit.hpp"
#include "ui/window/main_window.hpp"

using namespace myofield;
using test::WindowDriver;

namespace {

/// Null if the file was refused before the dialog.
QDialog* openWith(WindowDriver& driver, const QString& entry, const QString& path,
                  const QString& dialog) {
    driver.answers = QStringList{path};
    for (QAction* action : driver.find<QToolButton>("Open")->menu()->actions()) {
        if (action->text() == entry) action->trigger();
    }
    driver.waitForJobs();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    return driver.window().findChild<QDialog*>(dialog);
}

QDialog* startImport(WindowDriver& driver, const QString& path) {
    return openWith(driver, "Import labels…", path, "Import labels");
}

void confirm(WindowDriver& driver, QDialog& dialog) {
    QTest::mouseClick(dialog.findChild<QPushButton*>("Import"), Qt::LeftButton);
    driver.waitForJobs();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

}  // namespace

class ImportTest : public QObject {
    Q_OBJECT

    study::Phantom phantom_ = study::makePhantom({.size = 64, .slices = 6, .phases = 4});
    int esPhase_ = study::measure(*phantom_.stack, phantom_.labels).esPhase;

private Q_SLOTS:
    void importsAsOneStepAndExportsAgain() {
        WindowDriver driver;
        driver.open(*phantom_.stack);
        LabelVolume swapped = phantom_.labels;
        for (std::uint8_t& value : swapped) value = (4 - value) % 4;
        const QString path = driver.scratchPath("theirs.nii.gz");
        io::writeNifti(path.toStdString(), swapped, phantom_.stack->geometry);

        QDialog* dialog = startImport(driver, path);
        QVERIFY(dialog != nullptr);
        QVERIFY(dialog->findChild<QSpinBox*>() == nullptr);
        dialog->findChild<QComboBox*>("Label 1")->setCurrentText("LV cavity");
        dialog->findChild<QComboBox*>("Label 3")->setCurrentText("RV cavity");
        confirm(driver, *dialog);
        ui::Document& document = driver.document();
        QVERIFY(document.volume(ui::Layer::Labels) == phantom_.labels);
        QCOMPARE(document.work().framesMadeBy(work::Maker::Import), 24);
        QCOMPARE(document.undoStack().count(), 1);

        driver.session().view.showFrame(2, document.edPhase());
        const QString table = driver.exportAs("Measures (CSV)", "measures.csv");
        QVERIFY(io::readFile(table.toStdString()).find("lv_ef_percent") != std::string::npos);
        const QString movie = driver.exportAs("Movie (GIF)", "beat.gif");
        QVERIFY(io::readFile(movie.toStdString()).starts_with("GIF89a"));
        const QString surfaces = driver.exportAs("Surfaces (STL)", "heart.stl");
        QVERIFY(io::readFile(surfaces.toStdString()).starts_with("Myofield, phase 0"));
        const QString seg = driver.exportAs("Labels (DICOM SEG)", "seg.dcm", {"Every phase"});
        const ForeignLabels file = exports::readForeignLabels(seg.toStdString());
        QVERIFY(exports::placeLabels(file, *phantom_.stack, {}).labels == phantom_.labels);
        const QString es = driver.exportAs("Labels (DICOM SEG)", "es.dcm", {"End-systole"});
        QVERIFY(exports::placeLabels(exports::readForeignLabels(es.toStdString()), *phantom_.stack,
                                     {.phases = {esPhase_}})
                    .labels.copyOfPhase(esPhase_) == phantom_.labels.copyOfPhase(esPhase_));

        document.undoStack().undo();
        QCOMPARE(std::ranges::max(document.volume(ui::Layer::Labels)), 0);
        QCOMPARE(driver.failures, QStringList());
    }

    void comparesWithAReaderAndWithAVisit() {
        WindowDriver driver;
        driver.open(*phantom_.stack);
        const QString path = driver.scratchPath("theirs.nii");
        const auto compareWith = [&](const LabelVolume& labels, const Geometry& geometry) {
            io::writeNifti(path.toStdString(), labels, geometry);
            return openWith(driver, "Compare with…", path, "Compare");
        };
        const auto waitForCell = [&](const QString& name, const QString& text) {
            const auto shown = [&] {
                const auto* cell = driver.window().findChild<QLabel*>(name);
                return cell != nullptr && cell->text() == text;
            };
            driver.waitUntil(shown, qPrintable(name));
        };
        const Geometry& grid = phantom_.stack->geometry;
        QVERIFY(compareWith(phantom_.labels, grid) == nullptr);
        QVERIFY(driver.failures.takeLast().contains("press Analyse first"));
        confirm(driver, *startImport(driver, path));

        QDialog* readers = compareWith(phantom_.labels, grid);
        QVERIFY(readers != nullptr);
        waitForCell("LV cavity, ES Dice", "1.000");
        waitForCell("RV EDV (ml) B - A", "0.0");
        readers->findChild<QSlider*>("Slice B")->setValue(1);
        QCOMPARE(driver.session().view.slice(), 1);
        QCOMPARE(readers->findChild<QSlider*>("Slice A")->value(), 1);
        // It follows the reader's edits, and a ventricle that is gone has no figures.
        ui::Edit(driver.document(), "removing the RV")
            .apply([](work::Work& work) {
                for (int frame = 0; frame < 24; ++frame) {
                    remove(work, {Structure::Rv, {frame % 6, frame / 6}});
                }
            })
            .commit();
        waitForCell("RV EDV (ml) A", "");
        waitForCell("RV cavity, ED Dice", "");
        driver.settle();
        QCOMPARE(test::layoutFaults(*readers), QStringList());
        driver.screenshot("compare-readers", readers);

        Geometry wider = grid;
        wider.spacing.x *= 1.1;
        QDialog* visits = compareWith(phantom_.labels, wider);
        const double edv = study::measure(*phantom_.stack, phantom_.labels).lv.edvMl;
        const QString growth = QString::number(0.1 * edv, 'f', 1);
        waitForCell("LV EDV (ml) B - A", '+' + growth);
        QVERIFY(visits->findChild<QLabel*>("LV cavity, ES Dice") == nullptr);
        visits->findChild<QPushButton*>("Show ES")->click();
        QCOMPARE(driver.session().view.phase(), esPhase_);
        QCOMPARE(visits->findChild<QSlider*>("Phase B")->value(), esPhase_);
        driver.screenshot("compare-visits", visits);
        const QString table = driver.scratchPath("changes.csv");
        driver.answers = QStringList{table};
        visits->findChild<QPushButton*>("Save as CSV")->click();
        driver.waitForJobs();
        QVERIFY(io::readFile(table.toStdString()).find(growth.toStdString() + "\r\n") !=
                std::string::npos);

        driver.document().open({{phantom_.stack}}, "another");
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        QVERIFY(driver.window().findChild<QDialog*>("Compare") == nullptr);
        QCOMPARE(driver.failures, QStringList());
    }

    void anExportsWarningIsShown() {
        Stack uneven = *phantom_.stack;
        uneven.geometry.origins.back() =
            uneven.geometry.origins.back() + uneven.geometry.sliceStep();
        WindowDriver driver;
        driver.open(uneven);
        const QString path = driver.scratchPath("theirs.nii.gz");
        io::writeNifti(path.toStdString(), phantom_.labels, uneven.geometry);
        confirm(driver, *startImport(driver, path));
        driver.warnings.clear();
        driver.exportAs("Labels (NIfTI)", "labels.nii.gz");
        QVERIFY(driver.warnings.join(' ').contains(QRegularExpression("Wrote.*\n.*uneven")));
        QCOMPARE(driver.failures, QStringList());
    }

    void onePhaseGoesToThePhaseOnShow() {
        WindowDriver driver;
        driver.open(*phantom_.stack);
        const QString path = driver.scratchPath("es.nii");
        io::writeNifti(path.toStdString(), phantom_.labels.copyOfPhase(2),
                       phantom_.stack->geometry);
        driver.session().view.showFrame(3, 2);
        QDialog* dialog = startImport(driver, path);
        QVERIFY(dialog != nullptr);
        dialog->findChild<QCheckBox*>("Count the frames as reviewed")->click();
        if (const QString folder = qEnvironmentVariable("MYOFIELD_TEST_SCREENSHOTS");
            !folder.isEmpty()) {
            dialog->grab().save(folder + "/import.png");
        }
        confirm(driver, *dialog);
        const ui::Document& document = driver.document();
        QVERIFY(document.phaseOf(ui::Layer::Labels, 2) == phantom_.labels.copyOfPhase(2));
        QVERIFY(document.phaseOf(ui::Layer::Labels, 0).empty());
        QCOMPARE(document.work().accepted.size(), 12U);
    }

    void aMismatchChangesNothing() {
        WindowDriver driver;
        driver.open(*phantom_.stack);
        Geometry moved = phantom_.stack->geometry;
        for (PatientPoint& origin : moved.origins) origin = origin + 500 * moved.xDirection;
        const QString path = driver.scratchPath("other.nii");
        io::writeNifti(path.toStdString(), phantom_.labels, moved);
        QDialog* dialog = startImport(driver, path);
        QVERIFY(dialog != nullptr);
        confirm(driver, *dialog);
        QVERIFY(driver.failures.join('\n').contains("reach outside the images"));
        QCOMPARE(driver.document().undoStack().count(), 0);
    }
};

QTEST_MAIN(ImportTest)
#include "import_test.moc"
