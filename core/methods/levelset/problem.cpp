#include "core/methods/levelset/problem.hpp"

#include <limits>

namespace myofield::levelset {

PerAxis inverseSpacing(const Problem& problem) {
    // Across thicker slices than this, a step would move phi by less than its resolution.
    constexpr double thickest = 10;
    constexpr double unused = std::numeric_limits<double>::max();
    const Extent& extent = problem.image.extent;
    const double x = extent.columns > 1 ? problem.spacing.x : unused;
    const double y = extent.rows > 1 ? problem.spacing.y : unused;
    const double z = extent.slices > 1 ? problem.spacing.z : unused;
    const auto inverse = [finest = std::min({x, y, z})](double step) {
        return step == unused ? 0.0F : static_cast<float>(std::max(finest / step, 1 / thickest));
    };
    return {inverse(x), inverse(y), inverse(z)};
}

void appendRuns(std::span<const std::uint8_t> mask, std::size_t offset,
                std::vector<VoxelRun>& runs) {
    constexpr std::uint32_t longest = 256;  // one GPU thread fills a run
    for (std::size_t i = 0; i < mask.size(); ++i) {
        if (mask[i] == 0) continue;
        if (i == 0 || mask[i - 1] == 0 || runs.back().count == longest) {
            runs.push_back({static_cast<std::uint32_t>(offset + i), 0});
        }
        ++runs.back().count;
    }
}

}  // namespace myofield::levelset
