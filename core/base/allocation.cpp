#include "core/base/allocation.hpp"

#include "core/base/huge_pages.hpp"

namespace myofield {

std::shared_ptr<void> allocateOnHost(std::size_t bytes) {
    const bool large = bytes >= 2 * hugePage;
    const std::align_val_t alignment{large ? hugePage : 64};
    void* memory = ::operator new(bytes, alignment);
    preferHugePages(memory, bytes);
    return {memory, [alignment](void* freed) { ::operator delete(freed, alignment); }};
}

}  // namespace myofield
