#pragma once

#include <cstdint>

#include "core/base/image.hpp"

namespace myofield::filters {

/// The values are stored in DCT files.
enum class SampleType : std::uint8_t { UInt8 = 0, UInt16 = 1, Float32 = 2 };

/// Calls `work` with a zero of the C++ type that `type` names.
template <class Work>
auto withSample(SampleType type, Work&& work) {
    if (type == SampleType::UInt8) return work(std::uint8_t{});
    if (type == SampleType::UInt16) return work(std::uint16_t{});
    return work(float{});
}

inline std::size_t sampleBytes(SampleType type) {
    return withSample(type, [](auto sample) { return sizeof sample; });
}

/// The largest value of an integer type.
inline float whiteOf(SampleType type) {
    return type == SampleType::UInt8 ? 255.0F : 65535.0F;
}

/// Images of one size, one after another, in memory that something else owns: the host's or a
/// GPU's.
struct Planes {
    void* data = nullptr;
    SampleType type = SampleType::Float32;
    int columns = 0;
    int rows = 0;
    int count = 1;

    MYOFIELD_HD std::size_t planeSize() const { return static_cast<std::size_t>(columns) * rows; }
    MYOFIELD_HD std::size_t size() const { return planeSize() * count; }
    std::size_t bytes() const { return size() * sampleBytes(type); }

    template <class T>
    MYOFIELD_HD T* samples() const {
        return static_cast<T*>(data);
    }
    template <class T>
    MYOFIELD_HD ImageView<T> plane(int index) const {
        return {samples<T>() + planeSize() * index, columns, rows};
    }
    Planes part(int first, int planes) const {
        return {samples<char>() + planeSize() * first * sampleBytes(type), type, columns, rows,
                planes};
    }
};

MYOFIELD_HD float bounded(float value, float low, float high) {
    value = value > low ? value : low;
    return value < high ? value : high;
}

/// Integers are rounded, and saturate.
template <class T>
MYOFIELD_HD T toSample(float value) {
    if constexpr (std::is_floating_point_v<T>) {
        return value;
    } else {
        constexpr float white = sizeof(T) == 1 ? 255.0F : 65535.0F;
        return static_cast<T>(static_cast<int>(bounded(value + 0.5F, 0, white)));
    }
}

/// The index that `i` takes in a line mirrored about its end pixels: 2 1 | 0 1 2 3 | 2 1.
MYOFIELD_HD int mirrored(int i, int length) {
    if (i >= 0 && i < length) return i;
    if (length == 1) return 0;
    const int period = 2 * (length - 1);
    i = (i < 0 ? -i : i) % period;
    return i < length ? i : period - i;
}

MYOFIELD_HD constexpr int piecesOf(int length, int piece) {
    return (length + piece - 1) / piece;
}

struct Levels {
    float low = 0;
    float high = 0;
    double mean = 0;

    /// Never so small that dividing by it overflows.
    float span() const { return high - low > 1e-30F ? high - low : 1e-30F; }
};

/// The levels of `size` samples from those of their parts, which hold sums in place of means.
inline Levels combineLevels(std::span<const Levels> parts, std::size_t size) {
    Levels all{parts.front().low, parts.front().high, 0};
    for (const Levels& part : parts) {
        all.low = part.low < all.low ? part.low : all.low;
        all.high = part.high > all.high ? part.high : all.high;
        all.mean += part.mean;
    }
    all.mean /= static_cast<double>(size);
    return all;
}

}  // namespace myofield::filters
