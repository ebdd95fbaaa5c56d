#pragma once

#include "core/methods/phasefield/forcing.hpp"
#include "core/methods/phasefield/options.hpp"

namespace myofield::phasefield {

/// A problem, and the part of its slice that it covers.
struct Patch {
    Region region;
    Problem problem;
};

/// The problem of one seeded slice, for the options' target.
Patch patchFor(const wall::Slice& slice, const SliceHints& hints, const Options& options);

/// What the patches of slices of that size share.
Evolution evolutionFor(int columns, int rows, Spacing spacing, const Options& options);

}  // namespace myofield::phasefield
