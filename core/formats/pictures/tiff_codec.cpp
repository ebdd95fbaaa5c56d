#include <tiffio.h>

#include <utility>

#include "core/base/error.hpp"
#include "core/formats/files/limits.hpp"
#include "core/formats/pictures/picture_codecs.hpp"
#include "core/formats/pictures/tiff_file.hpp"

namespace myofield::io {
namespace {

template <class T>
T tag(TIFF* file, ttag_t name, T missing = 0) {
    TIFFGetField(file, name, &missing);
    return missing;
}

struct PageFormat {
    std::uint32_t columns;
    std::uint32_t rows;
    int samples;
    int bits;
    int numbers;
    int photometric;
    bool planar;

    explicit PageFormat(TIFF* file)
        : columns(tag<std::uint32_t>(file, TIFFTAG_IMAGEWIDTH)),
          rows(tag<std::uint32_t>(file, TIFFTAG_IMAGELENGTH)),
          samples(tag<std::uint16_t>(file, TIFFTAG_SAMPLESPERPIXEL, 1)),
          bits(tag<std::uint16_t>(file, TIFFTAG_BITSPERSAMPLE, 1)),
          numbers(tag<std::uint16_t>(file, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT)),
          photometric(tag<std::uint16_t>(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)),
          planar(tag<std::uint16_t>(file, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {}

    bool grey() const { return photometric <= PHOTOMETRIC_MINISBLACK; }
    /// Whether the stored samples are the picture's. libtiff turns the rest into 8-bit RGBA.
    bool direct() const { return bits >= 8 && (grey() || photometric == PHOTOMETRIC_RGB); }
    int channels() const { return direct() ? samples : (grey() ? 1 : 3); }
    std::size_t area() const { return std::size_t{columns} * rows; }
    bool operator==(const PageFormat&) const = default;
};

/// A strip is a tile as wide as the page.
RawBytes readStoredSamples(const TiffFile& file, const PageFormat& format) {
    const bool tiled = TIFFIsTiled(file) != 0;
    const std::size_t wide = tiled ? tag<std::uint32_t>(file, TIFFTAG_TILEWIDTH) : format.columns;
    const std::size_t high =
        tiled ? tag<std::uint32_t>(file, TIFFTAG_TILELENGTH)
              : std::min(format.rows, tag(file, TIFFTAG_ROWSPERSTRIP, format.rows));
    const int planes = format.planar ? format.samples : 1;
    const std::size_t pixelSize = std::size_t{1} * format.bits / 8 * format.samples / planes;
    RawBytes page = rawBytes(format.area() * pixelSize * planes);
    const RawBytes block = rawBytes(wide * high * pixelSize);
    std::uint32_t index = 0;
    for (int plane = 0; plane < planes; ++plane) {
        for (std::size_t top = 0; top < format.rows; top += high) {
            for (std::size_t left = 0; left < format.columns; left += wide) {
                const std::size_t rows = std::min(high, format.rows - top);
                const auto size = static_cast<tmsize_t>(wide * rows * pixelSize);
                const auto decode = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
                file.check(decode(file, index++, block.get(), size) == size);
                for (std::size_t y = 0; y < rows; ++y) {
                    const auto to = plane * format.area() + (top + y) * format.columns + left;
                    std::memcpy(&page[to * pixelSize], &block[y * wide * pixelSize],
                                std::min(wide, format.columns - left) * pixelSize);
                }
            }
        }
    }
    return page;
}

RawBytes readAsRgba(const TiffFile& file, const PageFormat& format) {
    RawBytes page = rawBytes(format.area() * 4);
    file.check(TIFFReadRGBAImageOriented(file, format.columns, format.rows,
                                         reinterpret_cast<std::uint32_t*>(page.get()),
                                         ORIENTATION_TOPLEFT, 1) != 0);
    return page;
}

template <class Stored, class T = float>
Raster joinPages(const std::vector<RawBytes>& pages, const PageFormat& format) {
    const bool planar = format.direct() && format.planar;
    const int stride = planar ? 1 : (format.direct() ? format.samples : 4);
    Raster picture(sampleTypeOf<T>, checkedExtent(format.columns, format.rows, std::ssize(pages)),
                   format.channels());
    for (int page = 0; page < picture.frames(); ++page) {
        for (int channel = 0; channel < picture.channels(); ++channel) {
            const std::size_t first = channel * (planar ? format.area() : 1) * sizeof(Stored);
            extractPlane<Stored>(&pages[page][first], stride, picture.plane<T>(page, channel));
        }
        if (!format.direct() || format.photometric != PHOTOMETRIC_MINISWHITE) continue;
        // An unsigned type wraps round to its largest value.
        for (T& value : picture.plane<T>(page, 0)) {
            value = static_cast<T>(std::is_unsigned_v<T> ? -1 - value : -value);
        }
    }
    return picture;
}

using Joiner = Raster (*)(const std::vector<RawBytes>&, const PageFormat&);

Joiner joinerFor(const PageFormat& format) {
    const auto is = [&](int numbers, int bits) {
        return format.numbers == numbers && format.bits == bits;
    };
    if (format.channels() > 4) fail("it has ", format.samples, " channels: the limit is 4");
    if (!format.direct() || is(SAMPLEFORMAT_UINT, 8)) return joinPages<std::uint8_t, std::uint8_t>;
    if (is(SAMPLEFORMAT_UINT, 16)) return joinPages<std::uint16_t, std::uint16_t>;
    if (is(SAMPLEFORMAT_UINT, 32)) return joinPages<std::uint32_t>;
    if (is(SAMPLEFORMAT_INT, 8)) return joinPages<std::int8_t>;
    if (is(SAMPLEFORMAT_INT, 16)) return joinPages<std::int16_t>;
    if (is(SAMPLEFORMAT_INT, 32)) return joinPages<std::int32_t>;
    if (is(SAMPLEFORMAT_IEEEFP, 32)) return joinPages<float>;
    if (is(SAMPLEFORMAT_IEEEFP, 64)) return joinPages<double>;
    fail("TIFF samples of ", format.bits, " bits in format ", format.numbers, " are not supported");
}

/// libtiff takes a file that is cut within a page's link to the next for one that ends there.
bool directoryIsWhole(TIFF* file, std::string_view bytes) {
    const std::uint64_t start = TIFFCurrentDirOffset(file);
    if (start > bytes.size() - 8) return false;
    const bool swapped = TIFFIsByteSwapped(file) != 0;
    const std::uint64_t size = TIFFIsBigTIFF(file) != 0
                                   ? 16 + 20 * loadBytes<std::uint64_t>(&bytes[start], swapped)
                                   : 6 + 12 * loadBytes<std::uint16_t>(&bytes[start], swapped);
    return size <= bytes.size() - start;
}

/// Calls `visit` on each page, from the first, but for thumbnails.
template <class Visit>
void forEachPage(const TiffFile& file, std::string_view bytes, Visit visit) {
    file.check(TIFFSetDirectory(file, 0) != 0);
    bool first = true;
    do {
        file.check(directoryIsWhole(file, bytes));
        const bool thumbnail = (tag<std::uint32_t>(file, TIFFTAG_SUBFILETYPE) &
                                (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
        if (std::exchange(first, false) || !thumbnail) visit();
    } while (TIFFReadDirectory(file) != 0);
    file.check(TIFFLastDirectory(file) != 0);
}

/// A tile is decoded whole, however far it overhangs the page.
void checkTile(TIFF* file, const PageFormat& format) {
    constexpr std::size_t usualArea = std::size_t{4096} * 4096;
    if (TIFFIsTiled(file) == 0) return;
    const Extent tile = checkedExtent(tag<std::uint32_t>(file, TIFFTAG_TILEWIDTH),
                                      tag<std::uint32_t>(file, TIFFTAG_TILELENGTH));
    if (tile.size() > std::max(usualArea, 4 * format.area())) {
        fail("its tiles are too large for its pages: ", tile.columns, " x ", tile.rows);
    }
}

template <class T>
void writePage(const TiffFile& file, const Raster& picture, int page) {
    constexpr bool real = std::is_floating_point_v<T>;
    TIFFSetField(file, TIFFTAG_IMAGEWIDTH, picture.extent().columns);
    TIFFSetField(file, TIFFTAG_IMAGELENGTH, picture.extent().rows);
    TIFFSetField(file, TIFFTAG_SAMPLESPERPIXEL, picture.channels());
    TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * sizeof(T)));
    TIFFSetField(file, TIFFTAG_SAMPLEFORMAT, real ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(file, TIFFTAG_PHOTOMETRIC,
                 picture.channels() >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    if (picture.channels() % 2 == 0) {
        const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
        TIFFSetField(file, TIFFTAG_EXTRASAMPLES, 1, &alpha);
    }
    TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, 64);
    std::vector<T> row;
    for (int y = 0; y < picture.extent().rows; ++y) {
        interleaveRow(picture, page, y, row);
        file.check(TIFFWriteScanline(file, row.data(), y, 0) == 1);
    }
    file.check(TIFFWriteDirectory(file) != 0);
}

}  // namespace

Raster decodeTiff(std::string_view bytes) {
    const TiffFile file("rm", bytes);
    const PageFormat format(file);
    const Joiner join = joinerFor(format);
    std::int64_t count = 0;
    forEachPage(file, bytes, [&] {
        if (PageFormat(file) != format) fail("its pages differ in size or in kind of sample");
        checkExpansion(checkedExtent(format.columns, format.rows, ++count, format.channels()),
                       bytes.size());
        checkTile(file, format);
    });
    std::vector<RawBytes> pages;
    pages.reserve(count);
    forEachPage(file, bytes, [&] {
        pages.push_back(format.direct() ? readStoredSamples(file, format)
                                        : readAsRgba(file, format));
    });
    return join(pages, format);
}

std::string encodeTiff(const Raster& picture) {
    const bool big = picture.planes().bytes() > std::size_t{3} << 30;
    TiffFile file(big ? "w8" : "w", {});
    for (int page = 0; page < picture.frames(); ++page) {
        withSample(picture.type(), [&]<class T>(T) { writePage<T>(file, picture, page); });
    }
    return file.takeOutput();
}

}  // namespace myofield::io
