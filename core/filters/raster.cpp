#include "core/filters/raster.hpp"

#include <sys/mman.h>

#include "core/compute/parallel.hpp"

namespace myofield::filters {
namespace {

constexpr std::size_t hugePage = 2 << 20;

}  // namespace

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

std::shared_ptr<void> allocateOnHost(std::size_t bytes) {
    const bool large = bytes >= 2 * hugePage;
    const std::align_val_t alignment{large ? hugePage : 64};
    void* memory = ::operator new(bytes, alignment);
    // Faulting in small pages takes longer than most of the filters do.
    if (large) madvise(memory, bytes, MADV_HUGEPAGE);
    return {memory, [alignment](void* freed) { ::operator delete(freed, alignment); }};
}

void touchPages(Planes unset, int threads) {
    constexpr std::size_t page = 4096;
    const std::size_t bytes = unset.bytes();
    parallelFor(static_cast<int>(bytes / hugePage), threads, [&](int part) {
        for (std::size_t at = 0; at < hugePage; at += page)
            unset.samples<char>()[part * hugePage + at] = 0;
    });
}

}  // namespace myofield::filters
