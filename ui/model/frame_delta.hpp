#pragma once

#include "core/base/image.hpp"

namespace myofield::ui {

/// The exclusive-or of two versions of a frame, as runs. Applied to either, it gives the other.
class FrameDelta {
public:
    FrameDelta(MaskView before, MaskView after) {
        for (std::size_t i = 0; i < before.size(); ++i) {
            const auto bits = static_cast<std::uint8_t>(before.data[i] ^ after.data[i]);
            if (bits == 0) continue;
            if (runs_.empty() || runs_.back().end != i || runs_.back().bits != bits) {
                runs_.push_back({static_cast<std::uint32_t>(i), 0, bits});
            }
            runs_.back().end = static_cast<std::uint32_t>(i + 1);
        }
    }

    void apply(ImageView<std::uint8_t> frame) const {
        for (const Run& run : runs_) {
            for (std::uint32_t i = run.begin; i < run.end; ++i) frame.data[i] ^= run.bits;
        }
    }

private:
    struct Run {
        std::uint32_t begin;
        std::uint32_t end;
        std::uint8_t bits;
    };
    std::vector<Run> runs_;
};

}  // namespace myofield::ui
