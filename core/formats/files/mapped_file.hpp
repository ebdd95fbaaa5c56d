#pragma once

#include <string>
#include <string_view>

namespace myofield::io {

/// A file's bytes, read only as they are touched: a header can be refused whatever lies behind it.
class MappedFile {
public:
    explicit MappedFile(const std::string& path);
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;
    ~MappedFile();

    std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

private:
    std::size_t size_;
    void* start_ = nullptr;
};

}  // namespace myofield::io
