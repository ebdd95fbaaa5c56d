#include "core/base/masks.hpp"
#include "core/heart/measures/measures.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::study;

namespace {

constexpr double pi = M_PI;  // moc cannot read <numbers>

/// Rings about the middle of the frame, one radius for each phase; the wall is 8 mm thick.
LabelVolume rings(Spacing spacing, int slices, const std::vector<double>& radii) {
    LabelVolume labels({80, 120, slices, static_cast<int>(radii.size())});
    for (std::size_t i = 0; i < labels.size(); ++i) {
        const std::size_t row = i / 80;
        const ImagePoint at{static_cast<double>(i % 80), static_cast<double>(row % 120)};
        const double past = distanceMm(at, {40.3, 60.2}, spacing) - radii[row / 120 / slices];
        labels[i] = past < 0 ? LvCavity : (past < 8 ? LvMyocardium : Background);
    }
    return labels;
}

Stack blankStack(const LabelVolume& labels, Spacing spacing) {
    return {Volume<float>(labels.extent()), Geometry::regular(spacing, labels.slices())};
}

}  // namespace

class StudyTest : public QObject {
    Q_OBJECT

    const Phantom phantom_ = makePhantom({.size = 128, .slices = 8, .phases = 6});
    const int es_ = phantom_.heart.esPhase();

private Q_SLOTS:
    void thePhantomRepeatsItself() {
        const PhantomOptions small{.size = 37, .slices = 2, .phases = 2};
        QVERIFY(makePhantom(small, 1).stack->pixels == makePhantom(small, 2).stack->pixels);
        VERIFY_ERROR(makePhantom({.noise = NAN}), "noise");
    }

    void itsLabelsHaveTheExactVolumes() {
        const Measures measures = measure(*phantom_.stack, phantom_.labels);
        for (int phase = 0; phase < 6; ++phase) {
            VERIFY_NEAR(measures.lv.volumeMl[phase] / phantom_.heart.lvVolumeMl(phase), 1, 0.015);
        }
        VERIFY_NEAR(measures.massG / phantom_.heart.myocardiumMl(), 1.05, 0.015);
        VERIFY_NEAR(measures.lv.efPercent.value_or(0), 58, 0.5);
        QCOMPARE(measures.esPhase, es_);
        QCOMPARE(measures.baseSlice, phantom_.baseSlice);
        QCOMPARE(measures.apexSlice, phantom_.apexSlice);
        QVERIFY(measures.warnings.empty());
        for (const auto& [seed, label] :
             {std::pair{phantom_.lvSeed, LvCavity}, {phantom_.rvSeed, RvCavity}}) {
            QCOMPARE(
                phantom_.labels(nearestPixel(seed).x, nearestPixel(seed).y, phantom_.seedSlice),
                label);
        }
    }

    void itsImagesFollowItsMotion() {
        const Phantom clean =
            makePhantom({.size = 128, .slices = 1, .phases = 2, .noise = 0, .shading = 0});
        const Volume<float>& pixels = clean.stack->pixels;
        double still = 0;
        double followed = 0;
        for (int y = 0; y < 128; ++y) {
            for (int x = 0; x < 128; ++x) {
                const ImagePoint to = clean.heart.carry({1.0 * x, 1.0 * y}, 0, 0, 1);
                VERIFY_NEAR(distanceMm(clean.heart.carry(to, 0, 1, 0), {1.0 * x, 1.0 * y}, {}), 0,
                            1e-6);
                still += std::abs(pixels(x, y, 0, 1) - pixels(x, y, 0));
                followed +=
                    std::abs(sampleLinear(pixels.frame(0, 1), to.x, to.y) - pixels(x, y, 0));
            }
        }
        VERIFY_BETWEEN(followed / still, 0, 0.12);
    }

    void itsStrainAndTwistAreThoseOfItsMotion() {
        const PhantomHeart& heart = phantom_.heart;
        double count = 0;
        double around = 0;
        double across = 0;
        for (int i = 0; i < 128 * 128 * 8; ++i) {
            if (phantom_.labels[i] != LvMyocardium) continue;
            const Polar at = heart.toPolar({1.0 * (i % 128), 1.0 * (i >> 7 & 127)});
            const auto stretch = [&](Polar near) {
                const ImagePoint a = heart.toImage(at);
                const ImagePoint b = heart.toImage(near);
                return distanceMm(heart.carry(a, i >> 14, 0, es_), heart.carry(b, i >> 14, 0, es_),
                                  {}) /
                       distanceMm(a, b, {});
            };
            around += stretch({at.radius, at.angle + 1e-5});
            across += stretch({at.radius + 1e-5, at.angle});
            ++count;
        }
        VERIFY_NEAR(100 * (around / count - 1), heart.strain(es_).circumferentialPercent, 0.2);
        VERIFY_NEAR(100 * (across / count - 1), heart.strain(es_).radialPercent, 0.4);
        const auto turn = [&](int slice) {
            return heart.slice(slice).moved({10, 0}, 1).angle * 180 / pi;
        };
        VERIFY_NEAR(turn(phantom_.baseSlice) - turn(phantom_.apexSlice), 10, 0.01);
    }

