#pragma once

#include <memory>

#include "core/base/geometry.hpp"
#include "core/base/volume.hpp"
#include "core/compute/host_memory.hpp"
#include "core/methods/filters/planes.hpp"

namespace myofield::filters {

/// What the filters take and give: one image or a cine, grey or colour, in host memory. The
/// channels lie one after another. Copies share their samples.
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
    Volume<float> toVolume(int channel = 0) const;

private:
    SampleType type_ = SampleType::Float32;
    Extent extent_;
    int channels_ = 0;
    std::shared_ptr<void> samples_;
};

/// The smallest type that holds every value exactly.
SampleType narrowestType(const Volume<float>& volume);

/// Where a raster lies in the patient, and in time.
struct Placement {
    Geometry geometry;
    double phaseStepMs = 0;  ///< 0 if unknown
};

inline void touchPages(Planes unset, int threads) {
    myofield::touchPages(unset.data, unset.bytes(), threads);
}

}  // namespace myofield::filters
