#include "core/base/raster.hpp"

#include "core/base/allocation.hpp"

namespace myofield {

Raster::Raster(SampleType type, Extent extent, int channels)
    : type_(type),
      extent_(extent),
      channels_(channels),
      samples_(allocateOnHost(extent.size() * channels * sampleBytes(type))) {}

Raster::Raster(const Volume<float>& volume, SampleType type) : Raster(type, volume.extent()) {
    withSample(type, [&]<class T>(T) {
        std::transform(volume.begin(), volume.end(), planes().samples<T>(),
                       [](float value) { return toSample<T>(value); });
    });
}

Raster Raster::converted(SampleType type, float offset, float scale) const {
    Raster result(type, extent_, channels_);
    withSample(type_, [&]<class From>(From) {
        withSample(type, [&]<class To>(To) {
            const From* from = planes().samples<From>();
            std::transform(from, from + planes().size(), result.planes().samples<To>(),
                           [=](From value) { return toSample<To>((value - offset) * scale); });
        });
    });
    return result;
}

Planes Raster::channelPlanes(int first, int count) const {
    const Planes all{samples_.get(), type_, extent_.columns, extent_.rows};
    return all.part(first * frames(), count * frames());
}

Volume<float> Raster::toVolume(int channel) const {
    Volume<float> volume(extent_);
    withSample(type_, [&]<class T>(T) {
        std::copy_n(channelPlanes(channel).samples<T>(), volume.size(), volume.data());
    });
    return volume;
}

SampleType narrowestType(const Volume<float>& volume) {
    std::uint16_t largest = 0;
    for (const float value : volume) {
        const auto whole = toSample<std::uint16_t>(value);
        if (static_cast<float>(whole) != value) return SampleType::Float32;
        largest = std::max(largest, whole);
    }
    return largest > 255 ? SampleType::UInt16 : SampleType::UInt8;
}

}  // namespace myofield
