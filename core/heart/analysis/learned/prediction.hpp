#pragma once

#include <span>

#include "core/base/volume.hpp"
#include "core/methods/network/pixel.hpp"

namespace myofield::analysis {

/// Thrown within a learned analysis once its run is cancelled.
struct Stopped {};

/// One way to show a stack to the network.
struct View {
    bool mirrored = false;  ///< top for bottom
    bool reversed = false;  ///< the last slice first

    /// Where row `y` of a slice lies among the frames that are shown in this view.
    template <class Frames>
    auto* rowIn(Frames& shown, int y, int slice, int stack) const {
        return shown.frame(reversed ? shown.slices() - 1 - slice : slice, stack)
            .row(mirrored ? shown.rows() - 1 - y : y);
    }
};

/// A file that is mirrored, or has its slices in the other order, gives these same four.
inline constexpr std::array allViews{View{false, false}, View{true, false}, View{false, true},
                                     View{true, true}};
inline constexpr std::array<View, 1> oneView{};

/// What the network sees in one frame. Whoever changes the one image keeps the other in step.
struct PredictedFrame {
    ImageView<network::Shares> shares;
    ImageView<std::uint8_t> labels;  ///< the likeliest at each pixel

    /// Works out the labels from the shares.
    void relabel() const;
    /// Makes one pixel certain.
    void set(int index, Label label) const {
        labels.data[index] = label;
        shares.data[index] = {};
        shares.data[index][label] = 255;
    }
    /// Takes the mean of one slice's views, which are the stacks of `seen` from `firstStack` on.
    void average(const Volume<network::Shares>& seen, int slice, int firstStack,
                 std::span<const View> views) const;
};

/// The same for several slices and phases.
struct Prediction {
    Volume<network::Shares> shares;
    LabelVolume labels;

    PredictedFrame frame(int slice, int phase = 0) {
        return {shares.frame(slice, phase), labels.frame(slice, phase)};
    }
};

}  // namespace myofield::analysis
