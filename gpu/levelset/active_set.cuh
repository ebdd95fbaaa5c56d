#pragma once

#include "core/methods/levelset/kernels.hpp"

namespace myofield::levelset {

/// A bit for each voxel, in the order of memory, and a flag for each line of bits that holds any.
/// Waking a voxel twice sets the same bit, and no thread waits for an answer.
struct ActiveSet {
    static constexpr unsigned lineVoxels = 1024;
    static constexpr unsigned lineWords = lineVoxels / 32;

    unsigned* bits = nullptr;
    unsigned* flags = nullptr;  ///< null where reading all the bits takes no longer

    /// Wakes `first` + i for each bit i of `voxels`.
    __device__ void wake(unsigned first, unsigned voxels) const {
        const std::uint64_t shifted = std::uint64_t{voxels} << first % 32;
        wakeWord(first / 32, static_cast<unsigned>(shifted));
        wakeWord(first / 32 + 1, static_cast<unsigned>(shifted >> 32));
    }
    __device__ bool holds(unsigned voxel) const {
        return (bits[voxel / 32] >> voxel % 32 & 1) != 0;
    }

private:
    __device__ void wakeWord(unsigned word, unsigned voxels) const {
        if (voxels == 0) return;
        atomicOr(&bits[word], voxels);
        if (flags != nullptr) flags[word / lineWords] = 1;
    }
};

__host__ __device__ inline unsigned lineCount(const Extent& extent) {
    return static_cast<unsigned>((extent.size() + ActiveSet::lineVoxels - 1) /
                                 ActiveSet::lineVoxels);
}

__device__ inline Voxel voxelAt(const Extent& extent, unsigned index) {
    const unsigned row = index / extent.columns;
    const unsigned slice = row / extent.rows;
    return {static_cast<int>(index - row * extent.columns),
            static_cast<int>(row - slice * extent.rows), static_cast<int>(slice)};
}

}  // namespace myofield::levelset
