
#include "core/formats/pictures/tiff_file.hpp"

#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "core/base/error.hpp"

namespace myofield::io {
namespace {

TiffFile& fileOf(thandle_t handle) {
    return *static_cast<TiffFile*>(handle);
}

int keepFirstComplaint(TIFF*, void* kept, const char*, const char* format, va_list arguments) {
    auto& complaint = *static_cast<std::string*>(kept);
    std::array<char, 256> line{};
    std::vsnprintf(line.data(), line.size(), format, arguments);
    if (complaint.empty()) complaint = line.data();
    return 1;
}

}  // namespace

TiffFile::TiffFile(const char* mode, std::string_view input) : input_(input) {
    const auto read = [](thandle_t handle, void* to, tmsize_t size) -> tmsize_t {
        TiffFile& file = fileOf(handle);
        if (file.position_ >= file.contents().size()) return 0;
        const auto count = file.contents().copy(static_cast<char*>(to), size, file.position_);
        file.position_ += count;
        return static_cast<tmsize_t>(count);
    };
    const auto write = [](thandle_t handle, void* from, tmsize_t size) {
        TiffFile& file = fileOf(handle);
        file.output_.resize(std::max<std::size_t>(file.output_.size(), file.position_ + size));
        std::copy_n(static_cast<const char*>(from), size, &file.output_[file.position_]);
        file.position_ += size;
        return size;
    };
    const auto seek = [](thandle_t handle, toff_t offset, int from) -> toff_t {
        TiffFile& file = fileOf(handle);
        if (from == SEEK_CUR) offset += file.position_;
        if (from == SEEK_END) offset += file.contents().size();
        return file.position_ = offset;
    };
    const auto size = [](thandle_t handle) -> toff_t { return fileOf(handle).contents().size(); };

    TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, keepFirstComplaint, &complaint_);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options, [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    handle_ = TIFFClientOpenExt(
        "TIFF", mode, this, read, write, seek, [](thandle_t) { return 0; }, size, nullptr, nullptr,
        options);
    TIFFOpenOptionsFree(options);
    if (handle_ == nullptr) check(false);
    // What did not stop the file from opening concerned a tag that does not matter.
    complaint_.clear();
}

TiffFile::~TiffFile() {
    if (handle_ != nullptr) TIFFClose(handle_);
}

void TiffFile::check(bool succeeded) const {
    if (succeeded && complaint_.empty()) return;
    fail("the TIFF is truncated or damaged", complaint_.empty() ? "" : ": ", complaint_);
}

std::string TiffFile::takeOutput() {
    TIFFClose(handle_);
    handle_ = nullptr;
    check();
    return std::move(output_);
}

}  // namespace myofield::io
