#include "ui/model/edit.hpp"

#include <QScopeGuard>
#include <QUndoStack>

#include "core/base/error.hpp"
#include "ui/model/frame_delta.hpp"

namespace myofield::ui {
namespace {

/// All but the volumes, which undo keeps as differences, and the parameters, which it leaves alone.
void swapAnnotations(work::Work& one, work::Work& other) {
    std::swap(one, other);
    std::swap(one.labels, other.labels);
    std::swap(one.mask, other.mask);
    std::swap(one.parameters, other.parameters);
}

}  // namespace

/// Every change is a swap of old and new, so undo and redo are the same thing.
class Edit::Command : public QUndoCommand {
public:
    explicit Command(Edit& edit)
        : QUndoCommand(edit.text_),
          document_(edit.document_),
          swaps_(std::move(edit.swaps_)),
          frames_(std::move(edit.frames_)) {}

    void undo() override { redo(); }

    void redo() override {
        for (const auto& swap : swaps_) swap();
        if (applied_ && frames_.size() == 1) {
            Q_EMIT document_.revisited(frames_.begin()->slice, frames_.begin()->phase);
        }
        applied_ = true;
    }

private:
    Document& document_;
    std::vector<std::function<void()>> swaps_;
    std::set<work::FrameIndex> frames_;
    bool applied_ = false;
};

Edit::Edit(Document& document, const QString& text) : document_(document), text_(text) {
    work::Work annotations;
    swapAnnotations(present(), annotations);
    const auto putBack = qScopeGuard([&] { swapAnnotations(present(), annotations); });
    after_ = annotations;
    after_.parameters = present().parameters;
}

work::Work& Edit::present() {
    return document_.exam_.stacks[document_.stackIndex()];
}

LabelVolume& Edit::copyOf(LabelVolume work::Work::*layer) {
    if ((after_.*layer).empty()) after_.*layer = present().*layer;
    return after_.*layer;
}

Edit& Edit::apply(const std::function<void(work::Work&)>& change) {
    copyOf(&work::Work::labels);
    copyOf(&work::Work::mask);
    changesReading_ = true;
    change(after_);
    return *this;
}

Edit& Edit::setFrame(Layer layer, int slice, int phase, MaskView pixels) {
    const Extent extent = after_.stack->pixels.extent();
    if (pixels.columns != extent.columns || pixels.rows != extent.rows || slice < 0 ||
        slice >= extent.slices || phase < 0 || phase >= extent.phases) {
        fail("the labels do not fit the image, which is ", toText(extent));
    }
    LabelVolume& volume = copyOf(layer == Layer::Mask ? &work::Work::mask : &work::Work::labels);
    changesReading_ |= layer == Layer::Labels;
    if (volume.empty()) volume = LabelVolume(extent);
    volume.setFrame(slice, phase, pixels);
    return *this;
}

Edit& Edit::setMarks(std::vector<Mark> marks) {
    after_.marks = std::move(marks);
    return *this;
}

Edit& Edit::addMark(Mark mark) {
    frames_.insert({mark.slice, mark.phase});
    after_.marks.push_back(std::move(mark));
    return *this;
}

Edit& Edit::addSwap(std::function<void()> swap) {
    swaps_.push_back(std::move(swap));
    return *this;
}

void Edit::commit() {
    work::Work& present = this->present();
    const Extent extent = present.stack->pixels.extent();
    const Mask blank(extent.columns, extent.rows);
    for (const auto layer : {&work::Work::labels, &work::Work::mask}) {
        LabelVolume& volume = present.*layer;
        const LabelVolume wanted = std::exchange(after_.*layer, {});
        for (int index = 0; !wanted.empty() && index < extent.slices * extent.phases; ++index) {
            const work::FrameIndex at{index % extent.slices, index / extent.slices};
            const MaskView before =
                volume.empty() ? blank.view() : volume.frame(at.slice, at.phase);
            const MaskView after = wanted.frame(at.slice, at.phase);
            if (std::equal(before.begin(), before.end(), after.begin())) continue;
            frames_.insert(at);
            addSwap([&volume, extent, at, delta = FrameDelta(before, after)] {
                if (volume.empty()) volume = LabelVolume(extent);
                delta.apply(volume.frame(at.slice, at.phase));
            });
        }
    }
    // With the volumes out of the way, the rest is compared as a whole.
    work::Work before;
    swapAnnotations(present, before);
    before.parameters = after_.parameters;
    const bool differs = before != after_;
    swapAnnotations(present, before);
    if (differs) {
        addSwap(
            [&present, other = std::move(after_)]() mutable { swapAnnotations(present, other); });
    }
    if (changesReading_ && !swaps_.empty())
        addSwap([&document = document_] { ++document.readingRevision_; });
    if (!swaps_.empty()) document_.undoStack().push(new Command(*this));
}

}  // namespace myofield::ui
