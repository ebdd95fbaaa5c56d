#pragma once

#include "core/methods/filters/kernels.hpp"
#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/memory.cuh"
#include "gpu/runtime/reduce.cuh"

namespace myofield::filters {

/// Each filter's passes are defined in a file of their own.
class GpuKernels final : public Kernels {
public:
    void useHostThreads(int threads) override { hostThreads_ = threads; }
    bool usesHostMemory() const override { return false; }
    std::shared_ptr<void> allocate(std::size_t bytes) override;
    void copy(Planes in, void* out, Direction direction) override;
    void finish() override { gpu::synchronize(); }

    Levels measure(Planes in) override;
    void equalise(Planes in, Planes out, const Binning& binning) override;
    void equaliseTiles(Planes in, Planes out, const AdaptiveEqualisation& equalisation) override;
    void flatten(Planes in, Planes out, const Homomorphic& filter) override;
    float steepest(Planes in) override;
    void sobelMagnitude(Planes in, Planes out, float scale) override;
    void blur(Planes in, Planes out, std::span<const float> tapsX,
              std::span<const float> tapsY) override;
    void traceEdges(Planes in, Planes out, const Canny& canny) override;
    void forwardDct(Planes in, Planes coefficients, const Quantiser& quantiser) override;
    void inverseDct(Planes coefficients, Planes out, const Quantiser& quantiser) override;

private:
    int hostThreads_ = 1;
};

}  // namespace myofield::filters
