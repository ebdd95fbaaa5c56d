#pragma once

#include "core/base/volume.hpp"
#include "core/methods/network/pixel.hpp"

namespace myofield::analysis {

/// Thrown within a learned analysis once its run is cancelled.
struct Stopped {};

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
