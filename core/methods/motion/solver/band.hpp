#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "core/base/host_device.hpp"

// Blurring, evaluating a field, J'f, J'J and refining a lattice are all separable: each is one
// banded matrix along each axis in turn.
namespace myofield::motion {

/// Four consecutive outputs, which read the inputs from `first` on.
struct BandGroup {
    int first = 0;
    int count = 0;
    int weights = 0;  ///< where its count x 4 weights start
};

/// A matrix whose groups lie in a BandPool.
struct Band {
    int inputs = 1;
    int outputs = 1;
    int firstGroup = -1;  ///< negative for an axis that is left as it is

    int longest = 0;  ///< the most inputs that a group reads

    MYOFIELD_HD int groups() const { return (outputs + 3) / 4; }
    bool skipped() const { return firstGroup < 0; }
};

/// The storage of many bands.
struct BandPool {
    std::vector<BandGroup> groups;
    std::vector<float> weights;

    /// `forEntries(emit)` calls emit(output, input, weight) for each entry, and is called twice.
    /// Entries at one place add up.
    template <class ForEntries>
    Band add(int inputs, int outputs, const ForEntries& forEntries) {
        const Band bare{inputs, outputs};
        std::vector<int> lowest(bare.groups(), inputs);
        std::vector<int> highest(bare.groups(), -1);
        forEntries([&](int output, int input, float /*weight*/) {
            lowest[output / 4] = std::min(lowest[output / 4], input);
            highest[output / 4] = std::max(highest[output / 4], input);
        });
        const Band band = allot(bare, lowest, highest);
        forEntries([&](int output, int input, float weight) {
            const BandGroup& group = groups[band.firstGroup + output / 4];
            weights[group.weights + 4 * (input - group.first) + output % 4] += weight;
        });
        return band;
    }

private:
    /// Groups of zeros, each for the inputs from its lowest to its highest.
    Band allot(Band band, const std::vector<int>& lowest, const std::vector<int>& highest);
};

/// A band for each axis, from the array at offset `from` to the one at `to`.
struct Separable {
    std::array<Band, 3> axes;
    std::size_t from = 0;
    std::size_t to = 0;

    std::size_t outputs() const {
        return static_cast<std::size_t>(axes[0].outputs) * axes[1].outputs * axes[2].outputs;
    }
    /// Room for what lies between its passes, which may start from x or from z.
    std::size_t betweenPasses(bool fromX) const;
};

/// Applies operators of one size on the CPU. `between` holds betweenPasses(false) values for each.
void applySeparables(const BandPool& pool, std::span<const Separable> ops, const float* in,
                     float* out, float* between, int threads = 1);

inline std::size_t Separable::betweenPasses(bool fromX) const {
    const Band& first = axes[fromX ? 0 : 2];
    const Band& last = axes[fromX ? 2 : 0];
    const std::size_t across = static_cast<std::size_t>(first.outputs) * last.inputs;
    return (first.skipped() ? 0 : across * axes[1].inputs) +
           (last.skipped() ? 0 : across * axes[1].outputs);
}

}  // namespace myofield::motion
