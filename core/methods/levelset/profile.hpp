#pragma once

#include <vector>

#include "core/methods/levelset/drive.hpp"

namespace myofield::levelset {

/// The smoothed image without its shading, less the tissue's level.
struct Deviations {
    VolumeView<float> image;
    PerAxis smoothing;
    Shading shading;
    float level = 0;
};

/// The deviations along a ray. They are worked out several at a time, as far as they are asked for.
class Profile {
public:
    void start(const Deviations& deviations, Voxel from, Voxel direction);

    /// The last step that is inside the image. Beyond it the border extends outwards.
    int lastStep() const { return lastStep_; }
    float at(int step) {
        while (step >= std::ssize(values_)) extend();
        return values_[step];
    }

private:
    /// The offsets of a voxel's two neighbours on one axis, and their weight.
    struct Side {
        std::ptrdiff_t before = 0;
        std::ptrdiff_t after = 0;
        float weight = 0;
    };

    /// The image smoothed across the ray.
    float sectionAt(int step) const;
    void extend();

    const Deviations* deviations_ = nullptr;
    Voxel from_;
    Voxel direction_;
    const float* origin_ = nullptr;
    std::ptrdiff_t stride_ = 0;
    int firstStep_ = 0;
    int lastStep_ = 0;
    float weight_ = 0;
    std::array<Side, 2> sides_;
    std::vector<float> values_;
};

}  // namespace myofield::levelset
