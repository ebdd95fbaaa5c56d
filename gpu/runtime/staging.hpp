#pragma once

#include <cstddef>
#include <functional>

#include "core/compute/crew.hpp"

// The driver copies ordinary memory through one thread, which takes longer than most solves. These
// go through pinned buffers that `threads` host threads fill or drain while the previous buffer
// crosses the bus. All return when the copy is done, and count its time as transfer time.
namespace myofield::gpu {

void uploadStaged(void* device, const void* host, std::size_t bytes, int threads);
void downloadStaged(void* host, const void* device, std::size_t bytes, int threads);

/// An upload that takes eight of the threads, and leaves the rest to other work until that is done.
void uploadBeside(void* device, const void* host, std::size_t bytes, int threads,
                  const Crew::Lead& meanwhile);

/// Writes or reads the `bytes` at `piece`, which stand `offset` bytes into the device's array. It
/// is called from several threads at once, and each offset is a multiple of 64 KiB.
using PieceWork = std::function<void(void* piece, std::size_t offset, std::size_t bytes)>;

/// For data that has to be gathered, cropped or converted on the way.
void uploadPieces(void* device, std::size_t bytes, int threads, const PieceWork& fill);
void downloadPieces(const void* device, std::size_t bytes, int threads, const PieceWork& drain);

/// The calling thread's time in these copies.
double stagedSeconds();

}  // namespace myofield::gpu
