#pragma once

#include <cstddef>

namespace myofield {

inline constexpr std::size_t hugePage = 2 << 20;

/// Asks for huge pages behind memory that has not been touched yet. Faulting in small ones takes
/// longer than most passes over them do.
void preferHugePages(void* untouched, std::size_t bytes);

}  // namespace myofield
