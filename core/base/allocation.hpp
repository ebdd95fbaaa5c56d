#pragma once

#include <cstddef>
#include <memory>

namespace myofield {

/// Unset memory, aligned to a cache line. Large blocks lie in huge pages.
std::shared_ptr<void> allocateOnHost(std::size_t bytes);

}  // namespace myofield
