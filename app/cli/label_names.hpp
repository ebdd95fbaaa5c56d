#pragma once

#include "core/base/error.hpp"
#include "core/base/structures.hpp"

namespace myofield::cli {

/// A structure as flags give it: by its name, or by its number.
inline Label labelNamed(const std::string& name) {
    for (const LabelInfo& info : labelTable) {
        if (name == info.key || name == std::to_string(info.label)) return info.label;
    }
    throw UsageError(concat("a label is rv, myocardium or lv, not '", name, "'"));
}

}  // namespace myofield::cli
