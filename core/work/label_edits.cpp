#include "core/work/label_edits.hpp"

#include "core/base/error.hpp"
#include "core/base/masks.hpp"

namespace myofield::work {
namespace {

/// Puts a pixel of wall wherever the cavity has newly come to touch the outside, or all round it if
/// the wall is new. A gap that was there before may be the outflow tract, and stays.
void closeWall(MaskView before, Mask& after) {
    const bool newWall = std::ranges::count(before, LvMyocardium) == 0;
    if (newWall && std::ranges::count(after, LvMyocardium) == 0) return;
    for (int y = 0; y < after.rows(); ++y) {
        for (int x = 0; x < after.columns(); ++x) {
            if (after(x, y) != LvCavity) continue;
            for (const auto& [u, v] : {PixelIndex{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}}) {
                if (!before.contains(u, v) || after(u, v) == LvCavity) continue;
                if (newWall || before(x, y) != LvCavity || before(u, v) != after(u, v))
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
    if (label != RvCavity) closeWall(labels, after);
    return after;
}

Mask withOutline(MaskView labels, Label label, MaskView inside) {
    // A hand that cuts a corner of the cavity leaves a thin wall there.
    constexpr double mostLeftOut = 0.1;
    double cavity = 0;
    double leftOut = 0;
    for (std::size_t i = 0; i < labels.size(); ++i) {
        cavity += labels.data[i] == LvCavity;
        leftOut += labels.data[i] == LvCavity && inside.data[i] == 0;
    }
    if (label == LvMyocardium && leftOut > mostLeftOut * cavity) {
        fail("the wall's contour must go round the LV cavity: draw it again, or the cavity first");
    }
    return withContour(labels, label, inside);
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

}  // namespace myofield::work
