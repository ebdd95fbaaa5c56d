#include "core/formats/files/input.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>

#include "core/base/error.hpp"

namespace myofield::io {

std::uint64_t readableSize(const std::string& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0 || ::access(path.c_str(), R_OK) != 0) {
        fail("cannot read ", path, ": ", std::strerror(errno));
    }
    if (S_ISDIR(status.st_mode)) fail("cannot read ", path, ": it is a folder");
    if (!S_ISREG(status.st_mode)) fail("cannot read ", path, ": it is not a regular file");
    return status.st_size;
}

std::string readFile(const std::string& path, std::uint64_t limit) {
    std::string bytes(std::min(readableSize(path), limit), '\0');
    std::FILE* file = std::fopen(path.c_str(), "rbe");
    if (file == nullptr) fail("cannot read ", path, ": ", std::strerror(errno));
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
    const int code = std::ferror(file) != 0 ? errno : 0;
    std::fclose(file);
    if (code != 0) fail("cannot read ", path, ": ", std::strerror(code));
    return bytes;
}

bool hasExtension(std::string_view path, std::string_view extension) {
    return lowerCase(path).ends_with(extension);
}

void requireFinite(const Volume<float>& pixels) {
    const float* bad =
        std::find_if(pixels.begin(), pixels.end(), [](float v) { return !std::isfinite(v); });
    if (bad == pixels.end()) return;
    const auto index = bad - pixels.begin();
    const auto row = index / pixels.columns();
    fail("pixel ", index % pixels.columns(), ",", row % pixels.rows(), " of frame ",
         row / pixels.rows(), " is ", std::isnan(*bad) ? "NaN" : "infinite",
         ": every pixel must be a finite number");
}

}  // namespace myofield::io
