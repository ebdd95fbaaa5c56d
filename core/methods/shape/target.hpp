#pragma once

#include "core/methods/segment/marks.hpp"
#include "core/methods/shape/reading.hpp"

namespace myofield::shape {

/// The intensity segmentation around each of a slice's seeds, with a starting pose and bounds that
/// suit the models. Seeds in one region share a reading, and a seed that lies in no region distinct
/// from its surroundings gets none.
std::vector<Reading> readSeeds(ImageView<const float> image, Spacing spacing,
                               const SliceHints& hints, Build build, const Backend& backend);

}  // namespace myofield::shape
