#include <png.h>

#include "core/base/error.hpp"
#include "core/formats/files/compression.hpp"
#include "core/formats/files/limits.hpp"
#include "core/formats/pictures/picture_codecs.hpp"

namespace myofield::io {
namespace {

[[noreturn]] void onPngError(png_structp, const char* message) {
    fail("invalid PNG: ", message);
}

void onPngWarning(png_structp, const char*) {}

void takePngBytes(png_structp png, png_bytep to, std::size_t count) {
    auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (count > rest.size()) fail("the file is truncated");
    std::memcpy(to, rest.data(), count);
    rest.remove_prefix(count);
}

void givePngBytes(png_structp png, png_bytep from, std::size_t count) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(from), count);
}

struct PngReader {
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, onPngError, onPngWarning);
    png_infop info = png_create_info_struct(png);
    ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }
};

struct PngWriter {
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, onPngError, onPngWarning);
    png_infop info = png_create_info_struct(png);
    ~PngWriter() { png_destroy_write_struct(&png, &info); }
};

template <class T>
Raster splitChannels(const char* pixels, Extent extent, int channels) {
    Raster picture(sampleTypeOf<T>, extent, channels);
    for (int channel = 0; channel < channels; ++channel) {
        extractPlane<T>(pixels + channel * sizeof(T), channels, picture.plane<T>(0, channel));
    }
    return picture;
}

/// Each row as PNG's "up" filter stores it: its bytes, the high ones first, minus those above them.
template <class T>
std::string filteredRows(const Raster& picture) {
    const std::size_t width = sizeof(T) * picture.channels() * picture.extent().columns;
    std::string rows((width + 1) * picture.extent().rows, PNG_FILTER_VALUE_UP);
    std::vector<T> row;
    std::vector<T> above(width / sizeof(T));
    for (int y = 0; y < picture.extent().rows; ++y, row.swap(above)) {
        interleaveRow(picture, 0, y, row);
        const char* own = reinterpret_cast<const char*>(row.data());
        const char* upper = reinterpret_cast<const char*>(above.data());
        char* to = &rows[(width + 1) * y + 1];
        for (std::size_t i = 0; i < width; ++i)
            to[i ^ (sizeof(T) - 1)] = static_cast<char>(own[i] - upper[i]);
    }
    return rows;
}

template <class T>
std::string encodePngPlanes(const Raster& picture) {
    constexpr std::array types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                               PNG_COLOR_TYPE_RGBA};
    std::string bytes;
    PngWriter writer;
    auto& [png, info] = writer;
    if (info == nullptr) throw std::bad_alloc();
    png_set_write_fn(png, &bytes, givePngBytes, [](png_structp) {});
    png_set_IHDR(png, info, picture.extent().columns, picture.extent().rows, 8 * sizeof(T),
                 types.at(picture.channels() - 1), PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    // libpng's own packing, by zlib, would take longer than all the drawing of a cohort's sheet.
    constexpr std::size_t chunkBytes = 1 << 24;
    const std::string packed = deflated(filteredRows<T>(picture));
    for (std::size_t at = 0; at < packed.size(); at += chunkBytes) {
        png_write_chunk(png, reinterpret_cast<png_const_bytep>("IDAT"),
                        reinterpret_cast<png_const_bytep>(&packed[at]),
                        std::min(chunkBytes, packed.size() - at));
    }
    png_write_chunk(png, reinterpret_cast<png_const_bytep>("IEND"), nullptr, 0);
    return bytes;
}

}  // namespace

Raster decodePng(std::string_view bytes) {
    const std::size_t fileBytes = bytes.size();
    PngReader reader;
    auto& [png, info] = reader;
    if (info == nullptr) throw std::bad_alloc();
    png_set_read_fn(png, &bytes, takePngBytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // Text and profiles are of no use here, and each may expand to megabytes.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png, info);
    const Extent extent =
        checkedExtent(png_get_image_width(png, info), png_get_image_height(png, info));
    if (png_get_rowbytes(png, info) * extent.rows / maxDeflateRatio > bytes.size()) {
        fail("the file is truncated: it is too short for an image of ", toText(extent));
    }
    png_set_expand(png);
    png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const int channels = png_get_channels(png, info);
    checkExpansion(checkedExtent(extent.columns, extent.rows, 1, channels), fileBytes);

    const std::size_t rowSize = png_get_rowbytes(png, info);
    const RawBytes pixels = rawBytes(rowSize * extent.rows);
    for (int pass = 0; pass < passes; ++pass) {
        for (int y = 0; y < extent.rows; ++y) {
            png_read_row(png, reinterpret_cast<png_bytep>(&pixels[y * rowSize]), nullptr);
        }
    }
    png_read_end(png, nullptr);
    return png_get_bit_depth(png, info) == 16
               ? splitChannels<std::uint16_t>(pixels.get(), extent, channels)
               : splitChannels<std::uint8_t>(pixels.get(), extent, channels);
}

std::string encodePng(const Raster& picture) {
    if (picture.frames() > 1) fail("PNG holds one page, not ", picture.frames(), ": use TIFF");
    if (picture.type() == SampleType::UInt8) return encodePngPlanes<std::uint8_t>(picture);
    if (picture.type() == SampleType::UInt16) return encodePngPlanes<std::uint16_t>(picture);
    fail("PNG holds no floating-point samples: use TIFF");
}

}  // namespace myofield::io
