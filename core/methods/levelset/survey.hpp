#pragma once

#include "core/methods/levelset/problem.hpp"

namespace myofield::levelset {

/// What the image says about the tissues under the seeds. Intensities are those at the seed of
/// middling brightness, where the gain is 1.
struct Tissue {
    float darkest = 0;    ///< the level of the darkest seeded tissue
    float brightest = 0;  ///< the same as `darkest` if the seeds share one tissue
    float lower = 0;      ///< where the edges to darker tissue lie
    float upper = 0;      ///< and those to brighter tissue
    float noise = 0;      ///< the standard deviation of one voxel
    Shading shading;
};

/// Explores the tissue from the seeds, or without any from the start, along a few thousand short
/// rays. Their course gives a first guess at the shading, and their ends one at the edges. Samples
/// around the rays then show which tissues there are, and which of them the seeds mean.
Tissue surveyTissue(const Problem& problem, Crew& crew);
Tissue surveyTissue(const Problem& problem, int threads);

}  // namespace myofield::levelset
