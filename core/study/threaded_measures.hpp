#pragma once

#include "core/study/measures.hpp"

namespace myofield::study {

/// measure() on several threads.
Measures measure(const Stack& stack, const LabelVolume& labels, const Settings& settings,
                 int threads);

}  // namespace myofield::study
