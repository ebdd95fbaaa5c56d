#pragma once

#include <vector>

#include "core/compute/gpu_device.hpp"
#include "core/methods/wall/tasks.hpp"

namespace myofield::wall {

/// Batches of searches. Every back end gives the same results, to the last bit.
class Kernels : public KernelSet {
public:
    static constexpr std::string_view name = "wall-search";
    static std::unique_ptr<Kernels> cpu(int threads);

    /// How many searches run at once; 0 on a card with too little shared memory.
    virtual int width() const = 0;
    /// Says that the tasks' images will mostly lie in `pixels`, which outlive the kernels.
    virtual void expectImages(std::span<const float> /*pixels*/, int /*hostThreads*/) {}

    virtual std::vector<Found> walls(std::span<const WallTask> tasks) = 0;
    virtual std::vector<std::optional<Ring>> crescents(std::span<const CrescentTask> tasks) = 0;
};

}  // namespace myofield::wall
