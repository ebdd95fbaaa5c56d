#include <numeric>

#include "core/base/contours.hpp"
#include "core/base/text.hpp"

#include "checks/conformance/shape_scene.hpp"
#include "core/methods/shape/hand_over.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::shape;
using conformance::Occluder;
using conformance::ShapeScene;

namespace {

const ModelSet& cavities() {
    return ModelSet::generated(Structure::LvCavity);
}

Mask discMask(ImagePoint centre, double radius, Spacing spacing = {}) {
    Mask mask(160, 120);
    paintStroke(std::vector{centre}, radius, spacing, 1, mask);
    return mask;
}

Mask crescentMask(double angle, double radiusMm, Spacing spacing) {
    std::vector<double> weights(12);
    weights[4] = 1;
    return threshold(ModelSet::generated(Structure::RvCavity)
                         .place(weights, {{80, 60}, radiusMm, radiusMm, angle}, 160, 120, spacing),
                     0);
}

double overlapOf(const Shape& a, const Shape& b) {
    return dice(threshold(distanceMap(a, 128, 2), 0), threshold(distanceMap(b, 128, 2), 0));
}

ShapeScene sceneOfMask(const Mask& shown, ImagePoint seed, float inside = 200, float outside = 50) {
    auto stack = std::make_shared<Stack>(
        Stack{Volume<float>({shown.columns(), shown.rows()}), Geometry::regular({}, 1)});
    for (std::size_t i = 0; i < shown.size(); ++i)
        stack->pixels[i] = shown[i] != 0 ? inside : outside;
    return {{stack, 0, {{.points = {seed}}}}, shown};
}

SegmentationResult solved(const ShapeScene& scene, const MethodOptions& options = {}) {
    return fitScene(scene, options, Backend::cpu());
}

}  // namespace

class ShapeTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void distanceMapIsExact() {
        const Shape square = shapeOfOutlines("square", {{{3, 3}, {9, 3}, {9, 9}, {3, 9}}});
        const double half = std::sqrt(3.0) / 2;
        const Image<float> map = distanceMap(square, 41, 2);
        VERIFY_NEAR(map(20, 20), half, 1e-5);
        VERIFY_NEAR(map(35, 22), half - 1.5, 1e-5);
        VERIFY_NEAR(map(0, 40), -std::sqrt(2) * (2 - half), 1e-5);
    }

    void generatedSetsAreToldApart() {
        QCOMPARE(cavities().build(), Build::Round);
        QCOMPARE(ModelSet::generated(Structure::Myocardium).build(), Build::Hollow);
        QCOMPARE(ModelSet::generated(Structure::RvCavity).build(), Build::Irregular);
        QCOMPARE(cavities().size(), 12);
    }

    void libraryAlignsPlaceSizeAngleAndSpacing() {
        Library library;
        library.add(shapeOfMask("first", crescentMask(0.3, 30, {}), {}));
        library.add(shapeOfMask("second", crescentMask(2.5, 24, {0.7, 1.2}), {0.7, 1.2}));
        VERIFY_BETWEEN(overlapOf(library.shapes()[0], library.shapes()[1]), 0.97, 1);
        library.remove(0);
        QCOMPARE(library.shapes().at(0).name, "second");
        VERIFY_ERROR(library.remove(1), "no shape 1");
    }

    void drawingsMayCrossOrNest() {
        const Contour outer{{0, 0}, {0, 10}, {10, 10}, {10, 0}};
        QCOMPARE(shapeOfDrawing("ring", {outer, {{3, 3}, {3, 7}, {7, 7}, {7, 3}}}, {}).holes(), 1);
        VERIFY_BETWEEN(shapeOfDrawing("bow", {{{0, 0}, {9, 9}, {9, 0}, {0, 9}}}, {}).reach(), 1, 2);
        VERIFY_ERROR(shapeOfDrawing("line", {{{0, 0}, {1, 0}, {2, 0}}}, {}), "'line' is empty");
        VERIFY_ERROR(shapeOfDrawing("none", {}, {}), "'none' is empty");
    }

    void libraryRefusesWhatDoesNotMatch() {
        Library library = generatedLibrary(Structure::LvCavity);
        VERIFY_ERROR(library.add(generatedLibrary(Structure::Myocardium).shapes()[0]),
                     "it has 1 hole and the others have 0");
        VERIFY_ERROR(library.add(shapeOfOutlines("bar", {{{0, 0}, {40, 0}, {40, 1}, {0, 1}}})),
                     "its Dice overlap");
        while (library.size() < Library::mostShapes) library.addAligned(library.shapes()[0]);
        VERIFY_ERROR(library.add(library.shapes()[0]), "at most 64");
        VERIFY_ERROR(ModelSet{Library()}, "empty");
        VERIFY_ERROR(cavities().place({1}, {}, 4, 4, {}), "do not match");
    }

    void libraryFileKeepsItsShapes() {
        const Library& rings = generatedLibrary(Structure::Myocardium);
        const Library read = decodeLibrary(encodeLibrary(rings));
        QCOMPARE(read.size(), rings.size());
        QCOMPARE(read.shapes()[7].name, "Ring 8");
        VERIFY_BETWEEN(overlapOf(read.shapes()[7], rings.shapes()[7]), 0.998, 1);
        const Library first =
            decodeLibrary("myofield-shapes 1\r\nshape a b\r\noutline 0 0 2 0 0 2\r\nend");
        QCOMPARE(first.shapes().at(0).name, "a b");
    }

    void damagedLibraryIsRefused() {
        VERIFY_ERROR(decodeLibrary(""), "is empty");
        VERIFY_ERROR(decodeLibrary("myofield-shapes 1\nend\n"), "is empty");
        VERIFY_ERROR(decodeLibrary("{}"), "not a shape library");
        VERIFY_ERROR(decodeLibrary("myofield-shapes 2\nend\n"), "has format 2");
        VERIFY_ERROR(decodeLibrary("myofield-shapes 1\nshape a\nend\n"), "'a' is empty");
        VERIFY_ERROR(decodeLibrary("myofield-shapes 1\noutline 0 0 1 0 0 1\nend\n"), "line 2");
        VERIFY_ERROR(decodeLibrary("myofield-shapes 1\nshape a\noutline 0 0 1 nan 0 1\nend\n"),
                     "bad number");
        const std::string whole = encodeLibrary(generatedLibrary(Structure::RvCavity));
        for (std::size_t length = 0; length + 1 < whole.size(); length += 97) {
            VERIFY_ERROR(decodeLibrary(whole.substr(0, length)), "library");
        }
    }

    void fitReportsThePoseInTheSlice() {
        const Spacing spacing{1.4, 0.9};
        const Problem problem = problemOfMask(discMask({70.5, 52}, 25, spacing), spacing);
        RunControl control;
        const Fit found = fit({problem}, cavities(), {}, Backend::cpu(), control).fits.at(0);
        VERIFY_BETWEEN(distanceMm(found.pose.centre, {70.5, 52}, spacing), 0, 0.4);
        VERIFY_NEAR(std::sqrt(found.pose.radiusXMm * found.pose.radiusYMm), 25, 0.4);
        VERIFY_NEAR(std::accumulate(found.weights.begin(), found.weights.end(), 0.0), 1, 1e-9);
        VERIFY_ERROR(problemOfMask(Mask(9, 9), {}), "the mask is empty");
    }

    /// The published energy falls towards 0 as the shape shrinks onto a point of the outline.
    void shrinkingGainsNothing() {
        Problem whole = problemOfMask(discMask({80, 60}, 40), {});
        whole.bounds = {.shift = 0, .size = 1, .stretch = 1};
        whole.start.radiusXMm = whole.start.radiusYMm = 39.5;
        Problem tiny = whole;
        tiny.start = {{120, 60}, 0.1, 0.1};
        const auto energies = [&](Form form) {
            RunControl control;
            const auto fits =
                fit({whole, tiny}, cavities(), {.form = form, .starts = 1, .maxSteps = 40},
                    Backend::cpu(), control)
                    .fits;
            // The published one is in starting radii.
            const double unit = form == Form::Published ? std::pow(0.1 / 39.5, 2) : 1;
            return std::pair(fits[0].energy, fits[1].energy * unit);
        };
        QVERIFY(energies(Form::Published).second < energies(Form::Published).first);
        QVERIFY(energies(Form::Default).second > energies(Form::Default).first + 0.2);

        whole.bounds = {.shift = 2, .size = 100};
        RunControl control;
        VERIFY_NEAR(fit({whole}, cavities(), {}, Backend::cpu(), control).fits[0].pose.radiusXMm,
                    40, 3);
    }

    void recoversNineteenOfTwenty() {
        int recovered[2] = {};
        for (int seed = 1; seed <= 20; ++seed) {
            const ShapeScene scene = conformance::shapeScene(
                cavities(), seed, {.occluder = static_cast<Occluder>(seed % 3)});
            for (const int optimizer : {0, 1}) {
                const Options options{.optimizer = static_cast<Optimizer>(optimizer),
                                      .randomSeed = seed};
                recovered[optimizer] += diceOf(solved(scene, {options}), scene) >= 0.95;
            }
        }
        VERIFY_BETWEEN(recovered[0], 19, 20);
        VERIFY_BETWEEN(recovered[1], 19, 20);
    }

    void threadsChangeNothing() {
        const ShapeScene scene = conformance::shapeScene(cavities(), 3, {.side = 96});
        for (const int starts : {1, 3}) {
            const MethodOptions options{{.optimizer = Optimizer::Genetic, .starts = starts}};
            QVERIFY(fitScene(scene, options, Backend::cpu(1)).frame.field ==
                    fitScene(scene, options, Backend::cpu(3)).frame.field);
        }
    }

    void eachSeedGetsItsOwnObject() {
        const Mask small = discMask({30, 60}, 18);
        Mask both = small;
        paintStroke(std::vector<ImagePoint>{{90, 60}}, 30, {}, 1, both);
        ShapeScene scene = sceneOfMask(both, {35, 55});
        VERIFY_BETWEEN(dice(threshold(solved(scene).frame.field), small), 0.97, 1);
        scene.request.marks[0].points = {{35, 55}, {25, 60}, {95, 70}};
        const SegmentationResult result = solved(scene);
        QCOMPARE(result.details.at("fits").size(), 2U);
        VERIFY_BETWEEN(diceOf(result, scene), 0.97, 1);
    }

    void findsDarkObjectsAndRingsFromEitherSide() {
        const ShapeScene dark = sceneOfMask(discMask({80, 60}, 30), {70, 50}, -800, 40);
        VERIFY_BETWEEN(diceOf(solved(dark), dark), 0.97, 1);
        Mask ring = discMask({80, 60}, 40);
        paintStroke(std::vector<ImagePoint>{{80, 60}}, 27, {}, 0, ring);
        for (const ImagePoint seed : {ImagePoint{113, 60}, ImagePoint{84, 55}}) {
            const ShapeScene scene = sceneOfMask(ring, seed);
            VERIFY_BETWEEN(diceOf(solved(scene, {{}, Structure::Myocardium}), scene), 0.95, 1);
        }
    }

    void bearsSaltAndPepper() {
        const Mask disc = discMask({80, 60}, 35);
        Mask speckled = disc;
        Random random(1);
        for (std::uint8_t& pixel : speckled) pixel ^= random.uniform() < 0.05F;
        VERIFY_BETWEEN(dice(threshold(solved(sceneOfMask(speckled, {75, 55})).frame.field), disc),
                       0.97, 1);
    }

    void strokesOverruleTheShape() {
        ShapeScene scene = sceneOfMask(discMask({80, 60}, 30), {70, 60});
        scene.request.marks.push_back({Mark::Kind::KeepOut, 0, 0, {{100, 60}}, 3});
        scene.request.marks.push_back({Mark::Kind::Grow, 0, 0, {{80, 27}}, 3});
        scene.request.probability = Volume<float>({160, 120}, 0.5F);
        scene.request.probability(80, 70, 0) = 0;
        const ByteField field = solved(scene).frame.field;
        QCOMPARE(field(80, 70, 0), 0);
        QCOMPARE(field(100, 60, 0), 0);
        QCOMPARE(field(80, 27, 0), 1);
    }

    void saysWhenItCannotFit() {
        VERIFY_ERROR(solved(sceneOfMask(Mask(40, 30), {9, 9})), "nothing to fit a shape to");
        VERIFY_ERROR(solved(sceneOfMask(Mask(1, 1), {0, 0})), "nothing to fit a shape to");
        const ShapeScene disc = sceneOfMask(discMask({80, 60}, 30), {80, 60});
        QCOMPARE(solved(disc, {{.maxSteps = 3}}).summary.outcome, Outcome::LimitReached);
        QVERIFY(solved(disc).summary.warnings.empty());
        Mask cross(160, 120);
        paintStroke(std::vector<ImagePoint>{{30, 60}, {130, 60}, {80, 60}, {80, 10}, {80, 110}}, 6,
                    {}, 1, cross);
        QVERIFY(join(solved(sceneOfMask(cross, {80, 60})).summary.warnings, "").find("poorly") !=
                std::string::npos);
    }

    void previewsTheBestAndCancels() {
        const ShapeScene scene = sceneOfMask(discMask({80, 60}, 30), {70, 60});
        RunControl control;
        double seen = 0;
        const SegmentationResult result =
            segmentationMethod(methodName)
                .solve(scene.request, methodParameters().defaults(), Backend::cpu(), control,
                       [&](const SegmentationFrame& frame) {
                           seen = dice(threshold(frame.field), scene.truth);
                           control.cancel();
                       });
        QCOMPARE(result.summary.outcome, Outcome::Cancelled);
        VERIFY_BETWEEN(seen, 0.8, 1);
        QCOMPARE(diceOf(result, scene), seen);
    }

    void handsTheShapeOver() {
        const ShapeScene scene = sceneOfMask(discMask({80, 60}, 30), {70, 60});
        const SegmentationRequest request = handedOver(scene.request, solved(scene).frame);
        VERIFY_BETWEEN(dice(request.start, scene.truth), 0.98, 1);
        VERIFY_BETWEEN(request.probability(80, 60, 0), 0.99, 1);
        VERIFY_BETWEEN(request.probability(110, 60, 0), 0.3, 0.7);
        VERIFY_BETWEEN(request.probability(125, 60, 0), 0, 0.01);
    }
};

QTEST_GUILESS_MAIN(ShapeTest)
#include "shape_test.moc"
