#include "core/methods/levelset/profile.hpp"

#include "core/base/vectorised.hpp"
#include "core/methods/levelset/probes.hpp"

namespace myofield::levelset {

void Profile::start(const Deviations& deviations, Voxel from, Voxel direction) {
    const Extent& extent = deviations.image.extent;
    const std::array places{from.x, from.y, from.z};
    const std::array lasts{extent.columns - 1, extent.rows - 1, extent.slices - 1};
    const std::array<std::ptrdiff_t, 3> strides{1, extent.columns,
                                                std::ptrdiff_t{extent.columns} * extent.rows};
    const std::array weights{deviations.smoothing.x, deviations.smoothing.y,
                             deviations.smoothing.z};
    const int axis = direction.x != 0 ? 0 : (direction.y != 0 ? 1 : 2);
    const int sign = direction.x + direction.y + direction.z;

    deviations_ = &deviations;
    from_ = from;
    direction_ = direction;
    origin_ = deviations.image.row(from.y, from.z) + from.x;
    stride_ = sign * strides[axis];
    lastStep_ = sign > 0 ? lasts[axis] - places[axis] : places[axis];
    firstStep_ = lastStep_ - lasts[axis];
    weight_ = weights[axis];
    for (int i = 0; i < 2; ++i) {
        const int side = (axis + 1 + i) % 3;
        sides_[i] = {places[side] > 0 ? -strides[side] : 0,
                     places[side] < lasts[side] ? strides[side] : 0, weights[side]};
    }
    values_.clear();
}

float Profile::sectionAt(int step) const {
    const float* centre = origin_ + stride_ * std::clamp(step, firstStep_, lastStep_);
    const auto line = [&](std::ptrdiff_t offset) {
        return blend(centre[offset + sides_[0].before], centre[offset],
                     centre[offset + sides_[0].after], sides_[0].weight);
    };
    return blend(line(sides_[1].before), line(0), line(sides_[1].after), sides_[1].weight);
}

void Profile::extend() {
    constexpr int together = 8;
    const auto first = static_cast<int>(values_.size());
    float values[together];
    vectorised([&] {
        float sections[together + 2];
        for (int i = 0; i < together + 2; ++i) sections[i] = sectionAt(first + i - 1);
        const Shading& shading = deviations_->shading;
        const auto valueAt = [&](int i) {
            const float smoothed = blend(sections[i], sections[i + 1], sections[i + 2], weight_);
            return smoothed / shading.gain(along(from_, direction_, first + i)) -
                   deviations_->level;
        };
        for (int i = 0; i < together; ++i) values[i] = valueAt(i);
    });
    values_.insert(values_.end(), values, values + together);
}

}  // namespace myofield::levelset
