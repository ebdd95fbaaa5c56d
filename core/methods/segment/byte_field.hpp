#pragma once

#include <memory>

#include "core/base/volume.hpp"

namespace myofield {

/// A solver's values from 0 to 1 over [x, y, slice], with the contour at one half. Each is kept in
/// a byte, which places a contour to a hundredth of a pixel. The level set works in the same bytes
/// and hands them over as they are: filling a large volume of floats takes several times as long
/// as its whole run on a GPU.
class ByteField {
public:
    ByteField() = default;
    /// Zero throughout.
    explicit ByteField(Extent extent);
    /// Takes over `bytes`, in which 255 stands for 1.
    ByteField(Extent extent, std::shared_ptr<void> bytes)
        : extent_(extent), bytes_(std::move(bytes)) {}
    // A copy would share its bytes with the original.
    ByteField(const ByteField&) = delete;
    ByteField& operator=(const ByteField&) = delete;
    ByteField(ByteField&&) noexcept = default;
    ByteField& operator=(ByteField&&) noexcept = default;

    const Extent& extent() const { return extent_; }
    std::uint8_t* begin() { return static_cast<std::uint8_t*>(bytes_.get()); }
    const std::uint8_t* begin() const { return static_cast<const std::uint8_t*>(bytes_.get()); }
    const std::uint8_t* end() const { return begin() + extent_.size(); }

    float operator()(int x, int y, int slice) const {
        return static_cast<float>(begin()[extent_.index(x, y, slice)]) / one;
    }
    /// A copy of one slice.
    Image<float> frame(int slice) const;
    /// Writes `values`, clamped to 0 to 1, with their first pixel at `left`, `top`.
    void paste(const Image<float>& values, int slice, int left = 0, int top = 0);

    bool operator==(const ByteField& other) const;

private:
    static constexpr float one = 255;

    Extent extent_;
    std::shared_ptr<void> bytes_;
};

/// 1 inside the contour.
LabelVolume threshold(const ByteField& field);

}  // namespace myofield
