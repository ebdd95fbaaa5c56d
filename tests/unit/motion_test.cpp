

#include "checks/conformance/motion_fixtures.hpp"
#include "core/base/masks.hpp"
#include "core/heart/strain/strain.hpp"
#include "core/methods/motion/compensation.hpp"
#include "core/methods/motion/lattice_file.hpp"
#include "core/methods/motion/maps.hpp"
#include "core/methods/motion/warp.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using conformance::KnownMotion;
using motion::Field;

namespace {

constexpr Spacing unevenPixels{1.25, 1.6, 8};
constexpr Extent smallFrame{80, 64};

/// Scales by (x, y) about the middle of smallFrame, which a spline does exactly.
Field scaling(double x, double y) {
    Field field{
        smallFrame, {.axes = {{{14, -8, 8}, {12, -8, 8}, {}}}, .spacing = unevenPixels}, {{}}};
    for (int component = 0; component < 2; ++component) {
        for (int row = -8; row < 88; row += 8) {
            for (int column = -8; column < 104; column += 8) {
                field.parts[0].push_back(
                    static_cast<float>(component == 0 ? (x - 1) * (column - 40) * unevenPixels.x
                                                      : (y - 1) * (row - 32) * unevenPixels.y));
            }
        }
    }
    return field;
}

motion::Tracking scalingCine(double x, double y) {
    return {0, {scaling(1, 1), scaling(x, y)}, {scaling(x, y), scaling(1 / x, 1 / y)}};
}

/// Labels from each pixel's millimetres to the middle of smallFrame.
template <class LabelAt>
LabelVolume drawn(LabelAt labelAt) {
    LabelVolume labels(smallFrame);
    KnownMotion{smallFrame}.forVoxels([&](int x, int y, int) {
        labels(x, y, 0) = labelAt((x - 40) * unevenPixels.x, (y - 32) * unevenPixels.y);
    });
    return labels;
}

LabelVolume ring(double scale = 1) {
    return drawn([&](double x, double y) {
        const double radius = std::hypot(x, y) / scale;
        return radius < 24 ? LvCavity : (radius < 34 ? LvMyocardium : Background);
    });
}

Stack blankCine(CardiacView view) {
    return {.pixels = Volume<float>({80, 64, 1, 2}),
            .geometry = Geometry::regular(unevenPixels, 1),
            .view = view};
}

motion::Estimate estimated(const Volume<float>& fixed, const Volume<float>& moving,
                           const motion::Options& options = {}, int threads = 1,
                           Spacing spacing = unevenPixels) {
    RunControl control;
    return motion::estimate(fixed, moving, spacing, options, Backend::cpu(threads), control);
}

motion::Tracking tracked(const Volume<float>& cine, const motion::TrackRequest& request,
                         const motion::Options& options = {}, Spacing spacing = unevenPixels) {
    RunControl control;
    return motion::track(cine, spacing, request, options, Backend::cpu(), control);
}

/// KnownMotion at an amplitude that rises and falls; its field leads to phase 0.
Volume<float> swellingCine(KnownMotion known, int phases) {
    Volume<float> cine({known.extent.columns, known.extent.rows, known.extent.slices, phases});
    const double most = known.amplitude;
    for (int phase = 0; phase < phases; ++phase) {
        known.amplitude = most * std::sin(M_PI * phase / phases);
        std::ranges::copy(known.fixed(), cine.frame(0, phase).data);
    }
    return cine;
}

}  // namespace

class MotionTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void lanczosKernelIsThePapers() {
        const motion::Lattice lattice{
            motion::Basis::LanczosPotential, 2, {{{9, 2, 10}, {9, 2, 10}, {}}}, unevenPixels};
        const auto kernel = [](double x) {
            const double angle = M_PI * x / 10;
            return std::sin(angle) / angle * std::sin(angle / 3) / (angle / 3);
        };
        const motion::Taps values = tapsAt(lattice, 0, 45.5);
        const motion::Taps slopes = tapsAt(lattice, 0, 45.5, true);
        QCOMPARE(values.count, 6);
        for (int i = 0; i < 6; ++i) {
            const double x = 45.5 - 2 - 10 * (values.first + i);
            VERIFY_NEAR(values.weights[i], kernel(x), 1e-6);
            VERIFY_NEAR(slopes.weights[i], (kernel(x + 1e-4) - kernel(x - 1e-4)) / 2e-4 / 1.25,
                        1e-6);
        }
    }

    void pointsAndSlicesAgreeInEveryForm() {
        const KnownMotion known{{23, 19, 9}, 1, 1, true};
        for (const auto form : {motion::Form::Default, motion::Form::Published}) {
            for (const auto dimensions : {motion::Dimensions::Two, motion::Dimensions::Three}) {
                const Field field =
                    estimated(known.fixed(), known.moving(),
                              {.form = form, .dimensions = dimensions, .nodes = 5, .iterations = 3},
                              1, {1.2, 1.5, 2})
                        .field;
                const motion::DenseField dense = field.dense();
                double worst = 0;
                known.forVoxels([&](int x, int y, int z) {
                    const motion::Shift shift = field.at({1.0 * x, 1.0 * y}, z);
                    worst = std::max(
                        worst, std::hypot(shift.x - dense.x(x, y, z), shift.y - dense.y(x, y, z),
                                          shift.z - (dense.z.empty() ? 0 : dense.z(x, y, z))));
                });
                VERIFY_BETWEEN(worst, 0, 1e-4);
                VERIFY_BETWEEN(std::ranges::max(dense.x), 0.2, 3);
            }
        }
    }

    void onlyTheDefaultFormTwists() {
        const KnownMotion known{{64, 64}, 2, 2};
        const Spacing square{1.4, 1.4, 8};
        VERIFY_BETWEEN(known.errorOf(estimated(known.fixed(), known.moving(), {}, 1, square).field),
                       0, 0.2);
        VERIFY_BETWEEN(
            known.errorOf(estimated(known.fixed(), known.moving(),
                                    {.form = motion::Form::Published, .nodes = 8}, 1, square)
                              .field),
            0.6, 10);
    }

    void threadsAndIntensityScaleDoNotMatter() {
        for (const Extent extent : {Extent{150, 140}, Extent{30, 30, 40}}) {
            const KnownMotion known{extent};
            const Field field = estimated(known.fixed(), known.moving()).field;
            QVERIFY(estimated(known.fixed(), known.moving(), {}, 3).field == field);
            for (const float scale : {0x1p-60F, 0x1p100F}) {
                Volume<float> fixed = known.fixed();
                Volume<float> moving = known.moving();
                for (Volume<float>* volume : {&fixed, &moving}) {
                    for (float& value : *volume) value *= scale;
                }
                QVERIFY(estimated(fixed, moving).field == field);
            }
        }
    }

    void pairsAreSolvedAsSlices() {
        const KnownMotion known{{40, 36, 2}};
        const Volume<float> fixed = known.fixed();
        const Volume<float> moving = known.moving();
        std::vector<motion::ImagePair> pairs{{fixed.frame(0), moving.frame(0)},
                                             {fixed.frame(1), moving.frame(1)}};
        RunControl control;
        const auto solve = [&] {
            return estimatePairs(pairs, unevenPixels, {}, Backend::cpu(), control);
        };
        QVERIFY(solve().field == estimated(fixed, moving).field);
        pairs[1].moving.rows = 30;
        VERIFY_ERROR(solve(), "40 x 30");
    }

    void badInputIsRefused() {
        const Volume<float> image = KnownMotion{{20, 20}}.moving();
        VERIFY_ERROR(estimated(image, Volume<float>({20, 21})), "20 x 21");
        VERIFY_ERROR(estimated({}, {}), "empty");
        VERIFY_ERROR(estimated(image, image, {}, 1, {0, 1, 1}), "spacing");
        VERIFY_ERROR(estimated(image, image, {.smoothness = NAN}), "smoothness");
        VERIFY_ERROR(estimated(image, image, {.dimensions = motion::Dimensions::Three}),
                     "more than one slice");
        for (const float bad : {NAN, INFINITY}) {
            Volume<float> holed = image;
            holed(19, 19, 0) = bad;
            VERIFY_ERROR(estimated(image, holed), "not finite");
            VERIFY_ERROR(estimated(holed, image), "not finite");
            VERIFY_ERROR(estimated(holed, image, {.form = motion::Form::Published}), "not finite");
            // Where the sample that sets the scale does not look.
            Volume<float> large = KnownMotion{{211, 197}}.moving();
            large(210, 0, 0) = bad;
            VERIFY_ERROR(estimated(large, large, {}, 2), "not finite");
        }
        const Volume<float> cine({20, 20, 2, 3});
        VERIFY_ERROR(tracked(image, {}), "one phase");
        VERIFY_ERROR(tracked(cine, {.reference = 3}), "no phase 3");
        VERIFY_ERROR(tracked(cine, {.slices = {2}}), "no slice 2");
        VERIFY_ERROR(tracked(cine, {.region = {30, 0, 5, 5}}), "outside");
    }

    void unrelatedImagesGiveAFiniteField() {
        const Volume<float> image = KnownMotion{{40, 40}}.moving();
        Volume<float> other(image.extent());
        for (std::size_t i = 0; i < other.size(); ++i) other[i] = static_cast<float>(i * i % 997);
        for (const auto form : {motion::Form::Default, motion::Form::Published}) {
            for (const auto optimizer :
                 {motion::Optimizer::LevenbergMarquardt, motion::Optimizer::GaussNewton}) {
                const Field field =
                    estimated(image, other, {.form = form, .optimizer = optimizer, .smoothness = 0})
                        .field;
                QVERIFY(std::ranges::all_of(field.parts[0],
                                            [](float value) { return std::isfinite(value); }));
            }
        }
    }

    void aCancelledRunKeepsWhatItReached() {
        const KnownMotion known{smallFrame, 3, 1, false, 3};
        RunControl control;
        control.setWatchInterval(1e-6);
        const motion::Estimate result =
            motion::estimate(known.fixed(), known.moving(), unevenPixels, {}, Backend::cpu(),
                             control, [&](const motion::Estimate& now) {
                                 if (now.errorCurve.size() == 3) control.cancel();
                             });
        QCOMPARE(result.summary.outcome, Outcome::Cancelled);
        QCOMPARE(result.errorCurve.size(), 3U);
        VERIFY_BETWEEN(known.errorOf(result.field), 0, 0.95 * known.errorOf(scaling(1, 1)));
    }

    void mapsOfAKnownScaling() {
        const Field field = scaling(0.8, 1.1);
        VERIFY_NEAR(jacobianMap(field, 0)(0, 63), 0.88, 1e-4);
        VERIFY_NEAR(magnitudeMap(field, 0)(60, 42), std::hypot(4 * 1.25, 1.6), 1e-4);
        QCOMPARE(foldedShare(field), 0);
        QCOMPARE(foldedShare(scaling(-0.5, 1)), 1);
        VERIFY_NEAR(distanceMm(field.carryBack({56, 43}, 0), {60, 42}, {}), 0, 0.01);

        const Volume<float> image = KnownMotion{smallFrame}.moving();
        Image<float> predicted(image.frame(0));
        paste(Image<float>(12, 12, 0), 10, 10, predicted.view());
        const Mask doubts = doubtMap(field, 0, image.frame(0), predicted);
        QCOMPARE(doubts(16, 16), motion::PoorlyMatched);
        QCOMPARE(doubts(50, 40), motion::Trusted);
        QCOMPARE(doubtMap(scaling(-0.5, 1), 0, image.frame(0), predicted)(50, 40), motion::Folded);
    }

    void labelsGoBothWays() {
        const Field field = scaling(0.75, 0.75);
        VERIFY_BETWEEN(dice(warpLabels(field, ring(0.75)), ring(), LvMyocardium), 0.93, 1);
        VERIFY_BETWEEN(dice(carryLabels(field, ring().frame(0), 0), ring(0.75), LvMyocardium), 0.93,
                       1);
        QVERIFY(carryLabels(scaling(1, 1), ring().frame(0), 0) == Mask(ring().frame(0)));
    }

    void blockMatchingIsAFairBaseline() {
        const KnownMotion known{smallFrame, 3};
        const Field field =
            estimated(known.fixed(), known.moving(), {.latticeMm = 10, .smoothness = 0.001}).field;
        const motion::Compensation result = compensate(field, known.fixed(), known.moving(), 0);
        VERIFY_BETWEEN(result.blockParameters, result.parameters, 1.15 * result.parameters);
        VERIFY_BETWEEN(result.field.psnrDb, result.still.psnrDb + 15, 100);
        VERIFY_BETWEEN(result.blocks.psnrDb, result.still.psnrDb + 5, result.field.psnrDb);
        QCOMPARE(result.difference(30, 20), known.fixed()(30, 20, 0) - result.predicted(30, 20));

        // It finds a pure shift exactly, to a quarter of a pixel.
        const Volume<float> moving = known.moving();
        Volume<float> shifted(smallFrame);
        known.forVoxels([&](int x, int y, int) {
            shifted(x, y, 0) = sampleLinear(moving.frame(0), x + 3.0F, y - 5.0F);
        });
        VERIFY_NEAR(compensate(field, shifted, moving, 0).blocks.mse, 0, 1e-6);
    }

    void latticeFilesKeepFieldsExactly() {
        std::vector<Field> fields{scaling(1, 1), scaling(0.8, 1.1)};
        fields[0].parts[0].clear();
        const std::string bytes = motion::encodeLattices(fields);
        QVERIFY(motion::decodeLattices(bytes) == fields);
        QCOMPARE(bytes.size(), 120 + 2 * 4 + 14 * 12 * 2 * 4 + 8U);
        for (std::size_t i = 12; i < bytes.size(); i += i < 140 ? 1 : 97) {
            std::string changed = bytes;
            changed[i] ^= 0x41;
            QVERIFY(!test::errorOf([&] { motion::decodeLattices(changed); }).isEmpty());
            VERIFY_ERROR(motion::decodeLattices(bytes.substr(0, i)), "cut short");
        }
        VERIFY_ERROR(motion::decodeLattices("MYOLATTC\x02" + bytes.substr(9)), "later Myofield");
        VERIFY_ERROR(motion::decodeLattices("P5"), "not a lattice");
    }

    void trackingKeepsToItsRequest() {
        const KnownMotion known{{64, 64, 3}, 2.5};
        const motion::Tracking tracking =
            tracked(swellingCine(known, 6), {3, {16, 12, 40, 44}, {1}});
        const motion::Shift wanted = known.at(40, 30, 1);
        const ImagePoint end = tracking.carry(ImagePoint{40, 30}, 1, 3, 0);
        VERIFY_BETWEEN(distanceMm(end, {40 + wanted.x, 30 + wanted.y}, {}), 0, 0.25);
        VERIFY_BETWEEN(distanceMm(tracking.carry(end, 1, 0, 3), {40, 30}, {}), 0, 0.01);
        QCOMPARE(tracking.fields[0].at({40, 30}, 0).x, 0);
        QCOMPARE(tracking.fields[0].at({0, 0}, 1).x, 0);
        QCOMPARE(tracking.fields[3].at({40, 30}, 1).x, 0);
    }

    void trackingWorksIn3dAndAsPublished() {
        const KnownMotion deep{{28, 26, 24}, 1.5, 0, true};
        VERIFY_BETWEEN(deep.errorOf(tracked(swellingCine(deep, 4), {2}, {}, {2, 2, 2}).fields[0]),
                       0, 0.2);
        const KnownMotion flat{{60, 60}, 2, 0};
        VERIFY_BETWEEN(
            flat.errorOf(tracked(swellingCine(flat, 4), {2},
                                 {.form = motion::Form::Published, .nodes = 9}, {1, 1, 8})
                             .fields[0]),
            0, 0.2);
    }

    void strainOfAKnownScaling() {
        const strain::Strain even =
            strain::measure(scalingCine(0.8, 0.8), blankCine(CardiacView::ShortAxis), ring());
        VERIFY_NEAR(even.circumferential.peak, -20, 0.05);
        VERIFY_NEAR(even.radial.percent[1], -20, 0.05);
        VERIFY_NEAR(even.cycleError.open, 0, 0.01);
        QCOMPARE(even.segments.size(), 16U);

        // Squeezed along x, the wall shortens where it runs along x, as in segment 7 at the top,
        // and thins where it runs along y, as in the septum.
        const strain::Strain squeezed =
            strain::measure(scalingCine(0.8, 1), blankCine(CardiacView::ShortAxis), ring());
        const auto meanStretch = [](double fromDegrees) {
            double sum = 0;
            for (int step = 0; step < 60; ++step) {
                const double angle = (fromDegrees + step + 0.5) * M_PI / 180;
                sum += std::hypot(0.8 * std::cos(angle), std::sin(angle));
            }
            return 100 * (sum / 60 - 1);
        };
        VERIFY_NEAR(squeezed.segments[6].circumferential.peak, meanStretch(-30), 0.4);
        VERIFY_NEAR(squeezed.segments[6].radial.percent[1], meanStretch(60), 0.4);
        VERIFY_NEAR(squeezed.segments[7].circumferential.peak, meanStretch(30), 0.4);
        VERIFY_NEAR(squeezed.segments[7].radial.percent[1], meanStretch(120), 0.4);
        QVERIFY(toJson(squeezed).at("segments")[2].at("radial_percent").is_null());
        VERIFY_ERROR(strain::measure(scalingCine(1, 1), blankCine(CardiacView::ShortAxis),
                                     LabelVolume(smallFrame)),
                     "no myocardium");
    }

    void longitudinalStrainLeavesTheValveOut() {
        const motion::Tracking shortening = scalingCine(0.8, 1);
        VERIFY_NEAR(strain::alongLine(shortening, {{10, 20}, {70, 20}}, 0).peak, -20, 0.01);

        // Half an ellipse, of semi-axes 80 and 20 mm, either way round; with the valve plane it
        // would shorten by 14%.
        for (const double side : {-1.0, 1.0}) {
            const auto depth = [&](double x, double y) {
                return side * x < -40 ? 9 : std::hypot((side * x + 40) / 80, y / 20);
            };
            const Stack view = blankCine(CardiacView::LongAxis);
            const strain::Strain inner =
                strain::measure(shortening, view,
                                drawn([&](double x, double y) { return depth(x, y) < 1 ? 1 : 0; }));
            VERIFY_NEAR(inner.longitudinal.peak, -17.3, 1);
            QVERIFY(inner.circumferential.percent.empty() && inner.segments.empty());
        }
        const LabelVolume walls =
            drawn([](double, double y) { return std::abs(std::abs(y) - 25) < 5 ? 2 : 0; });
        VERIFY_NEAR(
            strain::measure(shortening, blankCine(CardiacView::LongAxis), walls).longitudinal.peak,
            -20, 0.1);
    }
};

QTEST_GUILESS_MAIN(MotionTest)
#include "motion_test.moc"
