#pragma once

#include <cstdint>
#include <string>
#include <string_view>

struct tiff;

namespace myofield::io {

/// A libtiff handle on bytes in memory, which keeps libtiff's messages off stderr.
class TiffFile {
public:
    /// `mode` is as for TIFFOpen. When writing, `input` is empty.
    TiffFile(const char* mode, std::string_view input);
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;
    ~TiffFile();

    operator tiff*() const { return handle_; }
    /// Throws an Error with libtiff's first complaint if it had one, or if `succeeded` is false.
    void check(bool succeeded = true) const;
    /// Closes the file.
    std::string takeOutput();

private:
    std::string_view contents() const { return input_.empty() ? output_ : input_; }

    std::string_view input_;
    std::string output_;
    std::uint64_t position_ = 0;
    std::string complaint_;
    tiff* handle_ = nullptr;
};

}  // namespace myofield::io
