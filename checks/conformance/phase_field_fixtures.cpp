#include "checks/conformance/phase_field_fixtures.hpp"

#include <numbers>

#include "checks/conformance/conformance.hpp"
#include "core/base/contours.hpp"

namespace myofield::conformance {
namespace {

template <class Profile>
Image<float> radialImage(int columns, int rows, Profile profile) {
    Image<float> image(columns, rows);
    for (int y = 0; y < rows; ++y) {
        for (int x = 0; x < columns; ++x) {
            image(x, y) =
                static_cast<float>(profile(std::hypot(x - columns / 2.0, y - rows / 2.0)));
        }
    }
    return image;
}

}  // namespace

phasefield::Evolved evolveAlone(const phasefield::Problem& problem,
                                const phasefield::Evolution& evolution, const Backend& backend) {
    RunControl control;
    return evolve({problem}, evolution, backend, control);
}

phasefield::Problem cavityProblem(int columns, int rows, double radius) {
    return {radialImage(columns, rows, [](double r) { return r < 5 ? 1 : 0; }),
            {},
            radialImage(columns, rows, [&](double r) { return 0.7 * std::tanh(radius - r); })};
}

double contourRadius(const Image<float>& field) {
    double area = 0;
    for (const Contour& contour : traceContours(field)) area += signedArea(contour);
    return std::sqrt(area / std::numbers::pi);
}

void expectShrinkingCircle(phasefield::Form form, const Backend& backend) {
    constexpr int side = 56;
    constexpr double width = 1;
    constexpr double radius = 16;
    constexpr double time = 40;
    const auto restingProfile = [](double r) {
        return 1 / (1 + std::exp((r - radius) / (std::numbers::sqrt2 * width)));
    };
    const phasefield::Problem circle{
        radialImage(side, side, restingProfile), {}, Image<float>(side, side, 0)};
    const auto evolved =
        evolveAlone(circle, {.form = form, .width = width, .endTime = time}, backend);
    expect(evolved.summary.outcome == Outcome::Converged, "the run did not reach its end");
    expectNear(contourRadius(evolved.fields.front()), std::sqrt(radius * radius - 2 * time), 0.15,
               "the radius");
}

}  // namespace myofield::conformance
