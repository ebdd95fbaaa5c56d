#pragma once

#include <optional>

#include "core/base/stack.hpp"

// What the pixels say about time, where headers are missing or wrong.
namespace myofield {

/// The length of one heartbeat, if the phases run through a beat and a half or more.
std::optional<int> framesPerBeat(const Volume<float>& pixels);

/// Whether the slices contract together within the first `frames` phases. Those of an untriggered
/// real-time cine each start at another moment of the beat.
bool slicesInStep(const Volume<float>& pixels, int frames);

/// The stack's first `frames` phases, with a warning that says so.
Stack firstBeat(const Stack& stack, int frames);

/// Whether the slices are in truth one plane that runs through a heartbeat.
bool slicesAreTime(const Volume<float>& pixels);

}  // namespace myofield
