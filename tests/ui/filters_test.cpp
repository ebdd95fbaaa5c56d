#include <QCheckBox>
#include <QDoubleSpinBox>
#include <QLabel>

#include "core/formats/files/input.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/methods/filters/dct_file.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/model/workspace.hpp"

using namespace myofield;

namespace {

/// Qt's scaling rounds differently where a clip starts elsewhere.
bool looksAlike(const QImage& a, const QImage& b) {
    for (int y = 0; y < a.height(); ++y) {
        for (int x = 0; x < a.width(); ++x) {
            if (std::abs(qGray(a.pixel(x, y)) - qGray(b.pixel(x, y))) > 12) return false;
        }
    }
    return true;
}

}  // namespace

/// The steps share one window.
class FiltersTest : public QObject {
    Q_OBJECT

    std::optional<test::WindowDriver> user;
    Stack original = *study::makePhantom({.slices = 3, .phases = 2}).stack;

    void waitForPreview() {
        user->waitUntil(
            [&] { return user->find<QLabel>("Filter outcome")->text().contains(" on "); },
            "the preview");
    }
    void show(const QString& filter) {
        user->choose("Filter", filter);
        waitForPreview();
    }
    /// A patch of the canvas that lies on one side of the heart.
    QImage side(int direction) {
        const QImage canvas = user->find("Canvas")->grab().toImage();
        return canvas.copy(canvas.width() / 2 + 70 * direction - 40, canvas.height() / 2 - 40, 80,
                           80);
    }

private Q_SLOTS:
    void initTestCase() {
        user.emplace();
        user->open(original);
    }
    void cleanup() {
        QCOMPARE(std::exchange(user->failures, {}), QStringList());
        QVERIFY(user->document().stack()->pixels == original.pixels);
    }
    void cleanupTestCase() { user.reset(); }

    void eachFilterShowsBesideTheOriginal() {
        user->press("Filters");
        waitForPreview();
        const QImage left = side(-1);
        QList<QImage> seen;
        for (const QString filter : {"Equalise", "Flatten shading", "Edges", "Compress (DCT)"}) {
            show(filter);
            QCOMPARE(side(-1), left);
            QVERIFY(!seen.contains(side(1)));
            seen << side(1);
            user->screenshot("filters-" + filter.section(' ', 0, 0).toLower());
        }
    }

    void theLineAndTheValuesAreLive() {
        show("Edges");
        const QImage left = side(-1);
        const QImage sobel = side(1);
        user->drag({{128, 100}, {20, 100}});
        QVERIFY(!looksAlike(side(-1), left));
        QVERIFY(looksAlike(side(1), sobel));
        user->choose("method", "Canny");
        waitForPreview();
        QVERIFY(!looksAlike(side(1), sobel));
        user->screenshot("filters-canny");
    }

    void equalisationAidsEveryWorkspace() {
        show("Equalise");
        user->choose("method", "Global");
        waitForPreview();
        const QImage equalised = side(1);
        user->press("Show in every tab");
        user->press("Segment");
        QVERIFY(looksAlike(side(1), equalised));
        QCOMPARE(user->document().solverStack(), user->document().stack());
        user->screenshot("filters-display-aid");
        user->press("Filters");
        user->press("Show in every tab");
        user->press("Segment");
        QVERIFY(!looksAlike(side(1), equalised));
        user->press("Filters");
    }

    void flatteningFeedsTheSolvers() {
        show("Flatten shading");
        user->press("Let the solvers use it");
        const Volume<float> first = user->document().solverStack()->pixels;
        QVERIFY(first != original.pixels);
        user->find<QDoubleSpinBox>("low-gain")->setValue(0.5);
        waitForPreview();
        QVERIFY(user->document().solverStack()->pixels != first);

        const Volume<float> saved =
            io::readNifti(user->exportAs("Filtered (NIfTI)", "flat.nii.gz").toStdString()).pixels;
        const std::size_t middle = saved.extent().index(128, 128, 1);
        VERIFY_NEAR(saved[middle], user->document().solverStack()->pixels[middle], 0.1);
        user->press("Let the solvers use it");
        QCOMPARE(user->document().solverStack(), user->document().stack());
    }

    void theCodedFileIsSaved() {
        show("Compress (DCT)");
        const QString coarse = user->find<QLabel>("Coding")->text();
        QVERIFY2(coarse.contains("kB") && coarse.contains("PSNR 3"), qPrintable(coarse));
        user->find<QDoubleSpinBox>("min-psnr")->setValue(50);
        waitForPreview();
        QVERIFY(user->find<QLabel>("Coding")->text().contains("PSNR 5"));
        const QString path = user->scratchPath("cine.dct");
        user->answers << path;
        user->press("Save the result");
        user->waitForJobs();
        QVERIFY(filters::parseDctFile(io::readFile(path.toStdString()), 1).image.extent ==
                original.pixels.extent());
    }

    void theTimingsPanelRunsTheFilter() {
        show("Edges");
        user->press("Timings");
        user->press("Compare");
        user->waitUntil(
            [&] {
                const QString text = user->find<QLabel>("Timing verdict")->text() +
                                     user->find<QLabel>("Timing details")->text();
                return text.contains("Identical") || text.contains("RMS difference");
            },
            "the timings");
        user->screenshot("filters-timings");
    }

    void anotherStudyStartsAfresh() {
        show("Flatten shading");
        user->press("Let the solvers use it");
        original = *study::makePhantom({.size = 64, .slices = 1, .phases = 1}).stack;
        user->open(original);
        user->press("Filters");
        waitForPreview();
        QVERIFY(user->find<QLabel>("Filter outcome")->text().startsWith("64 x 64"));
        QVERIFY(!user->find<QCheckBox>("Let the solvers use it")->isChecked());
        QCOMPARE(user->document().solverStack(), user->document().stack());
    }
};

QTEST_MAIN(FiltersTest)
#include "filters_test.moc"
