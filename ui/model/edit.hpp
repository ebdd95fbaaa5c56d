#pragma once

#include <functional>

#include "ui/model/document.hpp"

namespace myofield::ui {

/// Gathers the changes of one gesture or run. commit() applies them as one step of undo.
class Edit {
public:
    Edit(Document& document, const QString& text);
    ~Edit();

    /// Each frame may be set once.
    Edit& setFrame(Layer layer, int slice, int phase, MaskView pixels);
    Edit& setMarks(std::vector<Mark> marks);
    Edit& addMark(Mark mark);
    Edit& setReading(Reading reading);
    /// For state that a workspace keeps itself. `swap` exchanges the old state and the new, and is
    /// called on commit, undo and redo.
    Edit& addSwap(std::function<void()> swap);

    /// An edit that changes nothing leaves no step.
    void commit();

private:
    class Command;
    std::unique_ptr<Command> command_;
};

}  // namespace myofield::ui
