#pragma once

#include "core/base/error.hpp"
#include "core/base/volume.hpp"

namespace myofield::cli {

/// A structure as flags give it: by its name, or by its number.
inline Label labelNamed(const std::string& name) {
    if (name == "rv" || name == "1") return RvCavity;
    if (name == "myocardium" || name == "2") return LvMyocardium;
    if (name == "lv" || name == "3") return LvCavity;
    throw UsageError(concat("a label is rv, myocardium or lv, not '", name, "'"));
}

}  // namespace myofield::cli
