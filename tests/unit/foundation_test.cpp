#include <QJsonDocument>

#include <future>
#include <numbers>
#include <numeric>

#include "core/base/contours.hpp"
#include "core/base/error.hpp"
#include "core/base/geometry.hpp"
#include "core/base/masks.hpp"
#include "core/base/printable.hpp"
#include "core/base/smoothing.hpp"
#include "core/compute/gpu_loader.hpp"
#include "core/compute/parallel.hpp"
#include "core/compute/run_loop.hpp"
#include "core/methods/phasefield/disc_problem.hpp"
#include "core/methods/segment/segmentation.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;

namespace {

struct ToyOptions {
    enum class Speed { Slow, Fast };
    double widthMm = 2;
    int count = 3;
    bool smooth = true;
    Speed speed = Speed::Fast;
};

ParameterTable<ToyOptions> toyTable() {
    ParameterTable<ToyOptions> table;
    table.add(&ToyOptions::widthMm, {.name = "width", .unit = "mm", .maximum = 10})
        .add(&ToyOptions::count, {.name = "count", .minimum = 1, .maximum = 9})
        .add(&ToyOptions::smooth, {.name = "smooth"})
        .add(&ToyOptions::speed, {.name = "speed", .choices = {"slow", "fast"}});
    return table;
}

SegmentationRequest blankRequest() {
    return {std::make_shared<Stack>(
        Stack{Volume<float>({20, 10, 3, 2}), Geometry::regular({1, 2, 8}, 3)})};
}

}  // namespace

class FoundationTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void textFromFilesIsMadePrintable() {
        const auto shown = [](const char* text) { return QString::fromStdString(printable(text)); };
        QCOMPARE(shown("Müller 心 🫀"), "Müller 心 🫀");
        QCOMPARE(shown("a\x1b[2J\n\xc2\x9b\xe2\x80\xa8z"), "a?[2J???z");
        QCOMPARE(shown("M\xfcller J\xe4n"), "M?ller J?n");
        QCOMPARE(shown("overlong \xc0\xaf, surrogate \xed\xa0\x80"), "overlong ?, surrogate ?");
        QCOMPARE(shown("cut \xe5\xbf"), "cut ?");
    }

    void parametersSurviveJson() {
        ParameterSet set = toyTable().defaults();
        set.setFromText("width", "0.25");
        set.setFromText("smooth", "off");
        set.setFromText("speed", "slow");
        ParameterSet restored = toyTable().defaults();
        restored.setFromJson(set.toJson());
        const ToyOptions options = toyTable().toOptions(restored);
        QCOMPARE(options.widthMm, 0.25);
        QCOMPARE(options.count, 3);
        QVERIFY(!options.smooth && options.speed == ToyOptions::Speed::Slow);
    }

    void badParametersAreNamed() {
        ParameterSet set = toyTable().defaults();
        for (const char* text : {"nan", "inf", "-1", "11", "1,5", ""}) {
            VERIFY_ERROR(set.setFromText("width", text), "width must be a number from 0 to 10 mm");
        }
        VERIFY_ERROR(set.setFromText("count", "2.5"), "whole number");
        VERIFY_ERROR(set.setFromText("speed", "1"), "slow or fast");
        VERIFY_ERROR(toyTable().validate({.widthMm = NAN}), "width");
        QCOMPARE(set.get("width"), 2.0);
    }

    void jsonIsValidWhateverTheText() {
        const Json json = Json::object(
            {{"text", "\"\\\n\x01 \xc3\xa9 \xff \xed\xa0"}, {"nan", NAN}, {"third", 1.0 / 3}});
        const QJsonObject parsed = QJsonDocument::fromJson(jsonText(json).c_str()).object();
        QCOMPARE(parsed["text"].toString(), QString("\"\\\n\x01 \u00e9 \ufffd \ufffd\ufffd"));
        QVERIFY(parsed["nan"].isNull());
        QVERIFY(parsed["third"].toDouble() == 1.0 / 3);
    }

    void hugeExtentsAreRefused() {
        VERIFY_ERROR(checkedExtent(32768, 32768, 2), "too large");
        VERIFY_ERROR(checkedExtent(1, 1, std::int64_t{1} << 40, std::int64_t{1} << 40),
                     "too large");
        VERIFY_ERROR(checkedExtent(0, 5), "not valid");
    }

    void slabsCoverAGap() {
        Geometry geometry = Geometry::regular({1, 1, 10}, 4);
        geometry.origins = {{0, 0, 0}, {0, 0, 10}, {0, 0, 30}, {0, 0, 40}};
        QCOMPARE(geometry.slabMm(0), 10.0);
        QCOMPARE(geometry.slabMm(1), 15.0);
    }

    void distancesMatchASearch() {
        const Spacing spacing{0.7, 1.9};
        const std::vector<ImagePoint> points{{3, 4}, {30, 9}, {31, 9}, {12, 22}};
        Mask mask(37, 23);
        for (const ImagePoint point : points)
            mask(nearestPixel(point).x, nearestPixel(point).y) = 1;
        const Image<float> distance = distanceTo(mask, spacing);
        for (int i = 0; i < 37 * 23; ++i) {
            const int row = i / 37;
            double nearest = HUGE_VAL;
            for (const ImagePoint point : points) {
                nearest = std::min(nearest, distanceMm(point, {i % 37 * 1.0, row * 1.0}, spacing));
            }
            VERIFY_NEAR(distance[i], nearest, 1e-4);
        }
    }

    void aRingTracesToTwoContoursThatFillItAgain() {
        Image<float> field(41, 37);
        for (int y = 0; y < 37; ++y) {
            for (int x = 0; x < 41; ++x) {
                field(x, y) =
                    static_cast<float>(4.5 - std::abs(std::hypot(x - 20.3, y - 18.1) - 11));
            }
        }
        const std::vector<Contour> contours = traceContours(field);
        QCOMPARE(contours.size(), 2U);
        VERIFY_NEAR(signedArea(contours[0]), std::numbers::pi * 15 * 15, 2);
        VERIFY_NEAR(signedArea(contours[1]), -std::numbers::pi * 7 * 7, 2);
        Mask filled(41, 37);
        fillPolygon(contours[0], 1, filled);
        QVERIFY(filled == withHolesFilled(threshold(field)));
        fillPolygon(contours[1], 0, filled);
        QVERIFY(filled == threshold(field));
    }

    void blurKeepsMassAndHasItsSigma() {
        Image<float> dot(41, 41);
        dot(20, 20) = 1;
        const Image<float> blurred = gaussianBlur(dot, 3, 1);
        VERIFY_NEAR(std::accumulate(blurred.begin(), blurred.end(), 0.0), 1, 1e-5);
        VERIFY_NEAR(blurred(23, 20) / blurred(20, 20), std::exp(-0.5), 1e-5);
        VERIFY_NEAR(blurred(20, 21) / blurred(20, 20), std::exp(-0.5), 1e-5);
    }

    void aFailureInAParallelLoopReachesTheCaller() {
        const auto work = [](int i) {
            if (i == 5) fail("five");
        };
        VERIFY_ERROR(parallelFor(9, 2, work), "five");
    }

    void aMissingGpuIsAnErrorOnlyWhenAskedFor() {
        if (gpuStatus().device != nullptr) QSKIP("this machine has a GPU");
        QVERIFY(!Backend::select(BackendChoice::Auto).fallbackReason().empty());
        VERIFY_ERROR(Backend::select(BackendChoice::Gpu), "no GPU is available: ");
    }

    void aPausedRunTakesOnlyTheStepsItIsGiven() {
        RunControl control;
        std::promise<void> stepped;
        const RunPlan plan{.maxSteps = 1000,
                           .visibleStep = 7,
                           .advance = [](long steps) { return Advance{steps}; },
                           .preview = [&](long) { stepped.set_value(); }};
        control.step();
        auto running = std::async(std::launch::async, [&] { return runLoop(plan, control); });
        stepped.get_future().wait();
        control.cancel();
        const Summary summary = running.get();
        QVERIFY(summary.outcome == Outcome::Cancelled);
        QCOMPARE(summary.steps, 7);
    }

    void theLaterStrokeHolds() {
        SegmentationRequest request = blankRequest();
        request.marks = {{Mark::Kind::Grow, 1, 0, {{2, 5}, {17, 5}}, 2},
                         {Mark::Kind::KeepOut, 1, 0, {{17, 5}}, 2},
                         {Mark::Kind::Seed, 2, 1, {{3, 3}}}};
        const SliceHints hints = hintsFor(request, 1);
        QVERIFY(hints.grow(8, 6) != 0 && hints.grow(8, 7) == 0);
        QVERIFY(hints.grow(17, 5) == 0 && hints.keepOut(17, 5) != 0);
        QCOMPARE(seededSlices(request), std::vector{1});
    }

    void badRequestsAreNamed() {
        SegmentationRequest request = blankRequest();
        VERIFY_ERROR(validate(request), "nothing to start from");
        request.marks = {{Mark::Kind::Seed, 0, 0, {{19.5, 0}}}};
        VERIFY_ERROR(validate(request), "outside the image");
        request.marks.front().points = {{19, 9}};
        request.probability = Volume<float>({20, 10, 2});
        VERIFY_ERROR(validate(request), "the prior map is 20 x 10 x 2");
        request.probability = Volume<float>({20, 10, 3}, 255);
        VERIFY_ERROR(validate(request), "between 0 and 1");
    }

    void thePhaseFieldRefusesWhatIsNotFinite() {
        RunControl control;
        phasefield::Problem problem = phasefield::discProblem(16);
        VERIFY_ERROR(phasefield::evolve({problem}, {.width = NAN}, Backend::cpu(), control),
                     "positive");
        problem.forcing(3, 3) = NAN;
        VERIFY_ERROR(phasefield::evolve({problem}, {}, Backend::cpu(), control), "finite");
    }
};

QTEST_GUILESS_MAIN(FoundationTest)
#include "foundation_test.moc"
