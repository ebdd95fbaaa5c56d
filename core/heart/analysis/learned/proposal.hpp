#pragma once

#include "core/heart/analysis/learned/evidence.hpp"
#include "core/heart/analysis/learned/finding.hpp"

namespace myofield::analysis {

/// The network's probabilities for a stack, which fill up phase by phase.
class Proposal {
public:
    Proposal(const Setting& setting, const Place& place);

    /// Has the network look at those phases, in place of any earlier look.
    void see(std::span<const int> phases, std::span<const View> views);
    /// Puts other probabilities in one frame, and weighs them.
    void replace(FrameIndex at, ImageView<const network::Shares> shares);

    int slices() const { return shares_.slices(); }
    int phases() const { return shares_.phases(); }
    /// In how many views that phase was seen; 0 if it was not yet.
    int viewsOf(int phase) const { return views_[phase]; }
    const Window& window() const { return place_.window; }
    /// Only for a phase that has been seen.
    ImageView<const network::Shares> shares(FrameIndex at) const {
        return shares_.frame(at.slice, at.phase);
    }
    Evidence& of(Structure structure, FrameIndex at) {
        return evidence_(at.slice, at.phase)[static_cast<std::size_t>(structure)];
    }
    const Evidence& of(Structure structure, FrameIndex at) const {
        return evidence_(at.slice, at.phase)[static_cast<std::size_t>(structure)];
    }

    /// The slice that lies `depth` slices from the stack's basal end.
    int slice(int depth) const { return baseFirst ? depth : slices() - 1 - depth; }
    bool baseFirst = true;

private:
    Place place_;
    Viewer viewer_;
    int threads_;
    Volume<network::Shares> shares_;
    Image<std::array<Evidence, structureTable.size()>> evidence_;
    std::vector<int> views_;
};

/// The probabilities, from 0 to 1, at a point of the window. Beyond it lies background.
inline std::array<float, network::classes> probabilitiesAt(ImageView<const network::Shares> shares,
                                                           ImagePoint point) {
    if (!(point.x >= 0 && point.y >= 0 && point.x < shares.columns - 1 &&
          point.y < shares.rows - 1)) {
        return {1, 0, 0, 0};
    }
    const int x = static_cast<int>(point.x);
    const int y = static_cast<int>(point.y);
    const auto across = static_cast<float>(point.x - x);
    const auto down = static_cast<float>(point.y - y);
    const network::Shares* upper = &shares(x, y);
    const network::Shares* lower = upper + shares.columns;
    using Four = float __attribute__((vector_size(16)));
    const auto widened = [](const network::Shares& one) {
        using Words = int __attribute__((vector_size(16)));
        const auto word = static_cast<int>(network::packed(one));
        return __builtin_convertvector(Words{word, word, word, word} >> Words{0, 8, 16, 24} & 255,
                                       Four);
    };
    const auto along = [&](const network::Shares* row) {
        return (1 - across) * widened(row[0]) + across * widened(row[1]);
    };
    const Four mixed = ((1 - down) * along(upper) + down * along(lower)) * (1 / 255.0F);
    return {mixed[0], mixed[1], mixed[2], mixed[3]};
}

/// The probability of one label in one phase, as [x, y, slice] on the stack's grid. Throws an Error
/// if the network finds no heart.
Volume<float> probabilityOf(const Stack& stack, const network::Model& model, Label label, int phase,
                            const Backend& backend);

}  // namespace myofield::analysis
