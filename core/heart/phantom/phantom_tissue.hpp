#pragma once

#include <cstdint>

#include "core/heart/phantom/phantom_heart.hpp"

namespace myofield::study {

inline constexpr double bloodSignal = 420;

/// 64 well-mixed bits for each key.
inline std::uint64_t scrambled(std::uint64_t key) {
    key = (key + 1) * 0x9e3779b97f4a7c15;
    key = (key ^ key >> 32) * 0xd6e8feb86659fd93;
    key = (key ^ key >> 32) * 0xd6e8feb86659fd93;
    return key ^ key >> 32;
}

/// The signal at end-diastole, before noise and shading, `x` and `y` millimetres from the LV's axis
/// as seen from the apex. Edges are blurred over `edgeMm`.
double tissueSignal(const PhantomSlice& slice, double x, double y, double edgeMm);

/// At the same place.
float coilGain(float x, float y, double shading);
/// Multiplies by `gain`, and adds Rician noise as in a magnitude image. The result is whole
/// numbers.
void shadeAndAddNoise(ImageView<float> frame, const Image<float>& gain, float sigma,
                      std::uint64_t key);

}  // namespace myofield::study
