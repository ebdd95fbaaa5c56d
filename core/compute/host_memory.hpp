#pragma once

#include <cstddef>

#include "core/base/allocation.hpp"

namespace myofield {

/// Has the system map fresh memory with several threads. A GPU's copy into it would wait for each
/// page in turn.
void touchPages(void* unset, std::size_t bytes, int threads);

/// Has the C library keep freed memory for the next stage of the work, instead of handing it back
/// to the system, which would have to clear it again. Call it when a program starts.
void keepFreedMemory();

}  // namespace myofield
