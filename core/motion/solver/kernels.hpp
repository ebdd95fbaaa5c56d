#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "core/compute/gpu_device.hpp"
#include "core/motion/solver/plan.hpp"

namespace myofield::motion {

/// Frames reach the kernels as 16 bits that span intensities from 0 to 1.
inline constexpr float fullIntensity = 65535;

struct FramePair {
    int fixed = 0;
    int moving = 0;
};

/// How far the pairs of a batch have come.
struct Progress {
    /// Pair after pair, on the lattice of the last step's level.
    std::vector<float> parameters;
    /// [step, pair]: the mean cost of a pixel; negative once the pair is done with that level.
    std::vector<float> costs;
};

class Kernels : public KernelSet {
public:
    static constexpr std::string_view name = "motion";
    static std::unique_ptr<Kernels> cpu(int threads);

    /// The frames of all batches to come, which the caller keeps.
    virtual void setFrames(std::span<const std::uint16_t> frames) = 0;
    /// The most pairs that one batch should hold.
    virtual int batchLimit(const Plan& plan) const = 0;
    /// Starts a batch. The caller keeps `plan`. `priors` holds each pair's parameters, if it has
    /// any.
    virtual void begin(const Plan& plan, std::span<const FramePair> pairs,
                       std::span<const float> priors) = 0;
    /// Takes those steps of the plan. Returns whether any pair has more to do at the last one's
    /// level.
    virtual bool advance(int firstStep, int count) = 0;
    virtual Progress read(int stepsTaken) = 0;
};

}  // namespace myofield::motion
