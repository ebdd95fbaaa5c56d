#pragma once

#include <functional>

#include "ui/model/document.hpp"

namespace myofield::ui {

/// One gesture or run. It changes a copy of the current stack's work, and commit() makes the
/// difference one step of undo.
class Edit {
public:
    Edit(Document& document, const QString& text);

    /// For the functions of core/work/edits.hpp.
    Edit& apply(const std::function<void(work::Work&)>& change);
    Edit& setFrame(Layer layer, int slice, int phase, MaskView pixels);
    Edit& setMarks(std::vector<Mark> marks);
    Edit& addMark(Mark mark);
    /// For state that a workspace keeps itself. `swap` exchanges the old state and the new, and is
    /// called on commit, undo and redo.
    Edit& addSwap(std::function<void()> swap);

    /// An edit that changes nothing leaves no step.
    void commit();

private:
    class Command;

    work::Work& present();
    /// A volume is copied only once it is to change, since a stroke must be answered at once.
    LabelVolume& copyOf(LabelVolume work::Work::*layer);

    Document& document_;
    QString text_;
    work::Work after_;
    std::vector<std::function<void()>> swaps_;
    std::set<work::FrameIndex> frames_;
    bool changesReading_ = false;
};

}  // namespace myofield::ui
