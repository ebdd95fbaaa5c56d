#pragma once

#include "core/base/json.hpp"
#include "core/heart/longaxis/tracks.hpp"

// A stack's long-axis views in a project's manifest.
namespace myofield::project {

Json tracksJson(const longaxis::Tracks& tracks);
/// The views have no images yet. Throws for anything that is malformed or out of range.
std::shared_ptr<const longaxis::Tracks> tracksOf(const Json& json);

}  // namespace myofield::project
