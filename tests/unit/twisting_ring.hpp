#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include "core/base/stack.hpp"

namespace myofield::test {

/// An incompressible ring that contracts and turns, in front of a still background. It
/// shares no code with the product's phantom: its strain is known in closed form.
struct TwistingRing {
    double innerMm = 25;
    double outerMm = 33;
    double systolicInnerMm = 17;
    double twistDegrees = 12;  ///< of the last slice against the first, clockwise on the screen
    double texture = 0.15;     ///< as a share of the wall's signal
    double noise = 0.04;       ///< as a share of the blood's
    double areaGrowth = 0;     ///< by end-systole, as in a ventricle that also shortens
    double pixelMm = 1.5;
    int slices = 3;
    int phases = 20;
    unsigned seed = 1;

    static constexpr int side = 72;
    static constexpr double sliceMm = 15;
    static constexpr double beatMs = 900;

    double contraction(int phase) const {
        return (1 - std::cos(2 * std::numbers::pi * phase / phases)) / 2;
    }
    double growth(int phase) const { return 1 + areaGrowth * contraction(phase); }
    /// The circle of radius R at rest has r^2 = growth (R^2 - lost) in that phase.
    double lost(int phase) const {
        const double inner =
            std::lerp(innerMm * innerMm, systolicInnerMm * systolicInnerMm, contraction(phase));
        return innerMm * innerMm - inner / growth(phase);
    }
    /// Circumferential and radial: the means over the wall of r / R - 1 and dr / dR - 1.
    std::array<double, 2> strainPercent(int phase) const {
        const double c = lost(phase);
        const auto mean = [&](double sign) {
            const auto integral = [&](double rest) {
                const double root = std::sqrt(rest * rest - c);
                return std::sqrt(growth(phase)) * (rest * root + sign * c * std::log(rest + root));
            };
            return (integral(outerMm) - integral(innerMm)) /
                   (outerMm * outerMm - innerMm * innerMm);
        };
        return {100 * (mean(-1) - 1), 100 * (mean(1) - 1)};
    }

    /// The images, and the labels of every phase.
    std::pair<Stack, LabelVolume> draw() const {
        Stack stack{.pixels = Volume<float>({side, side, slices, phases}),
                    .geometry = Geometry::regular({pixelMm, pixelMm, sliceMm}, slices)};
        LabelVolume labels(stack.pixels.extent());
        std::mt19937 random(seed);
        std::normal_distribution<double> gaussian;
        std::array<std::array<double, 3>, 8> waves{};
        for (auto& wave : waves)
            wave = {0.45 * gaussian(random), 0.45 * gaussian(random), 9 * gaussian(random)};
        const auto grain = [&](double x, double y) {
            double sum = 0;
            for (const auto& [across, down, start] : waves)
                sum += std::sin(across * x + down * y + start);
            return sum / 2;
        };
        for (int frame = 0; frame < slices * phases; ++frame) {
            const int slice = frame % slices;
            const int phase = frame / slices;
            if (slice == 0) stack.phaseTimesMs.push_back(beatMs * phase / phases);
            const double share = slices > 1 ? slice / (slices - 1.0) - 0.3 : 1;
            const double turn = twistDegrees * std::numbers::pi / 180 * share * contraction(phase);
            const double inner = std::sqrt(growth(phase) * (innerMm * innerMm - lost(phase)));
            const double outer = std::sqrt(growth(phase) * (outerMm * outerMm - lost(phase)));
            for (int i = 0; i < side * side; ++i) {
                const int row = i / side;
                const double x = (i % side - 35.3) * pixelMm;
                const double y = (row - 36.6) * pixelMm;
                const double radius = std::hypot(x, y);
                const double rest = std::sqrt(radius * radius / growth(phase) + lost(phase));
                const double angle = std::atan2(y, x) - turn;
                const double muscle =
                    80 * (1 + texture * grain(rest * std::cos(angle), rest * std::sin(angle)));
                const auto beyond = [&](double border) {
                    return (1 + std::tanh((radius - border) / (0.6 * pixelMm))) / 2;
                };
                const double signal = std::lerp(std::lerp(300, muscle, beyond(inner)),
                                                150 + 20 * grain(y, x), beyond(outer));
                stack.pixels.frame(slice, phase).data[i] =
                    static_cast<float>(signal + 300 * noise * gaussian(random));
                labels.frame(slice, phase).data[i] =
                    radius < inner ? LvCavity : (radius < outer ? LvMyocardium : Background);
            }
        }
        return {std::move(stack), std::move(labels)};
    }
};

}  // namespace myofield::test
