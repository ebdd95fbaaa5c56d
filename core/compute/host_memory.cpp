#include "core/compute/host_memory.hpp"

#include "core/base/huge_pages.hpp"
#include "core/compute/parallel.hpp"

namespace myofield {

std::shared_ptr<void> allocateOnHost(std::size_t bytes) {
    const bool large = bytes >= 2 * hugePage;
    const std::align_val_t alignment{large ? hugePage : 64};
    void* memory = ::operator new(bytes, alignment);
    preferHugePages(memory, bytes);
    return {memory, [alignment](void* freed) { ::operator delete(freed, alignment); }};
}

void touchPages(void* unset, std::size_t bytes, int threads) {
    constexpr std::size_t page = 4096;
    parallelFor(static_cast<int>(bytes / hugePage), threads, [&](int part) {
        for (std::size_t at = 0; at < hugePage; at += page) {
            static_cast<char*>(unset)[part * hugePage + at] = 0;
        }
    });
}

}  // namespace myofield
