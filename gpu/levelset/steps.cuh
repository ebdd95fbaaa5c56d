#pragma once

#include "core/levelset/kernels.hpp"

namespace myofield::levelset {

/// The octets that hold active voxels, in no particular order, and a byte of bits for every octet.
struct DeviceList {
    unsigned* octets = nullptr;
    unsigned* bits = nullptr;  ///< four octets to a word, which is what atomicOr takes

    __host__ __device__ std::uint8_t& bitsOf(unsigned octet) const {
        return reinterpret_cast<std::uint8_t*>(bits)[octet];
    }
};

struct Tally {
    StepCount count;
    unsigned listed = 0;  ///< the octets in the list that the step leaves
};

/// A batch of steps. Each reads one phi and one list, and writes the other of each.
struct StepJob {
    Extent extent;
    StepRule rule;
    Variant variant = Variant::Sparse;
    const Drive* drive = nullptr;
    Phi* phi = nullptr;
    Phi* nextPhi = nullptr;
    DeviceList list;
    DeviceList nextList;
    unsigned listed = 0;
    Tally* tallies = nullptr;  ///< one for each step, zeroed
    int steps = 0;
};

__host__ __device__ inline unsigned octetCount(const Extent& extent) {
    return static_cast<unsigned>(octetsPerRow(extent)) * extent.rows * extent.slices;
}

/// The first voxel of an octet.
__device__ inline Voxel placeOf(const Extent& extent, unsigned octet) {
    const unsigned perRow = octetsPerRow(extent);
    const unsigned row = octet / perRow;
    const unsigned slice = row / extent.rows;
    return {static_cast<int>(octet - row * perRow) * octetSize,
            static_cast<int>(row - slice * extent.rows), static_cast<int>(slice)};
}

/// One launch for the whole batch. It stops after a step that changes nothing.
void launchSteps(const StepJob& job);

}  // namespace myofield::levelset
