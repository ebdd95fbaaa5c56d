#pragma once

#include <QWidget>

#include "core/work/exports/label_import.hpp"

namespace myofield::ui {

struct ImportChoice {
    exports::ImportOptions options;
    bool lock = false;  ///< the frames count as reviewed
};

/// Opens a dialog over `window` that asks what each label of the file is, and which phases it
/// holds. It returns at once; `accepted` is not called if the user backs out.
void askHowToImport(QWidget& window, const ForeignLabels& file, const Stack& stack, int shownPhase,
                    std::function<void(const ImportChoice&)> accepted);

}  // namespace myofield::ui
