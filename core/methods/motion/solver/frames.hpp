#pragma once

#include <cfloat>
#include <span>
#include <vector>

#include "core/base/points.hpp"
#include "core/base/volume.hpp"
#include "core/methods/motion/options.hpp"
#include "core/methods/motion/solver/kernels.hpp"

namespace myofield::motion {

struct IntensityRange {
    float low = FLT_MAX;
    float high = -FLT_MAX;
};

/// Which intensities become 0 and 1.
enum class Scaling { Percentiles, WholeRange };

inline Scaling scalingFor(Form form) {
    return form == Form::Default ? Scaling::Percentiles : Scaling::WholeRange;
}

/// Slices or volumes of one size, cut to a region and brought to the kernels' intensity scale.
class Frames {
public:
    /// Each source has that extent, and must outlive this. Runs of `sharing` sources are compared
    /// with each other, and so share a scale. This or sendTo() throws an Error for a value that is
    /// not finite.
    Frames(std::vector<const float*> sources, int sharing, Extent extent, Region region,
           Scaling scaling, int threads);

    const Extent& extent() const { return extent_; }
    void sendTo(Kernels& kernels, int threads) const;
    /// The pair to solve for two frames. Any motion fits a uniform frame, so the fixed one is then
    /// matched with itself, which gives none.
    FramePair pair(int fixed, int moving) const {
        return {fixed, uniform_[fixed] != 0 || uniform_[moving] != 0 ? fixed : moving};
    }
    const std::vector<std::string>& warnings() const { return warnings_; }

private:
    void write(std::uint16_t* to, std::size_t first, std::size_t count) const;

    std::vector<const float*> sources_;
    int sharing_;
    Extent sourceExtent_;
    Region region_;
    Extent extent_;
    std::vector<IntensityRange> scales_;  ///< by run
    std::vector<std::uint8_t> uniform_;   ///< not bits, since threads write it
    std::vector<std::string> warnings_;
};

/// The number of axes to solve in. Throws an Error if the options or the spacing are unusable.
int checkedDimensions(const Options& options, Extent extent, Spacing spacing);

}  // namespace myofield::motion
