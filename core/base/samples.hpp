#pragma once

#include <cstdint>

#include "core/base/image.hpp"

// Pixels whose type is known only at run time.
namespace myofield {

/// The values are stored in DCT files.
enum class SampleType : std::uint8_t { UInt8 = 0, UInt16 = 1, Float32 = 2 };

/// Calls `work` with a zero of the C++ type that `type` names.
template <class Work>
auto withSample(SampleType type, Work&& work) {
    if (type == SampleType::UInt8) return work(std::uint8_t{});
    if (type == SampleType::UInt16) return work(std::uint16_t{});
    return work(float{});
}

template <class T>
inline constexpr SampleType sampleTypeOf = std::is_floating_point_v<T>
                                               ? SampleType::Float32
                                               : (sizeof(T) == 1 ? SampleType::UInt8
                                                                 : SampleType::UInt16);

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

}  // namespace myofield
