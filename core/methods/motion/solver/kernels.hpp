#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "core/compute/gpu_device.hpp"
#include "core/methods/motion/solver/plan.hpp"

namespace myofield::motion {

/// Frames reach the kernels as 16 bits that span intensities from 0 to 1.
inline constexpr float fullIntensity = 65535;

struct FramePair {
    int fixed = 0;
    int moving = 0;
};

/// One pair's parameters.
using Part = std::vector<float>;

/// Writes `count` values of the frames, which lie end to end, from the value at `first` on. Several
/// threads may call it at once.
using FrameWriter = std::function<void(std::uint16_t* to, std::size_t first, std::size_t count)>;

class Kernels : public KernelSet {
public:
    static constexpr std::string_view name = "motion";
    static std::unique_ptr<Kernels> cpu(int threads);

    /// What their plans must be made for.
    virtual Route route(int dimensions) const = 0;
    /// The frames of all batches to come: `count` values. `threads` serve for all work on the host.
    virtual void setFrames(std::size_t count, const FrameWriter& write, int threads) = 0;
    /// The most pairs that one batch should hold.
    virtual int batchLimit(const Plan& plan) const = 0;
    /// Starts a batch of `count` of the pairs, from `first` on. The caller keeps `plan`.
    virtual void begin(const Plan& plan, std::span<const FramePair> pairs, int first,
                       int count) = 0;
    /// Takes those steps of the plan. A device may still be at work on return.
    virtual void advance(int firstStep, int count) = 0;
    /// Whether any pair has more to do at the last step's level.
    virtual bool unfinished() = 0;
    /// Fills the batch's `parts`, which have the size of the last step's lattice. Returns the mean
    /// cost of a pixel as [step, pair]: negative once the pair is done with that level.
    virtual std::vector<float> read(int stepsTaken, std::span<Part> parts) = 0;
    /// Makes the priors of the next plan: the closedChains() of `steps`, which are all the parts
    /// read for this one. A device has them still.
    virtual void chain(std::span<const Part> steps, int phases) = 0;
};

}  // namespace myofield::motion
