#include "checks/conformance/shape_scene.hpp"

#include "core/base/contours.hpp"
#include "core/base/statistics.hpp"

namespace myofield::conformance {
namespace {

constexpr double wholeTurn = 2 * std::numbers::pi;

Mask randomBlend(const shape::ModelSet& models, int side, shape::Random& random) {
    const auto between = [&](double low, double high) {
        return low + (high - low) * random.uniform();
    };
    std::vector<double> weights(models.size());
    double sum = 0;
    for (double& weight : weights) sum += weight = std::pow(random.uniform(), 4);
    for (double& weight : weights) weight /= sum;
    const double radius = side * between(0.14, 0.22);
    const shape::Pose pose{{side * between(0.42, 0.58), side * between(0.42, 0.58)},
                           radius * between(0.92, 1.08),
                           radius * between(0.92, 1.08),
                           between(0, wholeTurn)};
    return threshold(models.place(weights, pose, side, side, {}), 0);
}

template <class Visit>
void forEachInside(const Mask& mask, Visit visit) {
    for (int y = 0; y < mask.rows(); ++y) {
        for (int x = 0; x < mask.columns(); ++x) {
            if (mask(x, y) != 0) visit(x, y);
        }
    }
}

Mask withPartHidden(const Mask& whole, const SceneSettings& settings, double angle) {
    const ImagePoint centre = centroid(whole).value_or(ImagePoint());
    const auto height = [&](int x, int y) {
        const ImagePoint offset{x - centre.x, y - centre.y};
        const double along = offset.x * std::cos(angle) + offset.y * std::sin(angle);
        if (settings.occluder == Occluder::Bar) return std::abs(along);
        return settings.occluder == Occluder::Edge
                   ? along
                   : along / (std::hypot(offset.x, offset.y) + 1e-9);
    };
    std::vector<double> heights;
    forEachInside(whole, [&](int x, int y) { heights.push_back(height(x, y)); });
    const double edge = quantile(heights, settings.hiddenShare);
    Mask shown = whole;
    forEachInside(whole, [&](int x, int y) { shown(x, y) = height(x, y) >= edge; });
    return shown;
}

ImagePoint pointWithin(const Mask& mask, float draw) {
    const Image<float> depth = signedDistance(mask);
    std::vector<ImagePoint> deep;
    forEachInside(threshold(depth, *std::max_element(depth.begin(), depth.end()) / 2),
                  [&](int x, int y) {
                      deep.push_back({1.0 * x, 1.0 * y});
                  });
    return deep[static_cast<std::size_t>(draw * static_cast<double>(deep.size()))];
}

}  // namespace

ShapeScene shapeScene(const shape::ModelSet& models, int seed, const SceneSettings& settings) {
    const int side = settings.side;
    shape::Random random(seed);
    ShapeScene scene{.truth = randomBlend(models, side, random)};
    Mask shown = withPartHidden(scene.truth, settings, wholeTurn * random.uniform());
    scene.request.marks = {{.points = {pointWithin(shown, random.uniform())}}};
    for (int line = 0; line < 3; ++line) {
        Contour ends{{0, 1.0 * side * random.uniform()},
                     {1.0 * side, 1.0 * side * random.uniform()}};
        if (line == 1) ends = {{ends[0].y, ends[0].x}, {ends[1].y, ends[1].x}};
        paintStroke(ends, side / 400.0, {}, 1, shown);
    }
    auto stack = std::make_shared<Stack>();
    stack->pixels = Volume<float>({side, side});
    stack->geometry = Geometry::regular({}, 1);
    for (std::size_t i = 0; i < shown.size(); ++i) {
        stack->pixels[i] = static_cast<float>(shown[i]) + settings.noise * random.gaussian();
    }
    scene.request.stack = stack;
    return scene;
}

SegmentationResult fitScene(const ShapeScene& scene, const shape::MethodOptions& options,
                            const Backend& backend) {
    RunControl control;
    return segmentationMethod(shape::methodName)
        .solve(scene.request, shape::methodParameters().toSet(options), backend, control, {});
}

}  // namespace myofield::conformance
