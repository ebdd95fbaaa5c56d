#pragma once

#include <array>
#include <vector>

#include "core/methods/shape/kernels.hpp"

namespace myofield::shape {

/// Evaluates a population's candidates on one thread. Most of a poll differs from the first
/// candidate only in its pose or in one weight, and reuses that candidate's phi_p or phi_g.
class CpuEvaluator {
public:
    CpuEvaluator(const Batch& batch, const Target& target);

    /// Fills in the energies of the candidates from `first` up to `end`.
    void evaluate(const float* population, int first, int end, int step, float* energies);

private:
    /// phi_p before the shares are scaled to a sum of 1.
    struct Blend {
        std::vector<float> values;
        float shares = 0;
        float squares = 0;
    };

    const Blend& blendOf(const float* genes, const float* leader);
    void blendAll(const float* genes, Blend& blend) const;
    void sampleTarget(Placement placement, float* sampled);
    template <class Energy>
    float compare(Energy energy, const Placement& placement, const Blend& blend,
                  const float* sampled) const;

    Samples samples_;
    Target target_;
    Strategy strategy_;
    Blend leaderBlend_, blend_;
    std::vector<float> leaderSampled_, sampled_;
    bool leaderBlended_ = false;

    // Between the passes of sampleTarget.
    std::vector<int> indices_;
    std::vector<float> across_, down_, above_, below_;
};

}  // namespace myofield::shape
