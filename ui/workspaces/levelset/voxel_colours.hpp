#pragma once

#include <QColor>

#include "core/methods/segment/segmentation.hpp"

namespace myofield::ui {

inline constexpr QColor segmentedColour(0x2f, 0xd0, 0x6a);
inline constexpr QColor activeColour(0xff, 0x32, 0x32);

/// The overlay of the phase on show: the solver's state if there is one, else the mask.
struct VoxelColours {
    std::shared_ptr<const SegmentationFrame> frame;
    const LabelVolume& mask;
    int phase = 0;

    /// Not premultiplied.
    QRgb operator()(int x, int y, int slice) const {
        if (frame && !frame->active.empty() && frame->active(x, y, slice) != 0) {
            return withAlpha(activeColour, 220);
        }
        const bool inside = frame ? frame->field(x, y, slice) > 0.5F
                                  : !mask.empty() && mask(x, y, slice, phase) != 0;
        return inside ? withAlpha(segmentedColour, 130) : 0;
    }

private:
    static QRgb withAlpha(const QColor& colour, int alpha) {
        return qRgba(colour.red(), colour.green(), colour.blue(), alpha);
    }
};

}  // namespace myofield::ui
