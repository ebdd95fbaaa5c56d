#pragma once

#include <memory>

#include "core/base/stack.hpp"
#include "core/heart/phantom/phantom_heart.hpp"

namespace myofield::study {

inline constexpr const char* phantomPatientId = "MYOFIELD-PHANTOM";

/// A generated short-axis cine and the truth about it.
struct Phantom {
    std::shared_ptr<const Stack> stack;
    LabelVolume labels;  ///< papillary muscles count as cavity
    PhantomHeart heart;  ///< exact motion, strain and volumes
    int baseSlice = 0;   ///< the outermost slices that hold LV
    int apexSlice = 0;
    int seedSlice = 0;  ///< a middle slice, with a click in each cavity in phase 0
    ImagePoint lvSeed;
    ImagePoint rvSeed;
};

/// The same options give the same pixels, which are whole numbers. 0 threads means all.
Phantom makePhantom(const PhantomOptions& options = {}, int threads = 0);

/// The phantom's short-axis stack, with its times and its subject, before any pixel is painted.
Stack emptyStack(const PhantomHeart& heart, const PhantomOptions& options);

}  // namespace myofield::study
