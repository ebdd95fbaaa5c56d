#pragma once

#include <span>

#include "core/methods/motion/field.hpp"

namespace myofield::motion {

/// The motion around one point, in millimetres.
struct LocalMotion {
    Vector3 shift;
    Vector3 xAxis{1, 0, 0};  ///< what becomes of a step of one millimetre along x
    Vector3 yAxis{0, 1, 0};
};

/// Reads the motion around one point of a slice, in any number of fields on one lattice.
class Probe {
public:
    Probe(const Lattice& lattice, ImagePoint point, int slice);

    LocalMotion read(const Field& field) const {
        if (corner_ < 0 || field.parts[slice_].empty()) return byDifferences(field);
        const std::ptrdiff_t width = field.lattice.axes[0].nodes;
        const float* u = field.parts[slice_].data() + corner_;
        const float* v = u + width * field.lattice.axes[1].nodes;
        // Down each of the four columns of nodes, and then across them.
        const auto down = [width](const float* nodes, Four weights) {
            using LooseFour = float __attribute__((vector_size(16), aligned(4)));
            Four sums{};
            for (int row = 0; row < 4; ++row)
                sums += weights[row] * *reinterpret_cast<const LooseFour*>(nodes + row * width);
            return sums;
        };
        const auto across = [](Four sums, Four weights) {
            const Four each = sums * weights;
            const Four halves = each + __builtin_shufflevector(each, each, 2, 3, 0, 1);
            return halves[0] + halves[1];
        };
        const Four ofU = down(u, weights_[1]);
        const Four ofV = down(v, weights_[1]);
        return {{across(ofU, weights_[0]), across(ofV, weights_[0]), 0},
                {1 + across(ofU, slopes_[0]), across(ofV, slopes_[0]), 0},
                {across(down(u, slopes_[1]), weights_[0]),
                 1 + across(down(v, slopes_[1]), weights_[0]), 0}};
    }

private:
    using Four = float __attribute__((vector_size(16)));

    /// For any kind of lattice, and any place.
    LocalMotion byDifferences(const Field& field) const;

    ImagePoint point_;
    int slice_;
    /// The first of the point's 16 nodes, if the lattice is a spline in plane and has them all.
    int corner_ = -1;
    std::array<Four, 2> weights_{};  ///< along x and y
    std::array<Four, 2> slopes_{};   ///< their derivatives by the millimetre
};

}  // namespace myofield::motion
