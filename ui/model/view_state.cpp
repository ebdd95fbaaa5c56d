#include "ui/model/view_state.hpp"

#include "core/base/error.hpp"

namespace myofield::ui {
namespace {

/// Real time where the heart rate is known, and otherwise one beat a second.
int frameMilliseconds(const Stack& stack) {
    const double beat = 60'000 / std::clamp(stack.heartRateBpm.value_or(60), 20.0, 240.0);
    return static_cast<int>(std::clamp(beat / stack.pixels.phases(), 16.0, 500.0));
}

}  // namespace

ViewState::ViewState(const Document& document) : document_(document) {
    cine_.setTimerType(Qt::PreciseTimer);
    connect(&cine_, &QTimer::timeout, this, [this] { showFrame(slice_, phase_ + 1); });
    connect(&document, &Document::revisited, this, &ViewState::showFrame);
    connect(&document, &Document::leavingStack, this, [this](bool closingStudy) {
        left_[document_.stackIndex()] = toJson();
        if (closingStudy) left_.clear();
    });
    // The frame is valid before anyone else hears of the new stack, since this connects first.
    connect(&document, &Document::stackChanged, this, [this] {
        cine_.stop();
        slice_ = document_.stack()->pixels.slices() / 2;
        phase_ = 0;
        // Queued, so that observers first drop what they computed from the last stack.
        QTimer::singleShot(0, this, [this] {
            Q_EMIT playingChanged();
            Q_EMIT frameChanged();
            Q_EMIT displayChanged();
        });
        const QSignalBlocker quiet(this);
        substitutePicture(nullptr, {});
        resetDisplay();
        restore(left_[document_.stackIndex()]);
    });
}

Json ViewState::toJson() const {
    return Json::object({{"slice", slice_},
                         {"phase", phase_},
                         {"level", window_.level},
                         {"width", window_.width},
                         {"zoom", zoom_},
                         {"centre_x", centre_.x},
                         {"centre_y", centre_.y}});
}

void ViewState::restore(const Json& kept) {
    for (const Json form = toJson(); const auto& member : form.items()) {
        if (!kept.contains(member.key()) || !kept[member.key()].is_number()) return;
    }
    const auto number = [&](const char* key) { return kept[key].get<double>(); };
    const auto index = [&](const char* key) {
        return static_cast<int>(std::clamp<double>(number(key), 0, maxFrames));
    };
    showFrame(index("slice"), index("phase"));
    setWindow({number("level"), number("width"), window_.inverted});
    lookAt({number("centre_x"), number("centre_y")}, number("zoom"));
}

void ViewState::showFrame(int slice, int phase) {
    if (!document_.isOpen()) return;
    const Extent extent = document_.stack()->pixels.extent();
    slice = std::clamp(slice, 0, extent.slices - 1);
    phase = (phase % extent.phases + extent.phases) % extent.phases;
    if (slice == slice_ && phase == phase_) return;
    slice_ = slice;
    phase_ = phase;
    Q_EMIT frameChanged();
}

void ViewState::setWindow(DisplayWindow window) {
    if (!std::isfinite(window.level + window.width) || window.width <= 0) return;
    window_ = window;
    Q_EMIT displayChanged();
}

void ViewState::lookAt(ImagePoint centre, double zoom) {
    if (!document_.isOpen() || !std::isfinite(centre.x + centre.y + zoom)) return;
    const Extent extent = document_.stack()->pixels.extent();
    const double closest = std::max({16, extent.columns / 16, extent.rows / 16});
    zoom_ = std::clamp(zoom, 0.25, closest);
    centre_ = {std::clamp(centre.x, 0.0, extent.columns - 1.0),
               std::clamp(centre.y, 0.0, extent.rows - 1.0)};
    Q_EMIT displayChanged();
}

void ViewState::resetDisplay() {
    if (!document_.isOpen()) return;
    const Stack& stack = *document_.stack();
    window_ = automaticWindow(stack.pixels, stack.inverted);
    lookAt({(stack.pixels.columns() - 1) / 2.0, (stack.pixels.rows() - 1) / 2.0}, 1);
}

void ViewState::substitutePicture(std::shared_ptr<const Volume<float>> pixels,
                                  const QString& note) {
    if (pixels && pixels->extent() != document_.stack()->pixels.extent()) {
        fail("the filtered images do not have the size of the stack");
    }
    pictureNote_ = pixels ? note : QString();
    substitute_ = std::move(pixels);
    Q_EMIT displayChanged();
}

ImageView<const float> ViewState::picture() const {
    return (substitute_ ? *substitute_ : document_.stack()->pixels).frame(slice_, phase_);
}

void ViewState::setOverlaysShown(bool shown) {
    overlaysShown_ = shown;
    Q_EMIT displayChanged();
}

void ViewState::setBrushRadiusMm(double radius) {
    brushRadiusMm_ = std::clamp(radius, 0.5, 40.0);
    Q_EMIT displayChanged();
}

void ViewState::setPlaying(bool playing) {
    if (playing && document_.isOpen() && document_.stack()->pixels.phases() > 1) {
        cine_.start(frameMilliseconds(*document_.stack()));
    } else {
        cine_.stop();
    }
    Q_EMIT playingChanged();
}

}  // namespace myofield::ui
