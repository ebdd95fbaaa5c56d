#pragma once

#include <array>

#include "core/base/volume.hpp"
#include "core/methods/network/pixel.hpp"

namespace myofield::network {

/// One way to show a stack to the network.
struct View {
    bool mirrored = false;  ///< top for bottom
    bool reversed = false;  ///< the last slice first
    bool operator==(const View&) const = default;
};

/// Up to four views. Their stacks follow each other, phase by phase.
class Views {
public:
    /// The stack as it is.
    constexpr Views() = default;
    constexpr explicit Views(View only) : views_{only} {}
    /// A file that is mirrored, or has its slices in the other order, gives these same four.
    static constexpr Views all() {
        Views four;
        four.views_ = {{{false, false}, {true, false}, {false, true}, {true, true}}};
        four.count_ = 4;
        return four;
    }

    MYOFIELD_HD int count() const { return count_; }
    bool plain() const { return *this == Views(); }
    Extent shown(Extent images) const {
        return {images.columns, images.rows, images.slices, images.phases * count_};
    }
    /// Where row `y` of a frame of the images starts, as shown in one of the views.
    MYOFIELD_HD std::size_t rowStart(const Extent& images, int y, int slice, int phase,
                                     int view) const {
        return images.index(0, views_[view].mirrored ? images.rows - 1 - y : y,
                            views_[view].reversed ? images.slices - 1 - slice : slice,
                            phase * count_ + view);
    }
    /// One share's mean over the views, from its sum.
    MYOFIELD_HD std::uint8_t mean(int sum) const {
        return static_cast<std::uint8_t>(static_cast<float>(sum) *
                                         (1 / static_cast<float>(count_)));
    }
    bool operator==(const Views&) const = default;

private:
    std::array<View, 4> views_{};
    int count_ = 1;
};

}  // namespace myofield::network
