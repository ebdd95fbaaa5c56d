#pragma once

#include <future>
#include <memory>

#include "core/base/volume.hpp"
#include "core/compute/gpu_device.hpp"
#include "core/compute/run_control.hpp"
#include "core/methods/network/pixel.hpp"
#include "core/methods/network/views.hpp"

namespace myofield::network {

/// A model's weights as one back end wants them. Several threads may use it at once.
class Predictor {
public:
    virtual ~Predictor() = default;

    /// See beginPrediction().
    virtual std::future<Volume<Shares>> begin(const Volume<float>& images, Views views, int threads,
                                              const RunControl& control) const = 0;
};

class Kernels : public KernelSet {
public:
    static constexpr std::string_view name = "network";
    static std::unique_ptr<Kernels> cpu(int threads);

    virtual std::unique_ptr<Predictor> prepare(const Weights& weights) const = 0;
};

}  // namespace myofield::network
