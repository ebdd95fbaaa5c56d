#include "core/methods/motion/compensation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/error.hpp"
#include "core/base/vectorised.hpp"
#include "core/methods/motion/warp.hpp"

namespace myofield::motion {
namespace {

constexpr int searchPixels = 16;

Fidelity fidelityOf(ImageView<const float> predicted, ImageView<const float> fixed) {
    double sum = 0;
    for (std::size_t i = 0; i < fixed.size(); ++i) {
        const double difference = static_cast<double>(fixed.data[i]) - predicted.data[i];
        sum += difference * difference;
    }
    const double mse = sum / static_cast<double>(fixed.size());
    const auto [low, high] = std::minmax_element(fixed.begin(), fixed.end());
    const double range = *high > *low ? static_cast<double>(*high) - *low : 1;
    return {mse, mse > 0 ? 10 * std::log10(range * range / mse)
                         : std::numeric_limits<double>::infinity()};
}

/// Finds the shift of each block that leaves the least squared difference.
class BlockMatcher {
public:
    BlockMatcher(ImageView<const float> fixed, ImageView<const float> moving)
        : fixed_(fixed),
          moving_(moving),
          padded_(crop(moving, {-searchPixels, -searchPixels, moving.columns + span - 1,
                                moving.rows + span - 1})) {}

    void predict(Region block, ImageView<float> predicted) const {
        ImagePoint best = wholeShift(block);
        double least = costOf(block, best);
        for (const double step : {0.5, 0.25}) {
            const ImagePoint centre = best;
            for (const double y : {-step, 0.0, step}) {
                for (const double x : {-step, 0.0, step}) {
                    const ImagePoint shift{centre.x + x, centre.y + y};
                    if (const double cost = costOf(block, shift); cost < least) {
                        least = cost;
                        best = shift;
                    }
                }
            }
        }
        forPixels(block, best, [&](int x, int y, float value) { predicted(x, y) = value; });
    }

private:
    static constexpr int span = 2 * searchPixels + 1;

    template <class Take>
    void forPixels(Region block, ImagePoint shift, Take take) const {
        for (int y = block.y; y < block.y + block.rows; ++y) {
            for (int x = block.x; x < block.x + block.columns; ++x) {
                take(x, y,
                     sampleLinear(moving_, static_cast<float>(x + shift.x),
                                  static_cast<float>(y + shift.y)));
            }
        }
    }

    double costOf(Region block, ImagePoint shift) const {
        double cost = 0;
        forPixels(block, shift, [&](int x, int y, double value) {
            cost += (value - fixed_(x, y)) * (value - fixed_(x, y));
        });
        return cost;
    }

    ImagePoint wholeShift(Region block) const {
        ImagePoint best;
        float least = std::numeric_limits<float>::infinity();
        vectorised([&] {
            for (int down = 0; down < span; ++down) {
                float costs[span] = {};
                for (int y = block.y; y < block.y + block.rows; ++y) {
                    for (int x = block.x; x < block.x + block.columns; ++x) {
                        const float* candidates = &padded_(x, y + down);
                        const float wanted = fixed_(x, y);
#pragma omp simd
                        for (int i = 0; i < span; ++i)
                            costs[i] += (candidates[i] - wanted) * (candidates[i] - wanted);
                    }
                }
                for (int i = 0; i < span; ++i) {
                    if (!(costs[i] < least)) continue;
                    least = costs[i];
                    best = {1.0 * (i - searchPixels), 1.0 * (down - searchPixels)};
                }
            }
        });
        return best;
    }

    ImageView<const float> fixed_;
    ImageView<const float> moving_;
    Image<float> padded_;
};

}  // namespace

Compensation compensate(const Field& field, const Volume<float>& fixed, const Volume<float>& moving,
                        int slice, int fixedPhase, int movingPhase) {
    if (fixed.extent().onePhase() != field.extent)
        fail("the fixed image and the field differ in size");
    const ImageView<const float> target = fixed.frame(slice, fixedPhase);
    Compensation result{.predicted = warpSlice(field, moving, slice, movingPhase),
                        .difference = Image<float>(target),
                        .blockPredicted = Image<float>(target.columns, target.rows)};
    const ImageView<const float> source = moving.frame(slice, movingPhase);
    for (std::size_t i = 0; i < target.size(); ++i) result.difference[i] -= result.predicted[i];

    const std::size_t sharing = field.lattice.dimensions == 3 ? field.extent.slices : 1;
    result.parameters = static_cast<int>((field.lattice.parameters() + sharing - 1) / sharing);
    const double blocks = result.parameters / 2.0;
    const int across =
        std::clamp(static_cast<int>(std::round(std::sqrt(blocks * target.columns / target.rows))),
                   1, target.columns);
    const int down = std::clamp(static_cast<int>(std::ceil(blocks / across)), 1, target.rows);
    result.blockParameters = 2 * across * down;
    const BlockMatcher matcher(target, source);
    for (int j = 0; j < down; ++j) {
        for (int i = 0; i < across; ++i) {
            const int x = i * target.columns / across;
            const int y = j * target.rows / down;
            matcher.predict(
                {x, y, (i + 1) * target.columns / across - x, (j + 1) * target.rows / down - y},
                result.blockPredicted);
        }
    }
    result.still = fidelityOf(source, target);
    result.field = fidelityOf(result.predicted, target);
    result.blocks = fidelityOf(result.blockPredicted, target);
    return result;
}

}  // namespace myofield::motion
