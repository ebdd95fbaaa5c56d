#pragma once

#include <array>

#include "core/base/volume.hpp"

// A file may hold its slices on any of its first three axes. In memory they are always third.
namespace myofield::io {

/// The file's axes that are x, y and the slice in memory.
inline std::array<int, 3> fileAxes(int sliceAxis) {
    return {sliceAxis == 0 ? 1 : 0, sliceAxis == 2 ? 1 : 2, sliceAxis};
}

/// For each of the file's axes, the one that it is in memory.
inline std::array<int, 3> memoryAxes(int sliceAxis) {
    return {sliceAxis == 0 ? 2 : 0, sliceAxis == 1 ? 2 : sliceAxis / 2, sliceAxis == 2 ? 2 : 1};
}

inline Extent permuted(const Extent& extent, std::array<int, 3> axes) {
    const std::array counts{extent.columns, extent.rows, extent.slices};
    return {counts[axes[0]], counts[axes[1]], counts[axes[2]], extent.phases};
}

inline Extent extentInMemory(const Extent& stored, int sliceAxis) {
    return permuted(stored, fileAxes(sliceAxis));
}

/// The volume whose axes are those of `volume`, in the order given.
template <class T>
Volume<T> permuted(const Volume<T>& volume, std::array<int, 3> axes) {
    const Extent& from = volume.extent();
    const std::array strides{std::size_t{1}, from.index(0, 1, 0), from.index(0, 0, 1)};
    Volume<T> result(permuted(from, axes));
    T* next = result.data();
    for (int phase = 0; phase < result.phases(); ++phase) {
        for (int slice = 0; slice < result.slices(); ++slice) {
            for (int y = 0; y < result.rows(); ++y) {
                const T* row =
                    &volume(0, 0, 0, phase) + slice * strides[axes[2]] + y * strides[axes[1]];
                for (int x = 0; x < result.columns(); ++x) *next++ = row[x * strides[axes[0]]];
            }
        }
    }
    return result;
}

}  // namespace myofield::io
