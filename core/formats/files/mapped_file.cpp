#include "core/formats/files/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "core/base/error.hpp"
#include "core/formats/files/input.hpp"

namespace myofield::io {

MappedFile::MappedFile(const std::string& path) : size_(readableSize(path)) {
    if (size_ == 0) return;
    const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    start_ = file < 0 ? MAP_FAILED : ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file, 0);
    const int code = errno;
    if (file >= 0) ::close(file);
    if (start_ == MAP_FAILED) fail("cannot read ", path, ": ", std::strerror(code));
}

MappedFile::~MappedFile() {
    if (start_ != nullptr) ::munmap(start_, size_);
}

}  // namespace myofield::io
