#pragma once

#include "core/methods/motion/solver/closed_chain.hpp"
#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/memory.cuh"

namespace myofield::motion {

/// closedChains() on the device, with the parts end to end. It spoils `steps`.
template <int Axes>
gpu::DeviceBuffer<float> chainOnDevice(const Plan& plan, float* steps, std::size_t loops,
                                       int phases) {
    const NodePath<Axes> path(plan);
    const std::size_t size = static_cast<std::size_t>(Axes) * path.total;
    gpu::DeviceBuffer<float> buffer(loops * (phases - 1) * size);
    float* fields = buffer.data();
    gpu::forEach(loops * path.total, "joining the motion's steps", [=] __device__(std::size_t i) {
        const std::size_t loop = i / path.total;
        const auto node = static_cast<int>(i % path.total);
        float* own = fields + loop * (phases - 1) * size + node;
        int start[Axes];
        path.placeOf(node, start);
        float shift[Axes] = {};
        for (int phase = 0; phase < phases; ++phase) {
            path.follow(steps + (loop * phases + phase) * size, start, shift);
            for (int axis = 0; axis < Axes && phase + 1 < phases; ++axis)
                own[phase * size + axis * path.total] = shift[axis];
        }
        for (int phase = 0; phase + 1 < phases; ++phase) {
            for (int axis = 0; axis < Axes; ++axis) {
                float& value = own[phase * size + axis * path.total];
                value = closedShift(value, shift[axis], phase, phases);
            }
        }
    });

    float* other = steps;
    for (int axis = 0, stride = 1; axis < Axes; stride *= path.nodes[axis++]) {
        const int nodes = path.nodes[axis];
        gpu::forEach(buffer.size(), "joining the motion's steps", [=] __device__(std::size_t i) {
            const auto place = static_cast<int>(i / stride % nodes);
            other[i] =
                place > 0 && place + 1 < nodes ? parameterThrough(fields + i, stride) : fields[i];
        });
        std::swap(fields, other);
    }
    if (fields != buffer.data()) {
        gpu::check(cudaMemcpyAsync(buffer.data(), fields, buffer.bytes(), cudaMemcpyDeviceToDevice),
                   "joining the motion's steps");
    }
    return buffer;
}

}  // namespace myofield::motion
