#pragma once

#include <cstdint>
#include <string>
#include <string_view>

struct gzFile_s;

namespace myofield::io {

/// Deflate never packs more bytes than this into one.
inline constexpr std::uint64_t maxDeflateRatio = 1032;

/// CRC-32, as in gzip and PNG. `before` is that of the bytes that came before these.
std::uint32_t checksum(std::string_view bytes, std::uint32_t before = 0);

/// A zlib stream, and its inverse, which throws unless it gives exactly `size` bytes.
std::string deflated(std::string_view bytes);
std::string inflated(std::string_view packed, std::uint64_t size);

/// The contents of a .gz file, and the inverse, which likewise needs the `size`.
std::string gzipped(std::string_view bytes);
std::string gunzipped(std::string_view packed, std::uint64_t size);

/// Reads a file from its start, unpacking it if it is gzipped.
class GzipReader {
public:
    explicit GzipReader(const std::string& path);
    GzipReader(const GzipReader&) = delete;
    GzipReader& operator=(const GzipReader&) = delete;
    ~GzipReader();

    bool packed() const;
    /// The next `count` bytes, or fewer at the end. Memory grows only as they arrive.
    std::string read(std::uint64_t count);
    /// Reads on to the checksum, and throws if it is missing or wrong, or over `most` bytes away.
    void finish(std::uint64_t most);

private:
    gzFile_s* file_;
};

}  // namespace myofield::io
