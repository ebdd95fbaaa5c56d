#pragma once

#include "core/compute/crew.hpp"
#include "core/heart/strain/ring.hpp"

namespace myofield::strain {

/// Moves the rays of each phase's ring so that ray i meets the same tissue in all of them. The
/// borders say where the wall is, and the texture between them says how it turns. Where the image
/// shows a border as it did in the reference phase, that places it more finely than the labels.
void followTissue(std::span<SliceRings> slices, const Volume<float>& cine, int reference,
                  Spacing spacing, Crew& crew);

}  // namespace myofield::strain
