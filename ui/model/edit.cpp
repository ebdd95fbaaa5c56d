#include "ui/model/edit.hpp"

#include <set>

#include "core/base/error.hpp"
#include "ui/model/frame_delta.hpp"
#include "ui/model/sheet.hpp"

namespace myofield::ui {

/// Every change is a swap of old and new, so undo and redo are the same thing.
class Edit::Command : public QUndoCommand {
public:
    Command(Document& owner, const QString& text)
        : QUndoCommand(text), document(owner), sheet(owner.sheet(owner.stackIndex())) {}

    void undo() override { redo(); }

    void redo() override {
        for (const auto& swap : swaps) swap();
        if (applied_ && frames.size() == 1) {
            Q_EMIT document.revisited(frames.begin()->first, frames.begin()->second);
        }
        applied_ = true;
    }

    template <class T>
    void replace(T& present, T wanted) {
        if (present == wanted) return;
        swaps.emplace_back(
            [&present, other = std::move(wanted)]() mutable { std::swap(present, other); });
    }

    Document& document;
    Sheet& sheet;
    std::vector<std::function<void()>> swaps;
    std::set<std::pair<int, int>> frames;

private:
    bool applied_ = false;
};

Edit::Edit(Document& document, const QString& text)
    : command_(std::make_unique<Command>(document, text)) {}

Edit::~Edit() = default;

Edit& Edit::setFrame(Layer layer, int slice, int phase, MaskView pixels) {
    const Extent extent = command_->sheet.stack->pixels.extent();
    if (pixels.columns != extent.columns || pixels.rows != extent.rows || slice < 0 ||
        slice >= extent.slices || phase < 0 || phase >= extent.phases) {
        fail("the labels do not fit the image, which is ", toText(extent));
    }
    LabelVolume& volume = command_->sheet.volume(layer);
    const Mask blank = volume.empty() ? Mask(extent.columns, extent.rows) : Mask();
    FrameDelta delta(volume.empty() ? blank.view() : volume.frame(slice, phase), pixels);
    if (delta.empty()) return *this;
    command_->frames.emplace(slice, phase);
    return addSwap(
        [&sheet = command_->sheet, layer, &volume, extent, slice, phase, delta = std::move(delta)] {
            if (layer == Layer::Labels) ++sheet.labelsRevision;
            if (volume.empty()) volume = LabelVolume(extent);
            delta.apply(volume.frame(slice, phase));
        });
}

Edit& Edit::setMarks(std::vector<Mark> marks) {
    command_->replace(command_->sheet.marks, std::move(marks));
    return *this;
}

Edit& Edit::addMark(Mark mark) {
    command_->frames.emplace(mark.slice, mark.phase);
    std::vector<Mark> marks = command_->sheet.marks;
    marks.push_back(std::move(mark));
    return setMarks(std::move(marks));
}

Edit& Edit::setReading(Reading reading) {
    command_->replace(command_->sheet.reading, std::move(reading));
    return *this;
}

Edit& Edit::addSwap(std::function<void()> swap) {
    command_->swaps.push_back(std::move(swap));
    return *this;
}

void Edit::commit() {
    if (command_->swaps.empty()) return;
    QUndoStack& history = command_->sheet.history;
    history.push(command_.release());
}

}  // namespace myofield::ui
