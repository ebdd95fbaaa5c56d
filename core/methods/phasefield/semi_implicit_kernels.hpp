#pragma once

#include <memory>
#include <vector>

#include "core/methods/phasefield/semi_implicit_scheme.hpp"

namespace myofield::phasefield {

/// A batch made ready for stepping.
struct ImplicitProblems {
    const std::vector<Problem>& problems;
    const Evolution& evolution;
    std::vector<StepPlan> plans;
    std::vector<solve::RgCsr> matrices;  ///< each is empty unless the variant is the plain one
    int threads = 1;
};

/// The arrays of a batch of problems.
class ImplicitBatch {
public:
    virtual ~ImplicitBatch() = default;
    /// Up to `steps` more steps of each problem that has not ended.
    virtual void advance(std::vector<StepProgress>& progress, long steps) = 0;
    virtual std::vector<Image<float>> fields(const std::vector<StepProgress>& progress) = 0;
};

class SemiImplicitKernels : public KernelSet {
public:
    static constexpr std::string_view name = "semi-implicit";
    static std::unique_ptr<SemiImplicitKernels> cpu(int threads);

    virtual std::unique_ptr<ImplicitBatch> batch(ImplicitProblems problems) = 0;
};

}  // namespace myofield::phasefield
