#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QSignalSpy>

#include "core/base/masks.hpp"
#include "core/base/outlines.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/methods/motion/lattice_file.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/model/edit.hpp"
#include "ui/widgets/bullseye.hpp"

using namespace myofield;

/// The steps share one window.
class MotionWindowTest : public QObject {
    Q_OBJECT

    const study::Phantom phantom = study::makePhantom({.size = 128, .slices = 6, .phases = 8});
    const int slice = phantom.seedSlice;
    const int systole = phantom.heart.esPhase();
    std::optional<test::WindowDriver> user;

    QImage canvas() { return user->find("Canvas")->grab().toImage(); }
    ui::JobRunner& jobs() { return user->session().jobs; }

    double peakCircumferential() {
        const QString text = user->find<QLabel>("Peak strain")->text();
        return text.section("Circumferential peak: ", 1).section('%', 0, 0).toDouble();
    }

private Q_SLOTS:
    void initTestCase() {
        user.emplace();
        user->open(*phantom.stack);
        user->press("Motion");
        user->session().view.showFrame(slice, 0);
    }
    void cleanup() { QCOMPARE(std::exchange(user->failures, {}), QStringList()); }
    void cleanupTestCase() { user.reset(); }

    void theFieldShowsWhileItRunsAndCancellingDropsIt() {
        user->session().view.showFrame(slice, systole);
        const QImage before = canvas();
        QSignalSpy frames(&jobs(), &ui::JobRunner::frameShown);
        user->press("Watch");
        user->press("Run");
        user->waitUntil([&] { return frames.size() >= 2; }, "two frames");
        QVERIFY(user->find("Error curve") != nullptr);
        QVERIFY(canvas() != before);
        user->press("Cancel");
        user->press("Watch");
        QCOMPARE(canvas(), before);
    }

    void twoDrawnContoursFollowTheWallAndGiveStrain() {
        user->session().view.showFrame(slice, 0);
        user->press("Freehand contour");
        for (const Label label : {LvMyocardium, LvCavity}) {
            user->drag(
                smoothOutlines(withHolesFilled(maskOfLabel(phantom.labels.frame(slice), label)))
                    .front());
        }
        user->press("Run");
        user->waitForJobs();
        VERIFY_BETWEEN(peakCircumferential(), -30, -10);

        const LabelVolume carried = io::readNiftiLabels(
            user->exportAs("Tracked labels (NIfTI)", "labels.nii.gz").toStdString());
        VERIFY_BETWEEN(
            dice(carried.frame(slice, systole), phantom.labels.frame(slice, systole), LvCavity),
            0.9, 1);
    }

    void wholeHeartLabelsFillTheBullseye() {
        ui::Edit edit(user->document(), "labels");
        for (int each = 0; each < phantom.labels.slices(); ++each) {
            for (int phase = 0; phase < phantom.labels.phases(); ++phase)
                edit.setFrame(ui::Layer::Labels, each, phase, phantom.labels.frame(each, phase));
        }
        edit.commit();
        user->press("Run");
        user->waitForJobs();
        VERIFY_NEAR(peakCircumferential(), phantom.heart.strain(systole).circumferentialPercent, 1);
        const auto* bullseye = dynamic_cast<ui::Bullseye*>(user->find("Strain bullseye"));
        QCOMPARE(std::ranges::count_if(bullseye->values(), [](double peak) { return peak < -5; }),
                 16);
    }

    void ratesTwistAndTimesAreShown() {
        const QLabel* peaks = user->find<QLabel>("Peak strain");
        QVERIFY(peaks->text().contains("RV free wall peak: -"));
        user->choose("Bullseye", "Time to circumferential peak");
        for (const double ms : dynamic_cast<ui::Bullseye*>(user->find("Strain bullseye"))->values())
            VERIFY_NEAR(ms, phantom.stack->phaseTimesMs[systole], 60);
        user->choose("Strain curves", "Strain rate");
        QVERIFY(peaks->text().startsWith("Circumferential: -"));
        user->screenshot("strain-rate");
        user->choose("Strain curves", "Twist");
        QVERIFY(peaks->text().startsWith("Twist peak: +"));
        user->choose("Strain curves", "Strain");
        user->choose("Bullseye", "Peak circumferential");
    }

    void aSliceCanBeLeftOutOfStrainAlone() {
        user->session().view.showFrame(phantom.apexSlice, systole);
        user->press("No strain from this slice");
        QVERIFY(user->document().work().settings.noStrainSlices == std::set{phantom.apexSlice});
        QVERIFY(user->find<QLabel>("Outcome")->text().contains("slices that count have changed"));
        user->press("Run");
        user->waitForJobs();
        user->screenshot("strain-excluded");
        const auto* bullseye = dynamic_cast<ui::Bullseye*>(user->find("Strain bullseye"));
        QCOMPARE(
            std::ranges::count_if(bullseye->values(), [](double peak) { return std::isnan(peak); }),
            4);
        user->session().view.showFrame(slice, systole);
        QVERIFY(!user->find<QCheckBox>("No strain from this slice")->isChecked());
    }

    void eachDisplayDiffersAndPlaysWithTheCine() {
        std::vector<QImage> seen;
        const QComboBox* displays = user->find<QComboBox>("Show");
        for (int index = 0; index < displays->count(); ++index) {
            user->choose("Show", displays->itemText(index));
            for (const int phase : {1, systole}) {
                user->session().view.showFrame(slice, phase);
                QVERIFY(std::ranges::find(seen, canvas()) == seen.end());
                seen.push_back(canvas());
            }
            user->screenshot(QString("motion-%1").arg(index));
        }
    }

    void compensationIsSetBesideBlockMatching() {
        user->choose("Show", "Difference");
        const QLabel* figures = user->find<QLabel>("Fidelity");
        user->waitUntil([&] { return figures->text().contains("Blocks: MSE"); }, "block matching");
        const auto mse = [&](const QString& name) {
            return figures->text().section(name + ": MSE ", 1).section(',', 0, 0).toDouble();
        };
        VERIFY_BETWEEN(mse("Field") / mse("No motion"), 0.01, 0.7);
    }

    void exportsHoldTheResult() {
        const auto exported = [&](const QString& title, const QString& name) {
            return io::readFile(user->exportAs(title, name).toStdString());
        };
        QCOMPARE(motion::decodeLattices(exported("Fields of all phases (lattice)", "all.lattice"))
                     .size(),
                 8U);
        QVERIFY(exported("Strain (CSV)", "strain.csv").find("circumferential") !=
                std::string::npos);
        QVERIFY(exported("Displacement to this phase (NIfTI)", "field.nii.gz").size() > 100'000);
    }

    void theTimingsPanelComparesFields() {
        user->press("Timings");
        user->press("Compare");
        const QLabel* details = user->find<QLabel>("Timing details");
        user->waitUntil([&] { return details->text().contains("Fields differ"); }, "timings");
        QVERIFY(details->text().contains("Fields differ by 0.0"));
    }
};

QTEST_MAIN(MotionWindowTest)
#include "motion_test.moc"
