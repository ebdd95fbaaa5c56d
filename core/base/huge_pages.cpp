#include "core/base/huge_pages.hpp"

#include <sys/mman.h>

#include <memory>

namespace myofield {

void preferHugePages(void* untouched, std::size_t bytes) {
    if (bytes < 2 * hugePage || std::align(hugePage, hugePage, untouched, bytes) == nullptr) return;
    madvise(untouched, bytes - bytes % hugePage, MADV_HUGEPAGE);
}

}  // namespace myofield
