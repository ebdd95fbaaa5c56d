#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "core/base/host_device.hpp"

namespace myofield {

/// Rows of pixels that something else owns, without padding.
template <class T>
struct ImageView {
    T* data = nullptr;
    int columns = 0;
    int rows = 0;

    MYOFIELD_HD std::size_t size() const { return static_cast<std::size_t>(columns) * rows; }
    MYOFIELD_HD T* row(int y) const { return data + static_cast<std::size_t>(y) * columns; }
    MYOFIELD_HD T& operator()(int x, int y) const { return row(y)[x]; }
    MYOFIELD_HD bool contains(int x, int y) const {
        return x >= 0 && y >= 0 && x < columns && y < rows;
    }
    /// The nearest pixel inside the image.
    MYOFIELD_HD T& clamped(int x, int y) const {
        return (*this)(x < 0 ? 0 : (x < columns ? x : columns - 1),
                       y < 0 ? 0 : (y < rows ? y : rows - 1));
    }
    T* begin() const { return data; }
    T* end() const { return data + size(); }
    std::span<T> values() const { return {data, size()}; }
    MYOFIELD_HD operator ImageView<const T>() const { return {data, columns, rows}; }
};

/// Bilinear interpolation; the border pixels extend outwards.
MYOFIELD_HD float sampleLinear(ImageView<const float> image, float x, float y) {
    const auto right = static_cast<float>(image.columns - 1);
    const auto bottom = static_cast<float>(image.rows - 1);
    x = x > 0 ? (x < right ? x : right) : 0;
    y = y > 0 ? (y < bottom ? y : bottom) : 0;
    const int x0 = static_cast<int>(x);
    const int y0 = static_cast<int>(y);
    const int x1 = x < right ? x0 + 1 : x0;
    const int y1 = y < bottom ? y0 + 1 : y0;
    const float fx = x - static_cast<float>(x0);
    const float upper = image(x0, y0) + fx * (image(x1, y0) - image(x0, y0));
    const float lower = image(x0, y1) + fx * (image(x1, y1) - image(x0, y1));
    return upper + (y - static_cast<float>(y0)) * (lower - upper);
}

template <class T>
class Image {
public:
    Image() = default;
    Image(int columns, int rows, T fill = T())
        : columns_(columns), rows_(rows), values_(static_cast<std::size_t>(columns) * rows, fill) {}
    explicit Image(ImageView<const T> view)
        : columns_(view.columns), rows_(view.rows), values_(view.begin(), view.end()) {}

    int columns() const { return columns_; }
    int rows() const { return rows_; }
    std::size_t size() const { return values_.size(); }
    bool empty() const { return values_.empty(); }

    T& operator()(int x, int y) { return view()(x, y); }
    const T& operator()(int x, int y) const { return view()(x, y); }
    T& operator[](std::size_t index) { return values_[index]; }
    const T& operator[](std::size_t index) const { return values_[index]; }

    T* data() { return values_.data(); }
    const T* data() const { return values_.data(); }
    T* begin() { return data(); }
    T* end() { return data() + size(); }
    const T* begin() const { return data(); }
    const T* end() const { return data() + size(); }

    ImageView<T> view() { return {data(), columns_, rows_}; }
    ImageView<const T> view() const { return {data(), columns_, rows_}; }
    operator ImageView<T>() { return view(); }
    operator ImageView<const T>() const { return view(); }

    bool operator==(const Image&) const = default;

private:
    int columns_ = 0;
    int rows_ = 0;
    std::vector<T> values_;
};

/// Zero outside, anything else inside.
using Mask = Image<std::uint8_t>;
using MaskView = ImageView<const std::uint8_t>;

/// A rectangle of pixels.
struct Region {
    int x = 0;
    int y = 0;
    int columns = 0;
    int rows = 0;

    bool empty() const { return columns <= 0 || rows <= 0; }
    bool operator==(const Region&) const = default;
};

/// A copy of `region`; where it overhangs the image, the border pixels extend outwards.
template <class T>
Image<std::remove_const_t<T>> crop(ImageView<T> image, Region region) {
    Image<std::remove_const_t<T>> part(region.columns, region.rows);
    if (part.empty()) return part;
    const int first = std::clamp(-region.x, 0, region.columns);
    const int end = std::clamp(image.columns - region.x, first, region.columns);
    for (int y = 0; y < region.rows; ++y) {
        const T* from = &image.clamped(0, region.y + y);
        auto* to = &part(0, y);
        std::fill(to, to + first, from[0]);
        if (end > first) std::copy_n(from + (region.x + first), end - first, to + first);
        std::fill(to + end, to + region.columns, from[image.columns - 1]);
    }
    return part;
}

/// Writes `part` into `image` with its first pixel at (left, top), dropping what overhangs.
template <class T>
void paste(const Image<T>& part, int left, int top, ImageView<T> image) {
    const int first = std::max(-left, 0);
    const int count = std::min(part.columns(), image.columns - left) - first;
    if (count <= 0) return;
    for (int y = std::max(-top, 0); y < std::min(part.rows(), image.rows - top); ++y)
        std::copy_n(&part(first, y), count, &image(left + first, top + y));
}

}  // namespace myofield
