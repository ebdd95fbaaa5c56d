#pragma once

#include "core/work/exports/label_import.hpp"

namespace myofield::exports {

struct StatedMapping {
    /// Background for a value that is known to be something else, such as an atrium. A value that
    /// is not recognised is missing.
    LabelMapping mapping;
    bool byNumber = false;  ///< the file names nothing, so our own numbering was assumed
};

/// What the file says that its values are: by their codes, else their names, else their numbers.
StatedMapping statedMapping(const ForeignLabels& file);

}  // namespace myofield::exports
