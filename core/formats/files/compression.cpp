#include "core/formats/files/compression.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <memory>

#include "core/base/error.hpp"
#include "core/formats/files/bytes.hpp"
#include "core/formats/files/limits.hpp"

namespace myofield::io {
namespace {

constexpr int fastestLevel = 1;
constexpr std::uint64_t readChunk = 1 << 20;

const Bytef* zlibSource(std::string_view bytes) {
    return reinterpret_cast<const Bytef*>(bytes.data());
}

Bytef* zlibDestination(std::string& bytes) {
    return reinterpret_cast<Bytef*>(bytes.data());
}

/// Slower, but it packs even a blank image by less than a reader's `maxSamplesPerByte`.
std::string looselyDeflated(std::string_view bytes) {
    uLong size = compressBound(bytes.size());
    std::string packed(size, '\0');
    if (compress2(zlibDestination(packed), &size, zlibSource(bytes), bytes.size(), fastestLevel) !=
        Z_OK) {
        throw std::bad_alloc();
    }
    packed.resize(size);
    packed.shrink_to_fit();
    return packed;
}

}  // namespace

std::uint32_t checksum(std::string_view bytes, std::uint32_t before) {
    return crc32_gzip_refl(before, zlibSource(bytes), bytes.size());
}

std::string deflated(std::string_view bytes) {
    if (bytes.size() > samplesOfAnyFile) return looselyDeflated(bytes);
    // ISA-L passes over the blank parts of labels ten times as fast as zlib.
    const auto stream = std::make_unique<isal_zstream>();
    const auto tables = std::make_unique_for_overwrite<std::uint8_t[]>(ISAL_DEF_LVL1_DEFAULT);
    const std::size_t room = compressBound(bytes.size());
    const auto packed = std::make_unique_for_overwrite<std::uint8_t[]>(room);
    isal_deflate_stateless_init(stream.get());
    stream->gzip_flag = IGZIP_ZLIB;
    stream->level = fastestLevel;
    stream->level_buf = tables.get();
    stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
    stream->next_in = const_cast<Bytef*>(zlibSource(bytes));
    stream->avail_in = bytes.size();
    stream->next_out = packed.get();
    stream->avail_out = room;
    if (isal_deflate_stateless(stream.get()) != COMP_OK) fail("the data could not be compressed");
    return {packed.get(), stream->next_out};
}

std::string inflated(std::string_view packed, std::uint64_t size) {
    if (size / maxDeflateRatio > packed.size()) fail("the compressed data is too short");
    std::string bytes(size, '\0');
    uLong got = size;
    if (uncompress(zlibDestination(bytes), &got, zlibSource(packed), packed.size()) != Z_OK ||
        got != size) {
        fail("the compressed data is damaged");
    }
    return bytes;
}

std::string gzipped(std::string_view bytes) {
    // gzip and zlib wrap the same deflate stream, each with its own header and checksum.
    constexpr std::string_view header("\x1f\x8b\x08\0\0\0\0\0\x04\x03", 10);
    std::string file = deflated(bytes);
    file.resize(file.size() - 4);
    file.replace(0, 2, header);
    appendBytes(file, checksum(bytes));
    appendBytes(file, static_cast<std::uint32_t>(bytes.size()));
    return file;
}

std::string gunzipped(std::string_view packed, std::uint64_t size) {
    if (size / maxDeflateRatio > packed.size()) fail("the compressed data is too short");
    if (std::max<std::uint64_t>(size, packed.size()) > UINT32_MAX) fail("it holds more than 4 GiB");
    std::string bytes(size, '\0');
    z_stream stream{.next_in = const_cast<Bytef*>(zlibSource(packed)),
                    .avail_in = static_cast<uInt>(packed.size()),
                    .next_out = zlibDestination(bytes),
                    .avail_out = static_cast<uInt>(size)};
    constexpr int gzipWrapper = 16;
    if (inflateInit2(&stream, MAX_WBITS + gzipWrapper) != Z_OK) throw std::bad_alloc();
    const bool whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
    inflateEnd(&stream);
    if (!whole) fail("the compressed data is damaged or truncated");
    return bytes;
}

GzipReader::GzipReader(const std::string& path) : file_(gzopen(path.c_str(), "rbe")) {
    if (file_ == nullptr) fail("the file cannot be opened");
}

GzipReader::~GzipReader() {
    gzclose(file_);
}

bool GzipReader::packed() const {
    return gzdirect(file_) == 0;
}

std::string GzipReader::read(std::uint64_t count) {
    std::string bytes;
    while (bytes.size() < count) {
        const std::size_t start = bytes.size();
        const auto wanted = static_cast<unsigned>(std::min(count - start, readChunk));
        bytes.resize(start + wanted);
        const int got = gzread(file_, &bytes[start], wanted);
        if (got < 0) fail(packed() ? "the compressed data is damaged" : "the file cannot be read");
        bytes.resize(start + got);
        if (static_cast<unsigned>(got) < wanted) break;
    }
    return bytes;
}

void GzipReader::finish(std::uint64_t most) {
    if (!packed()) return;
    if (read(most + 1).size() > most)
        fail("it holds over ", most, " bytes more than its header says");
    int code = 0;
    gzerror(file_, &code);
    if (code != Z_OK) fail("the file is truncated: its checksum is missing");
}

}  // namespace myofield::io
