#pragma once

#include <cstdint>

#include "core/base/volume.hpp"

namespace myofield::levelset {

struct Voxel {
    int x = 0;
    int y = 0;
    int z = 0;
    bool operator==(const Voxel&) const = default;
};

/// One number for each of x, y and z.
struct PerAxis {
    float x = 0;
    float y = 0;
    float z = 0;
};

/// One phase of a stack, which something else owns.
template <class T>
struct VolumeView {
    const T* data = nullptr;
    Extent extent;

    MYOFIELD_HD bool contains(Voxel v) const {
        return v.x >= 0 && v.y >= 0 && v.z >= 0 && v.x < extent.columns && v.y < extent.rows &&
               v.z < extent.slices;
    }
    /// The nearest row inside the volume.
    MYOFIELD_HD const T* row(int y, int z) const {
        return data + extent.index(0, within(y, extent.rows), within(z, extent.slices));
    }
    /// The nearest voxel inside the volume.
    MYOFIELD_HD T operator()(int x, int y, int z) const {
        return row(y, z)[within(x, extent.columns)];
    }

private:
    static MYOFIELD_HD int within(int i, int count) {
        return i < 0 ? 0 : (i < count ? i : count - 1);
    }
};

}  // namespace myofield::levelset
