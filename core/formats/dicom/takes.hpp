#pragma once

#include "core/formats/dicom/allowance.hpp"
#include "core/formats/dicom/grouping.hpp"

namespace myofield::dicom {

/// A stack, with what decides its place among the others.
struct Candidate {
    Stack stack;
    const Frame* lead = nullptr;
    bool cine = false;      ///< it has phases, and nothing says that it is another sequence
    bool spare = false;     ///< it shows what another stack of its group has passed over
    bool realTime = false;  ///< it is one heartbeat out of several

    /// Whether it is a cine that could span a ventricle.
    bool isCineStack() const {
        return cine && stack.pixels.slices() >= 3 && stack.view != CardiacView::LongAxis;
    }
};

/// The stack of each slice's last whole take, followed by stacks that show every other image.
std::vector<Candidate> stacksOf(const Group& group, Allowance& allowance, int threads);

}  // namespace myofield::dicom
