#pragma once

#include <memory>

#include "core/base/samples.hpp"
#include "core/base/volume.hpp"

namespace myofield {

/// One image or a cine, grey or colour, with samples of any SampleType: what a PNG or TIFF file
/// holds, and what the filters take and give. The channels lie one after another in host memory.
/// Copies share their samples.
class Raster {
public:
    Raster() = default;
    /// The samples are left unset. Channels: 1 grey, 2 grey and alpha, 3 RGB, 4 RGB and alpha.
    Raster(SampleType type, Extent extent, int channels = 1);
    /// A copy; integer types are rounded, and saturate.
    explicit Raster(const Volume<float>& volume, SampleType type = SampleType::Float32);
    /// With each sample taken to `(sample - offset) * scale` in that type.
    Raster converted(SampleType type, float offset = 0, float scale = 1) const;

    SampleType type() const { return type_; }
    const Extent& extent() const { return extent_; }
    int channels() const { return channels_; }
    int colours() const { return channels_ >= 3 ? 3 : 1; }
    bool hasAlpha() const { return channels_ > colours(); }
    int frames() const { return extent_.slices * extent_.phases; }

    Planes planes() const { return channelPlanes(0, channels_); }
    Planes channelPlanes(int first, int count = 1) const;
    /// One channel of one frame. `T` must be the type of the samples.
    template <class T>
    ImageView<T> plane(int frame, int channel) const {
        return channelPlanes(channel).plane<T>(frame);
    }
    Volume<float> toVolume(int channel = 0) const;

private:
    SampleType type_ = SampleType::Float32;
    Extent extent_;
    int channels_ = 0;
    std::shared_ptr<void> samples_;
};

/// The smallest type that holds every value exactly.
SampleType narrowestType(const Volume<float>& volume);

}  // namespace myofield
