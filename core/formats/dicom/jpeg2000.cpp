#include "core/formats/dicom/jpeg2000.hpp"

#include <openjpeg.h>

#include <cstring>

#include "core/base/error.hpp"

namespace myofield::dicom {
namespace {

constexpr std::string_view codestreamStart("\xff\x4f\xff\x51", 4);
constexpr std::string_view jp2Start("\0\0\0\x0cjP", 6);

struct Cursor {
    std::string_view bytes;
    std::size_t position = 0;
};

OPJ_BOOL seekCursor(OPJ_OFF_T position, void* data) {
    Cursor& cursor = *static_cast<Cursor*>(data);
    if (position < 0 || static_cast<std::size_t>(position) > cursor.bytes.size()) return OPJ_FALSE;
    cursor.position = static_cast<std::size_t>(position);
    return OPJ_TRUE;
}

OPJ_OFF_T skipCursor(OPJ_OFF_T count, void* data) {
    const auto position = static_cast<OPJ_OFF_T>(static_cast<Cursor*>(data)->position);
    return seekCursor(position + count, data) != OPJ_FALSE ? count : -1;
}

OPJ_SIZE_T readCursor(void* buffer, OPJ_SIZE_T wanted, void* data) {
    Cursor& cursor = *static_cast<Cursor*>(data);
    const std::size_t count =
        cursor.bytes.copy(static_cast<char*>(buffer), wanted, cursor.position);
    cursor.position += count;
    return count > 0 ? count : static_cast<OPJ_SIZE_T>(-1);
}

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

void requireMatch(const opj_image_t& image, const PixelLayout& layout) {
    const auto matches = [&](const opj_image_comp_t& plane) {
        return static_cast<int>(plane.w) == layout.extent.columns &&
               static_cast<int>(plane.h) == layout.extent.rows;
    };
    if (static_cast<int>(image.numcomps) != layout.samplesPerPixel ||
        !std::all_of(image.comps, image.comps + image.numcomps, matches)) {
        fail("it is damaged: its JPEG 2000 image is not the size that its header gives");
    }
}

void decodeFrame(std::string_view bytes, const PixelLayout& layout, std::uint8_t* samples) {
    Cursor cursor{bytes};
    const Owned<opj_stream_t> stream(opj_stream_create(1 << 16, OPJ_TRUE), opj_stream_destroy);
    const Owned<opj_codec_t> codec(
        opj_create_decompress(bytes.starts_with(jp2Start) ? OPJ_CODEC_JP2 : OPJ_CODEC_J2K),
        opj_destroy_codec);
    if (!stream || !codec) throw std::bad_alloc();
    opj_stream_set_user_data(stream.get(), &cursor, nullptr);
    opj_stream_set_user_data_length(stream.get(), bytes.size());
    opj_stream_set_read_function(stream.get(), readCursor);
    opj_stream_set_skip_function(stream.get(), skipCursor);
    opj_stream_set_seek_function(stream.get(), seekCursor);
    opj_dparameters_t parameters;
    opj_set_default_decoder_parameters(&parameters);
    opj_setup_decoder(codec.get(), &parameters);

    opj_image_t* header = nullptr;
    const bool readable = opj_read_header(stream.get(), codec.get(), &header) != OPJ_FALSE;
    const Owned<opj_image_t> image(header, opj_image_destroy);
    if (readable) requireMatch(*image, layout);
    if (!readable || opj_decode(codec.get(), stream.get(), image.get()) == OPJ_FALSE) {
        fail("it is damaged: its JPEG 2000 data cannot be decoded");
    }
    requireMatch(*image, layout);

    const int width = layout.bitsAllocated / 8;
    for (int i = 0; i < layout.extent.columns * layout.extent.rows; ++i) {
        for (int plane = 0; plane < layout.samplesPerPixel; ++plane, samples += width) {
            std::memcpy(samples, &image->comps[plane].data[i], width);
        }
    }
}

}  // namespace

std::vector<std::uint8_t> decodeJpeg2000(const std::vector<std::string_view>& fragments,
                                         const PixelLayout& layout) {
    // A frame may span fragments, and the table of offsets may be empty.
    std::vector<std::string> frames;
    for (const std::string_view fragment : fragments) {
        const bool opens = fragment.starts_with(codestreamStart) || fragment.starts_with(jp2Start);
        if (frames.empty() || (opens && layout.extent.slices > 1)) frames.emplace_back();
        frames.back() += fragment;
    }
    if (static_cast<int>(frames.size()) != layout.extent.slices) {
        fail("it is damaged: it holds ", frames.size(), " of its ", layout.extent.slices,
             " frames");
    }
    std::vector<std::uint8_t> samples(layout.bytes());
    for (std::size_t i = 0; i < frames.size(); ++i) {
        decodeFrame(frames[i], layout, samples.data() + i * (samples.size() / frames.size()));
    }
    return samples;
}

}  // namespace myofield::dicom
