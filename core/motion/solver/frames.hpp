#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/base/points.hpp"
#include "core/base/volume.hpp"
#include "core/motion/options.hpp"
#include "core/motion/solver/kernels.hpp"

namespace myofield::motion {

/// Slices or volumes of one size, cut to a region and brought to the kernels' intensity scale.
class Frames {
public:
    /// Each source has that extent. Runs of `sharing` sources are compared with each other, and so
    /// share a scale. Throws an Error for a value that is not finite.
    Frames(std::span<const float* const> sources, int sharing, Extent extent, Region region,
           Form form, int threads);

    const Extent& extent() const { return extent_; }
    std::span<const std::uint16_t> values() const { return {values_.get(), size_}; }
    /// The pair to solve for two frames. Any motion fits a uniform frame, so the fixed one is then
    /// matched with itself, which gives none.
    FramePair pair(int fixed, int moving) const {
        return {fixed, uniform_[fixed] || uniform_[moving] ? fixed : moving};
    }
    const std::vector<std::string>& warnings() const { return warnings_; }

private:
    Extent extent_;
    std::size_t size_;
    std::unique_ptr<std::uint16_t[]> values_;
    std::vector<bool> uniform_;
    std::vector<std::string> warnings_;
};

/// The number of axes to solve in. Throws an Error if the options or the spacing are unusable.
int checkedDimensions(const Options& options, Extent extent, Spacing spacing);

}  // namespace myofield::motion
