#pragma once

#include <cstddef>

#include "core/base/allocation.hpp"

namespace myofield {

/// Has the system map fresh memory with several threads. A GPU's copy into it would wait for each
/// page in turn.
void touchPages(void* unset, std::size_t bytes, int threads);

}  // namespace myofield
