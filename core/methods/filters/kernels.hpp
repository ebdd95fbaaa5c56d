#pragma once

#include <memory>
#include <span>

#include "core/compute/gpu_device.hpp"
#include "core/methods/filters/formulas/dct.hpp"
#include "core/methods/filters/formulas/edges.hpp"
#include "core/methods/filters/formulas/equalisation.hpp"
#include "core/methods/filters/formulas/homomorphic.hpp"

namespace myofield::filters {

/// The filters' passes over planes in a back end's own memory. A pass may return before it is done,
/// unless it returns a value. No pass writes to `in`.
class Kernels : public KernelSet {
public:
    static constexpr std::string_view name = "filters";
    static std::unique_ptr<Kernels> cpu(int threads);

    /// Optional: for a back end that copies through the host.
    virtual void useHostThreads(int) {}

    enum class Direction { FromHost, ToHost, Within };
    virtual bool usesHostMemory() const = 0;
    virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;
    virtual void copy(Planes in, void* out, Direction direction) = 0;
    virtual void finish() = 0;

    /// The mean is not finite if some sample is not.
    virtual Levels measure(Planes in) = 0;

    /// One histogram serves all the planes. Integer samples are their own bins.
    virtual void equalise(Planes in, Planes out, const Binning& binning) = 0;
    virtual void equaliseTiles(Planes in, Planes out, const AdaptiveEqualisation& equalisation) = 0;

    virtual void flatten(Planes in, Planes out, const Homomorphic& filter) = 0;

    /// The largest of Sobel's magnitudes.
    virtual float steepest(Planes in) = 0;
    virtual void sobelMagnitude(Planes in, Planes out, float scale) = 0;
    /// Separable, into floats; the border pixels extend outwards.
    virtual void blur(Planes in, Planes out, std::span<const float> tapsX,
                      std::span<const float> tapsY) = 0;
    /// From floats to 8 bits, 0 or 255.
    virtual void traceEdges(Planes in, Planes out, const Canny& canny) = 0;

    /// Blocks that overhang the image repeat its last column and row.
    virtual void forwardDct(Planes in, Planes coefficients, const Quantiser& quantiser) = 0;
    virtual void inverseDct(Planes coefficients, Planes out, const Quantiser& quantiser) = 0;
};

}  // namespace myofield::filters
