#pragma once

#include <cuda_runtime.h>

namespace myofield::motion {

/// `index` should be known when compiling.
__device__ inline float laneOf(float4 values, int index) {
    return index == 0 ? values.x : (index == 1 ? values.y : (index == 2 ? values.z : values.w));
}

__device__ inline void addWeighted(float4& sums, float4 weight, float value) {
    sums = {sums.x + weight.x * value, sums.y + weight.y * value, sums.z + weight.z * value,
            sums.w + weight.w * value};
}

}  // namespace myofield::motion
