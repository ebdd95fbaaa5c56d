#pragma once

#include <cstddef>
#include <memory>

namespace myofield {

/// Unset memory, aligned to a cache line. Large blocks lie in huge pages.
std::shared_ptr<void> allocateOnHost(std::size_t bytes);

/// Has the system map fresh memory with several threads. A GPU's copy into it would wait for each
/// page in turn.
void touchPages(void* unset, std::size_t bytes, int threads);

}  // namespace myofield
