#include "core/methods/filters/deflate.hpp"

#include <new>

#include "core/base/error.hpp"

#define ZLIB_CONST
#include <zlib.h>

namespace myofield::filters {
namespace {

const Bytef* zlibBytes(std::string_view bytes) {
    return reinterpret_cast<const Bytef*>(bytes.data());
}

}  // namespace

std::string deflateRuns(std::string_view bytes) {
    std::string packed(compressBound(bytes.size()) + bytes.size() / 8, '\0');
    z_stream stream{.next_in = zlibBytes(bytes),
                    .avail_in = static_cast<uInt>(bytes.size()),
                    .next_out = reinterpret_cast<Bytef*>(packed.data()),
                    .avail_out = static_cast<uInt>(packed.size())};
    constexpr int memoryLevel = 7;  // a new Huffman table every 8192 symbols
    if (deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS, memoryLevel, Z_RLE) != Z_OK) {
        throw std::bad_alloc();
    }
    const int status = deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    if (status != Z_STREAM_END) fail("zlib could not compress the coefficients");
    return packed.substr(0, stream.total_out);
}

std::string inflateWhole(std::string_view stream, std::size_t mostBytes) {
    std::string bytes(mostBytes, '\0');
    uLong written = bytes.size();
    uLong read = stream.size();
    const int status =
        uncompress2(reinterpret_cast<Bytef*>(bytes.data()), &written, zlibBytes(stream), &read);
    if (status != Z_OK || read != stream.size()) fail("its coefficients do not decompress");
    bytes.resize(written);
    return bytes;
}

std::uint32_t checksum(std::string_view bytes) {
    return static_cast<std::uint32_t>(crc32_z(0, zlibBytes(bytes), bytes.size()));
}

}  // namespace myofield::filters
