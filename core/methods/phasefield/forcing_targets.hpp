#pragma once

#include "core/methods/phasefield/forcing.hpp"
#include "core/methods/phasefield/options.hpp"

namespace myofield::phasefield {

/// A problem, and the part of its slice that it covers.
struct Patch {
    Region region;
    Problem problem;
    bool unsupported = false;  ///< a drawn outline stays although the image shows no edge there
};

/// The problem of one seeded slice, for the options' target.
Patch patchFor(const wall::Slice& slice, const SliceHints& hints, const Options& options);
/// The same where the hints' probability is a network's proposal, which then is the forcing.
Patch proposalPatch(const wall::Slice& slice, const SliceHints& hints);

/// What the patches of slices of that size share.
Evolution evolutionFor(int columns, int rows, Spacing spacing, const Options& options);

}  // namespace myofield::phasefield
