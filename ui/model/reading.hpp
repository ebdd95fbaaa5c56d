#pragma once

#include "core/heart/analysis/analysis.hpp"
#include "core/heart/measures/measures.hpp"

namespace myofield::ui {

/// What goes with the whole-heart labels.
struct Reading {
    std::optional<analysis::Click> lv;
    std::optional<analysis::Click> rv;
    std::vector<analysis::Stroke> strokes;
    /// The reader's frames, which no run overwrites.
    std::vector<analysis::FrameIndex> corrected;
    /// Those of them that were carried from another frame. A later carry may replace these.
    std::vector<analysis::FrameIndex> carried;
    std::vector<analysis::Doubt> doubts;
    std::vector<std::string> warnings;  ///< of the last run
    study::Settings settings;

    bool operator==(const Reading&) const = default;

    bool isCorrected(analysis::FrameIndex frame) const {
        return std::ranges::count(corrected, frame) > 0;
    }
    bool isCarried(analysis::FrameIndex frame) const {
        return std::ranges::count(carried, frame) > 0;
    }

    const analysis::Doubt* doubtAbout(analysis::FrameIndex frame) const {
        const auto found = std::ranges::find(doubts, frame, &analysis::Doubt::frame);
        return found == doubts.end() ? nullptr : &*found;
    }

    /// The reader has drawn on the frame, which settles any doubt about it.
    void claim(analysis::FrameIndex frame) {
        if (!isCorrected(frame)) corrected.push_back(frame);
        std::erase(carried, frame);
        std::erase_if(doubts,
                      [frame](const analysis::Doubt& doubt) { return doubt.frame == frame; });
    }
};

}  // namespace myofield::ui
