#pragma once

#include "core/methods/phasefield/kernels.hpp"
#include "gpu/runtime/blas.cuh"

namespace myofield::gpu {

std::unique_ptr<phasefield::Integrator> makeLegendreIntegrator(
    const std::vector<phasefield::Problem>& problems,
    const std::vector<phasefield::Schedule>& schedules, const phasefield::Evolution& evolution,
    int threads);

std::unique_ptr<phasefield::MersonStepper> makeMersonStepper(const phasefield::Problem& problem,
                                                             const phasefield::Evolution& evolution,
                                                             const Blas& blas);

}  // namespace myofield::gpu
