#include "core/methods/shape/scaled_target.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/vectorised.hpp"

namespace myofield::shape {
namespace {

template <class Test>
std::size_t countOf(const Image<float>& image, Test test) {
    std::size_t count = 0;
    vectorised([&] { count = std::count_if(image.begin(), image.end(), test); });
    return count;
}

void validateProblem(const Problem& problem) {
    const auto finite = [](auto value) { return std::isfinite(value); };
    if (std::min(problem.distance.columns(), problem.distance.rows()) < 2 ||
        countOf(problem.distance, finite) < problem.distance.size()) {
        fail("a shape's target must be at least 2 x 2 finite distances");
    }
    const Pose& start = problem.start;
    const Bounds& bounds = problem.bounds;
    const bool positive =
        start.radiusXMm > 0 && start.radiusYMm > 0 &&
        std::min({problem.pixel.x, problem.pixel.y, problem.spacing.x, problem.spacing.y}) > 0;
    if (!positive ||
        !finite(start.centre.x + start.centre.y + start.angle + startRadiusMm(problem))) {
        fail("a shape's starting pose must be finite, with positive radii");
    }
    if (!(bounds.shift >= 0 && bounds.turn >= 0 && bounds.size >= 1 && bounds.stretch >= 1) ||
        !finite(bounds.shift + bounds.size + bounds.stretch)) {
        fail("a shape's bounds must be finite and include its starting pose");
    }
}

/// A map much finer than the models' grid tells a search nothing more, and overflows the caches.
int coarsening(double pixelsInRadius, int pixels) {
    constexpr double enough = 32;
    return static_cast<int>(std::clamp(pixelsInRadius / enough, 1.0, pixels / 2.0));
}

Image<float> meansOfBoxes(const Image<float>& image, int across, int down, float scale) {
    Image<float> means(image.columns() / across, image.rows() / down);
    const float weight = scale / static_cast<float>(across * down);
    std::vector<float> sums(image.columns());
    for (int y = 0; y < means.rows(); ++y) {
        std::copy_n(&image(0, y * down), sums.size(), sums.begin());
        for (int row = 1; row < down; ++row) {
            std::transform(sums.begin(), sums.end(), &image(0, y * down + row), sums.begin(),
                           std::plus());
        }
        for (int column = 0; column < across; ++column) {
            for (int x = 0; x < means.columns(); ++x)
                means(x, y) += weight * sums[x * across + column];
        }
    }
    return means;
}

}  // namespace

double startRadiusMm(const Problem& problem) {
    return std::sqrt(problem.start.radiusXMm * problem.start.radiusYMm);
}

Target scaledTarget(const Problem& problem, double sampleStep, Image<float>& distance) {
    validateProblem(problem);
    const Pose& start = problem.start;
    const Bounds& bounds = problem.bounds;
    const auto single = [](double value) { return static_cast<float>(value); };
    const double radius = startRadiusMm(problem);
    const int across = coarsening(radius / problem.pixel.x, problem.distance.columns());
    const int down = coarsening(radius / problem.pixel.y, problem.distance.rows());
    distance = meansOfBoxes(problem.distance, across, down, single(1 / radius));
    const auto inBoxes = [&](double pixels, int box) { return single((pixels + 0.5) / box - 0.5); };
    const std::size_t inside = countOf(problem.distance, [](float d) { return d > 0; });
    const double areaMm2 =
        std::max(1.0, static_cast<double>(inside)) * problem.pixel.x * problem.pixel.y;
    // A search that may turn all the way must not meet a bound on the far side.
    const double turn = bounds.turn < std::numbers::pi ? bounds.turn : 4 * std::numbers::pi;
    return {.distance = distance,
            .centreX = inBoxes(
                (start.centre.x - problem.origin.x) * problem.spacing.x / problem.pixel.x, across),
            .centreY = inBoxes(
                (start.centre.y - problem.origin.y) * problem.spacing.y / problem.pixel.y, down),
            .pixelsX = single(radius / problem.pixel.x / across),
            .pixelsY = single(radius / problem.pixel.y / down),
            .angle = single(std::remainder(start.angle, 2 * std::numbers::pi)),
            .logStretch = single(std::log(start.radiusXMm / start.radiusYMm) / 2),
            .perSample = single(std::pow(sampleStep * radius, 2) / areaMm2),
            .limits = {single(std::log(bounds.size)), single(std::log(bounds.stretch) / 2),
                       single(turn), single(bounds.shift), single(bounds.shift)},
            .whole = problem.whole};
}

}  // namespace myofield::shape
