#pragma once

#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/filters/kernels.hpp"

namespace myofield::filters {

/// Each filter's passes are defined in a file of their own.
class CpuKernels final : public Kernels {
public:
    explicit CpuKernels(int threads) : threads_(threads) {}

    bool usesHostMemory() const override { return true; }
    std::shared_ptr<void> allocate(std::size_t bytes) override;
    void copy(Planes in, void* out, Direction direction) override;
    void finish() override {}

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
    static constexpr std::size_t runLength = 1 << 17;
    static constexpr int bandRows = 32;

    /// Rows from `top` up to `bottom` of one plane.
    struct Band {
        int index;
        int plane;
        int top;
        int bottom;
    };

    static int runCount(std::size_t size) {
        return static_cast<int>((size + runLength - 1) / runLength);
    }
    static int bandCount(Planes planes) { return piecesOf(planes.rows, bandRows) * planes.count; }

    /// Calls `work(first, count)` for runs that cover `size` items, in parallel.
    template <class Work>
    void forEachRun(std::size_t size, const Work& work) const {
        parallelFor(runCount(size), threads_, [&](int run) {
            work(run * runLength, static_cast<int>(std::min(runLength, size - run * runLength)));
        });
    }

    template <class Work>
    void forEachBand(Planes planes, const Work& work) const {
        const int perPlane = piecesOf(planes.rows, bandRows);
        parallelFor(bandCount(planes), threads_, [&](int index) {
            const int top = index % perPlane * bandRows;
            work(Band{index, index / perPlane, top, std::min(top + bandRows, planes.rows)});
        });
    }

    int threads_;
};

}  // namespace myofield::filters
