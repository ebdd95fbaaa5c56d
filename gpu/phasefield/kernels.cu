#include <optional>

#include "gpu/phasefield/integrators.cuh"
#include "gpu/runtime/kernel_registry.cuh"

namespace myofield::gpu {
namespace {

using namespace phasefield;

class PhaseFieldKernels final : public Kernels {
public:
    std::unique_ptr<Integrator> legendre(const std::vector<Problem>& problems,
                                         std::vector<Schedule> schedules,
                                         const Evolution& evolution, int threads) override {
        return makeLegendreIntegrator(problems, schedules, evolution, threads);
    }

    std::unique_ptr<MersonStepper> merson(const Problem& problem,
                                          const Evolution& evolution) override {
        if (!blas_) blas_.emplace();
        return makeMersonStepper(problem, evolution, *blas_);
    }

private:
    std::optional<Blas> blas_;  ///< the default form never pays for starting cuBLAS
};

const Provide<PhaseFieldKernels> provided;

}  // namespace
}  // namespace myofield::gpu
