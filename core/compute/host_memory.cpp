#include "core/compute/host_memory.hpp"

#include <malloc.h>

#include "core/base/huge_pages.hpp"
#include "core/compute/parallel.hpp"

namespace myofield {

void touchPages(void* unset, std::size_t bytes, int threads) {
    constexpr std::size_t page = 4096;
    parallelFor(static_cast<int>(bytes / hugePage), threads, [&](int part) {
        for (std::size_t at = 0; at < hugePage; at += page) {
            static_cast<char*>(unset)[part * hugePage + at] = 0;
        }
    });
}

void keepFreedMemory() {
    mallopt(M_MMAP_THRESHOLD, 32 << 20);  // the most that it allows
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    mallopt(M_TOP_PAD, 64 << 20);  // keeps the heaps of other threads too
}

}  // namespace myofield
