#pragma once

#include <array>
#include <cstddef>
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

struct BandEntry {
    int output = 0;
    int input = 0;
    float weight = 0;
};

/// The storage of many bands, which goes to a device in two copies.
struct BandPool {
    std::vector<BandGroup> groups;
    std::vector<float> weights;

    /// Entries at one place add up.
    Band add(int inputs, int outputs, const std::vector<BandEntry>& entries);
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

/// Applies `op` on the CPU. `between` holds op.betweenPasses(false) values.
void applySeparable(const BandPool& pool, const Separable& op, const float* in, float* out,
                    float* between, int threads = 1);

inline std::size_t Separable::betweenPasses(bool fromX) const {
    const Band& first = axes[fromX ? 0 : 2];
    const Band& last = axes[fromX ? 2 : 0];
    const std::size_t across = static_cast<std::size_t>(first.outputs) * last.inputs;
    return (first.skipped() ? 0 : across * axes[1].inputs) +
           (last.skipped() ? 0 : across * axes[1].outputs);
}

}  // namespace myofield::motion
