#include <QSignalSpy>

#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/methods/network/model.hpp"
#include "core/methods/wall/ring.hpp"
#include "tests/ui/window_driver.hpp"

using namespace myofield;

/// The Segment tab from a drawn contour, and from the model's prior.
class SegmentWindowTest : public QObject {
    Q_OBJECT

    std::optional<test::WindowDriver> user;
    study::Phantom phantom_ = study::makePhantom({.size = 128, .slices = 6, .phases = 2});

    MaskView mask() { return user->document().volume(ui::Layer::Mask).frame(phantom_.seedSlice); }
    double diceWith(Label label) {
        return dice(mask(), maskOfLabel(phantom_.labels.frame(phantom_.seedSlice), label));
    }
    void run() {
        user->press("Run");
        user->waitForJobs();
    }

private Q_SLOTS:
    void init() {
        user.emplace();
        user->open(*phantom_.stack);
        user->press("Segment");
        user->session().view.showFrame(phantom_.seedSlice, 0);
    }
    void cleanup() {
        const QStringList failures = user->failures;
        user.reset();
        QCOMPARE(failures, QStringList());
    }

    void aDrawnContourIsSeenToTravel() {
        user->press("Freehand contour");
        user->drag(
            wall::Ring::circle(phantom_.lvSeed, 12).contour(phantom_.stack->geometry.spacing));
        ui::JobRunner& jobs = user->session().jobs;
        const QSignalSpy frames(&jobs, &ui::JobRunner::frameShown);
        QImage previous;
        for (int step = 1; step <= 3; ++step) {
            user->press("Step");
            user->waitUntil([&] { return frames.size() == step || !jobs.busy(); }, "a frame");
            QVERIFY(jobs.paused());
            const QImage shown = user->find("Canvas")->grab().toImage();
            QVERIFY(std::exchange(previous, shown) != shown);
        }
        user->screenshot("segment-travelling");
        user->press("Cancel");
        run();
        VERIFY_BETWEEN(diceWith(LvCavity), 0.93, 1);
    }

    void aSeedInAirFails() {
        user->click({3, 3});
        run();
        QVERIFY(std::exchange(user->failures, {}).join('\n').contains("lies in air"));
        QVERIFY(user->document().volume(ui::Layer::Mask).empty());
    }

    void theModelsPriorNeedsNoMarkAndHoldsAfterAStroke() {
        if (!network::chooseModel("auto")) QSKIP("this build has no model");
        user->choose("Prior", "The model's RV cavity");
        run();
        VERIFY_BETWEEN(diceWith(RvCavity), 0.8, 1);

        const auto [x, y] = phantom_.rvSeed;
        user->press("Keep out");
        user->drag({{x, y}, {x, y + 1}});
        user->waitForJobs();
        QCOMPARE(mask()(nearestPixel({x, y}).x, nearestPixel({x, y}).y), 0);
        VERIFY_BETWEEN(diceWith(RvCavity), 0.75, 1);
        user->screenshot("segment-prior");
    }
};

QTEST_MAIN(SegmentWindowTest)
#include "segment_test.moc"
