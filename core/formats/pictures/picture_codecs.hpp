#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/formats/files/bytes.hpp"
#include "core/formats/pictures/picture.hpp"

namespace myofield::io {

Raster decodePng(std::string_view bytes);
std::string encodePng(const Raster& picture);
Raster decodeTiff(std::string_view bytes);
std::string encodeTiff(const Raster& picture);

/// Memory that stays untouched until a decoder fills it, so a false size in a header costs none.
using RawBytes = std::unique_ptr<char[]>;
inline RawBytes rawBytes(std::size_t size) {
    return std::make_unique_for_overwrite<char[]>(size);
}

/// One row of a page with its channels side by side, as files hold them.
template <class T>
void interleaveRow(const Raster& picture, int page, int y, std::vector<T>& row) {
    const auto channels = static_cast<std::size_t>(picture.channels());
    const int columns = picture.extent().columns;
    row.resize(columns * channels);
    for (int channel = 0; channel < picture.channels(); ++channel) {
        const T* from = picture.plane<T>(page, channel).row(y);
        for (int x = 0; x < columns; ++x) row[x * channels + channel] = from[x];
    }
}

/// Fills `plane` from every `stride`th sample of `from`.
template <class Stored, class T>
void extractPlane(const char* from, std::size_t stride, ImageView<T> plane) {
    for (std::size_t i = 0; i < plane.size(); ++i) {
        plane.data[i] = static_cast<T>(loadBytes<Stored>(from + i * stride * sizeof(Stored)));
    }
}

}  // namespace myofield::io
