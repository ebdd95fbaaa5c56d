#pragma once

#include "core/methods/levelset/problem.hpp"

namespace myofield::levelset {

/// The tissues in a part of the image, and the gain that they share.
struct TissueClasses {
    Shading shading;
    std::vector<float> levels;  ///< ascending, where the gain is 1
};

/// How much one tissue's intensities vary.
struct TissueScatter {
    float spread = 0;    ///< their standard deviation after smoothing, at the least
    float leastGap = 0;  ///< two peaks that lie closer are the texture of one tissue
};

/// Samples the image around `places`, as far as half their own radius. Each peak in the histogram
/// of the samples that lie on no edge is a tissue. The gain is refitted to make those peaks narrow,
/// starting from the guess `shading`.
TissueClasses classifyTissues(const Problem& problem, const std::vector<Voxel>& places,
                              const Shading& shading, TissueScatter scatter, Crew& crew);

}  // namespace myofield::levelset
