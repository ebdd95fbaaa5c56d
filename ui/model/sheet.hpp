#pragma once

#include <QUndoStack>

#include "ui/model/document.hpp"
#include "ui/model/reading.hpp"

namespace myofield::ui {

/// One stack and the work done on it.
struct Sheet {
    // An undo stack signals while it is being destroyed.
    ~Sheet() { history.blockSignals(true); }

    LabelVolume& volume(Layer layer) { return layer == Layer::Mask ? mask : labels; }

    std::shared_ptr<const Stack> stack;
    std::shared_ptr<const Stack> solverStack;
    QString solverNote;

    std::vector<Mark> marks;
    LabelVolume mask;
    LabelVolume labels;
    Reading reading;

    QUndoStack history;       ///< clean while the work is as it was saved
    long revision = 0;        ///< counts edits, undos and redos
    long labelsRevision = 0;  ///< counts the changes of a frame of `labels`
    QString projectPath;
};

}  // namespace myofield::ui
