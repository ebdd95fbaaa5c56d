#pragma once

#include "core/heart/analysis/learned/evidence.hpp"
#include "core/heart/analysis/learned/finding.hpp"

namespace myofield::analysis {

/// The network's probabilities for a stack, which fill up phase by phase.
class Proposal {
public:
    Proposal(const Setting& setting, const Place& place);

    /// The images of some phases, ready for the network.
    struct Cuttings {
        std::vector<int> phases;
        Volume<float> images;
    };
    /// Some phases that the network has begun on.
    struct Look {
        std::vector<int> phases;
        int views = 0;
        std::future<Prediction> seen;
    };

    Cuttings cutOut(std::span<const int> phases) const {
        return {{phases.begin(), phases.end()}, viewer_.cutOut(phases)};
    }
    Look begin(Cuttings cuttings, network::Views views) const;
    /// Takes what the network saw, in place of any earlier look at those phases.
    void take(Look look);
    /// Updates the evidence from the frame's shares and labels.
    void weighFrame(FrameIndex at);

    int slices() const { return evidence_.columns(); }
    int phases() const { return evidence_.rows(); }
    /// In how many views that phase was seen; 0 if it was not yet.
    int viewsOf(int phase) const { return phases_[phase].views; }
    const Window& window() const { return place_.window; }
    /// Only for a phase that has been seen.
    PredictedFrame frame(FrameIndex at) const {
        return phases_[at.phase].seen->frame(at.slice, phases_[at.phase].index);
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
    struct SeenPhase {
        std::shared_ptr<Prediction> seen;  ///< with the other phases of its look
        int index = 0;
        int views = 0;
    };

    Place place_;
    Viewer viewer_;
    int threads_;
    Image<std::array<Evidence, structureTable.size()>> evidence_;
    std::vector<SeenPhase> phases_;
};

/// The probability of one label in one phase, as [x, y, slice] on the stack's grid. Throws an Error
/// if the network finds no heart.
Volume<float> probabilityOf(const Stack& stack, const network::Model& model, Label label, int phase,
                            const Backend& backend);

}  // namespace myofield::analysis
