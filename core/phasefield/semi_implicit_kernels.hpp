#pragma once

#include <memory>
#include <vector>

#include "core/phasefield/semi_implicit_scheme.hpp"

namespace myofield::phasefield {

/// A problem made ready for stepping. The matrix is the same in every step.
struct ImplicitProblem {
    const Problem* problem = nullptr;
    solve::RgCsr matrix;
    StepPlan plan;
};

/// The arrays of a batch of problems.
class ImplicitBatch {
public:
    virtual ~ImplicitBatch() = default;
    /// Up to `steps` more steps of each problem that has not ended.
    virtual void advance(std::vector<StepProgress>& progress, long steps) = 0;
    /// u of one problem, which has taken that many steps.
    virtual std::vector<double> field(int index, long steps) = 0;
};

class SemiImplicitKernels : public KernelSet {
public:
    static constexpr std::string_view name = "semi-implicit";
    static std::unique_ptr<SemiImplicitKernels> cpu(int threads);

    virtual std::unique_ptr<ImplicitBatch> batch(std::vector<ImplicitProblem> problems,
                                                 const Evolution& evolution) = 0;
};

}  // namespace myofield::phasefield
