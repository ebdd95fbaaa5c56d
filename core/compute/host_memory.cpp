#include "core/compute/host_memory.hpp"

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

}  // namespace myofield
