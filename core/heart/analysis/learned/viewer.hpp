#pragma once

#include <span>

#include "core/base/stack.hpp"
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

/// Thrown within a learned analysis once its run is cancelled.
struct Stopped {};

/// One way to show a stack to the network.
struct View {
    bool mirrored = false;  ///< top for bottom
    bool reversed = false;  ///< the last slice first
};

/// A file that is mirrored, or has its slices in the other order, gives these same four.
inline constexpr std::array allViews{View{false, false}, View{true, false}, View{false, true},
                                     View{true, true}};
inline constexpr std::array<View, 1> oneView{};

/// Shows the network some slices through a window, normalised as training/intensities.py does.
class Viewer {
public:
    /// Shading and brightness are measured in `phase`, and corrected alike in all phases.
    Viewer(const Setting& setting, const Window& window, std::vector<int> slices, int phase);

    /// The mean of the views' probabilities, at [x, y, place in `slices`, place in `phases`].
    Volume<network::Shares> predict(std::span<const int> phases, std::span<const View> views) const;

private:
    /// Where one sample lies among four of the stack's pixels.
    struct Tap {
        int corner = 0;
        float across = 0;
        float down = 0;
    };

    void placeTaps();
    void measureRange(int phase);
    /// From 0 for black to about 1 for white, and 0 beyond the image.
    Image<float> cutOut(int slice, int phase) const;
    void flattenShading(const Image<float>& roots);
    void standardise(const std::vector<Image<float>>& images);

    Setting setting_;
    Window window_;
    std::vector<int> slices_;
    Image<float> inside_;    ///< 1 where the window lies on the image
    std::vector<Tap> taps_;  ///< one or more for each of the window's pixels, as whole images
    float black_ = 0;
    float white_ = 1;
    Image<float> gain_;
    float offset_ = 0;
};

/// The likeliest label of each pixel.
std::vector<std::uint8_t> likeliestLabels(std::span<const network::Shares> shares);

}  // namespace myofield::analysis