    void segmentsFollowTheAnatomyWhicheverWayTheSlicesRun() {
        for (const bool baseFirst : {false, true}) {
            const Phantom phantom =
                makePhantom({.size = 96, .slices = 8, .phases = 1, .baseFirst = baseFirst});
            const SegmentLayout layout = layOutSegments(phantom.labels, 0, phantom.stack->geometry);
            QCOMPARE(layout.baseFirst, baseFirst);
            const auto segment = [&](double degrees, int slice) {
                return layout.segmentAt(phantom.heart.toImage({20, degrees * pi / 180}), slice);
            };
            for (int i = 0; i < 6; ++i) {
                QCOMPARE(segment(275 - 60 * i, phantom.baseSlice), 1 + i);
                QCOMPARE(segment(275 - 60 * i, phantom.seedSlice), 7 + i);
                QCOMPARE(segment(275 - 90 * i, phantom.apexSlice), 13 + i % 4);
            }
            const LabelVolume segments = assignSegments(phantom.labels, 0, layout);
            QCOMPARE(countInside(segments),
                     std::count(phantom.labels.begin(), phantom.labels.end(), LvMyocardium));
        }
        QCOMPARE(segmentName(9), "mid inferoseptal");
        QCOMPARE(segmentName(14), "apical septal");
    }

    void ringsGiveTheTextbookFigures() {
        const Spacing spacing{1.2, 0.8, 10};
        const LabelVolume labels = rings(spacing, 6, {20, 25, 15, 18});
        Stack stack = blankStack(labels, spacing);
        stack.heartRateBpm = 60;
        stack.subject = {.heightCm = 0, .weightKg = 80};
        QVERIFY(!measure(stack, labels).bsaM2);
        const Measures measures = measure(stack, labels, {.heightCm = 180});
        QCOMPARE(measures.edPhase, 1);
        QCOMPARE(measures.esPhase, 2);
        VERIFY_NEAR(measures.lv.edvMl, pi * 25 * 25 * 0.06, 0.6);
        VERIFY_NEAR(measures.lv.efPercent.value_or(0), 64, 0.5);
        VERIFY_NEAR(measures.lv.outputLPerMin.value_or(0), pi * 400 * 0.06 * 0.06, 0.05);
        VERIFY_NEAR(measures.massG, pi * (33 * 33 - 25 * 25) * 0.06 * 1.05, 1);
        QCOMPARE(measures.indexed(100).value_or(0), 50);
        for (const double mm : measures.edThicknessMm) VERIFY_NEAR(mm, 8, 0.25);
        QVERIFY(!measures.rv.efPercent);

        for (int slice = 3; slice < 6; ++slice) stack.geometry.origins[slice].z += 10;
        VERIFY_NEAR(measure(stack, labels).lv.edvMl / measures.lv.edvMl, 7.0 / 6, 1e-9);
    }

    void theReaderHasTheLastWord() {
        const LabelVolume labels = rings({}, 6, {20, 25, 15, 18});
        const Stack stack = blankStack(labels, {1, 1, 10});
        const Measures all = measure(stack, labels);
        const Measures some =
            measure(stack, labels, {.edPhase = 0, .esPhase = 3, .baseSlice = 4, .apexSlice = 2});
        VERIFY_NEAR(some.lv.edvMl, all.lv.volumeMl[0] / 2, 1e-9);
        VERIFY_NEAR(some.lv.efPercent.value_or(0), 19, 0.5);
        QCOMPARE(some.segments.slices[4].ring, 0);
        QCOMPARE(some.segments.slices[5].ring, -1);
        VERIFY_ERROR(measure(stack, labels, {.esPhase = 4}), "ES phase must be from 0 to 3");
        VERIFY_ERROR(measure(stack, labels, {.heightCm = 1.8}), "height");
        VERIFY_ERROR(measure(stack, labels, {.weightKg = NAN}), "weight");

        const Measures whole = measure(*phantom_.stack, phantom_.labels);
        const Measures cut =
            measure(*phantom_.stack, phantom_.labels, {.baseSlice = phantom_.baseSlice - 1});
        VERIFY_BETWEEN(cut.lv.edvMl / whole.lv.edvMl, 0.7, 0.85);
    }

    void papillaryMusclesMoveFromVolumeToMass() {
        const Stack& stack = *phantom_.stack;
        const Measures usual = measure(stack, phantom_.labels);
        const Measures other =
            measure(stack, phantom_.labels, {.papillary = Papillary::Myocardium});
        const double movedMl = usual.lv.edvMl - other.lv.edvMl;
        VERIFY_BETWEEN(movedMl, 4, 7);
        VERIFY_NEAR(other.massG - usual.massG, 1.05 * movedMl, 1e-9);
        QCOMPARE(measure(stack, withPapillaryMuscles(stack, phantom_.labels)).lv.edvMl,
                 other.lv.edvMl);
    }

    void unequalStrokeVolumesAreWarnedOf() {
        LabelVolume labels = phantom_.labels;
        const std::size_t perPhase = labels.extent().onePhase().size();
        for (std::size_t i = 0; i < perPhase; ++i) {
            std::uint8_t& atEs = labels[es_ * perPhase + i];
            if (labels[i] == RvCavity && atEs == 0 && i % 3 != 0) atEs = RvCavity;
        }
        const Measures measures = measure(*phantom_.stack, labels);
        QCOMPARE(measures.warnings.size(), 1U);
        QVERIFY(measures.warnings[0].starts_with("the stroke volume"));
    }

    void whatIsUnknownIsNull() {
        const LabelVolume one = rings({}, 1, {20});
        const Json json = toJson(measure(blankStack(one, {}), one));
        QVERIFY(json.at("lv").at("edv_ml").get<double>() > 1);
        QVERIFY(json.at("lv").at("ef_percent").is_null());
        QVERIFY(json.at("warnings").at(0).get<std::string>().find("one phase") !=
                std::string::npos);

        const LabelVolume gap = rings({}, 4, {20, -9, 15});
        QCOMPARE(measure(blankStack(gap, {}), gap).esPhase, 2);
        QVERIFY(std::isnan(measure(blankStack(gap, {}), {}).edThicknessMm.at(15)));
    }
};

QTEST_GUILESS_MAIN(StudyTest)
#include "study_test.moc"
