#pragma once

#include <span>

#include "core/base/sampling.hpp"
#include "core/base/stack.hpp"
#include "core/heart/analysis/learned/prediction.hpp"
#include "core/heart/analysis/learned/window.hpp"
#include "core/methods/network/network.hpp"

namespace myofield::analysis {

/// What a learned analysis reads and runs on.
struct Setting {
    const Stack& stack;
    const network::Model& model;
    const Backend& backend;
    RunControl& control;
};

/// Shows the network some slices through a window, normalised as training/intensities.py does.
class Viewer {
public:
    /// Shading and brightness are measured in `phase`, and corrected alike in all phases.
    Viewer(const Setting& setting, const Window& window, std::vector<int> slices, int phase);

    /// The normalised images, at [x, y, place in `slices`, place in `phases`].
    Volume<float> cutOut(std::span<const int> phases) const;
    /// The mean of the views' probabilities for those. A GPU works on it until get() is called.
    std::future<Prediction> predict(Volume<float> images, network::Views views) const;

private:
    using Block = std::array<float, SampleBlock::size>;

    void placeSamples();
    void measureRange(int phase);
    /// One block of the window's pixels: from 0 for black to about 1 for white, and 0 beyond the
    /// image.
    Block sample(ImageView<const float> frame, std::size_t block) const;
    void measureShading(int phase);
    void flattenShading(const Image<float>& roots);
    void standardise(const Image<float>& sums, const Image<float>& sumsOfSquares);
    void normalise(ImageView<const float> frame, ImageView<float> into) const;

    Setting setting_;
    Window window_;
    std::vector<int> slices_;
    Image<float> inside_;  ///< 1 where the window lies on the image
    std::size_t samplesPerPixel_ = 1;
    std::vector<SampleBlock> samples_;  ///< that many for each block of the window's pixels
    Region source_;                     ///< the part of a frame that they read
    float black_ = 0;
    float white_ = 1;
    Image<float> gain_;
    float offset_ = 0;
};

}  // namespace myofield::analysis
