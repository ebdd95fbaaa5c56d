#include "core/filters/raster.hpp"

namespace myofield::filters {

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

std::shared_ptr<void> allocateOnHost(std::size_t bytes) {
    constexpr std::align_val_t cacheLine{64};
    return {::operator new(bytes, cacheLine),
            [](void* memory) { ::operator delete(memory, cacheLine); }};
}

}  // namespace myofield::filters
