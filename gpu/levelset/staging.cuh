#pragma once

#include "core/levelset/kernels.hpp"

// The driver copies ordinary memory through one thread, which takes longer than the whole
// evolution. These go through a pinned buffer that all the host's threads fill or drain.
namespace myofield::levelset {

void uploadStaged(void* device, const void* host, std::size_t bytes, const HostCopy& copy);
void downloadStaged(void* host, const void* device, std::size_t bytes, const HostCopy& copy);

}  // namespace myofield::levelset
