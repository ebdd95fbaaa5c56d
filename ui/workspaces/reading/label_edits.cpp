#include "ui/workspaces/reading/label_edits.hpp"

#include "core/base/masks.hpp"

namespace myofield::ui {
namespace {

/// Puts a pixel of wall wherever the cavity has newly come to touch the outside.
void closeWall(MaskView before, Mask& after) {
    if (std::ranges::count(before, LvMyocardium) == 0) return;
    for (int y = 0; y < after.rows(); ++y) {
        for (int x = 0; x < after.columns(); ++x) {
            if (after(x, y) != LvCavity) continue;
            for (const auto& [u, v] : {PixelIndex{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}}) {
                if (!before.contains(u, v) || after(u, v) == LvCavity) continue;
                if (before(x, y) != LvCavity || before(u, v) != after(u, v))
                    after(u, v) = LvMyocardium;
            }
        }
    }
}

}  // namespace

Mask enclosedBy(MaskView labels, Label label) {
    Mask inside(labels);
    for (std::uint8_t& value : inside) {
        value = value == label || (label == LvMyocardium && value == LvCavity);
    }
    return inside;
}

Mask withContour(MaskView labels, Label label, MaskView inside) {
    // What a contour leaves goes to the nearest tissue outside it.
    const Image<float> toBackground = distanceTo(maskOfLabel(labels, Background));
    const Label neighbour = label == LvCavity ? LvMyocardium : RvCavity;
    const Image<float> toNeighbour = distanceTo(maskOfLabel(labels, neighbour));
    Mask after(labels);
    for (std::size_t i = 0; i < after.size(); ++i) {
        if (inside.data[i] != 0) {
            after[i] = std::max<std::uint8_t>(after[i], label);  // the values rise inwards
        } else if (after[i] == label) {
            after[i] =
                label != RvCavity && toNeighbour[i] <= toBackground[i] ? neighbour : Background;
        }
    }
    closeWall(labels, after);
    return after;
}

Mask withBrush(MaskView labels, Label label, MaskView brush, bool erase) {
    Mask inside = enclosedBy(labels, label);
    for (std::size_t i = 0; i < inside.size(); ++i) {
        if (brush.data[i] != 0) inside[i] = !erase;
    }
    Mask after = withContour(labels, label, inside);
    if (label == LvMyocardium && !erase) {
        // Unlike its contour, the wall's brush also takes from the cavity.
        for (std::size_t i = 0; i < after.size(); ++i) {
            if (brush.data[i] != 0) after[i] = LvMyocardium;
        }
    }
    return after;
}

}  // namespace myofield::ui
