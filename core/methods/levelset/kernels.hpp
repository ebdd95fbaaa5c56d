#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "core/compute/crew.hpp"
#include "core/compute/gpu_device.hpp"
#include "core/methods/levelset/activity.hpp"
#include "core/methods/levelset/rest_watch.hpp"

namespace myofield::levelset {

/// Voxels that follow each other in memory.
struct VoxelRun {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
};

/// One evolution: call load, begin and tune, in that order, before the rest.
class Kernels : public KernelSet {
public:
    static constexpr std::string_view name = "level-set";
    static std::unique_ptr<Kernels> cpu(int threads);

    /// Optional, before load: for kernels that have to move whole volumes through the host.
    virtual void useHostThreads(int) {}
    /// Offers work for the host to do, once, while it waits for the next steps. It may be left
    /// undone.
    virtual void offerIdleWork(const std::function<void()>&) {}
    /// `hints` is empty, or has one value for each voxel. Both must outlive the evolution.
    /// `meanwhile`, unless it is empty, gets the host's threads that loading leaves free.
    virtual void load(VolumeView<float> image, std::span<const Drive> hints,
                      const Crew::Lead& meanwhile) = 0;
    virtual void begin(std::span<const VoxelRun> inside) = 0;
    /// Works out the drive and builds the active list afresh; phi stays as it is.
    virtual void tune(const DriveRule& drive, const StepRule& step, Variant variant) = 0;
    /// Takes that many steps, or stops after the one at which `rest` sees the end.
    virtual std::vector<StepCount> advance(int steps, RestWatch rest) = 0;

    virtual void readPhi(std::span<Phi> phi) const = 0;
    /// The same into values that are all 0, so that a GPU need not send what lies outside.
    virtual void readPhiOntoZeros(std::span<Phi> phi) const { readPhi(phi); }
    /// 1 for each voxel that the next step will update, else 0.
    virtual void readActive(std::span<std::uint8_t> active) = 0;
};

}  // namespace myofield::levelset
