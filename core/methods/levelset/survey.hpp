#pragma once

#include "core/methods/levelset/problem.hpp"

namespace myofield::levelset {

/// What the image says about the tissue under the seeds. Intensities are those at the seed of
/// middling brightness, where the gain is 1.
struct Tissue {
    float level = 0;
    float lower = 0;  ///< where its edges to darker tissue lie
    float upper = 0;  ///< and those to brighter tissue
    float noise = 0;  ///< the standard deviation of one voxel
    Shading shading;
};

/// Explores the tissue from the seeds, or without any from the start, along a few thousand short
/// rays. Their course gives the shading, and their ends the edges.
Tissue surveyTissue(const Problem& problem, int threads);

}  // namespace myofield::levelset
