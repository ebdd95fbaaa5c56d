#pragma once

#include "core/compute/linear/rgcsr.hpp"
#include "core/methods/phasefield/kernels.hpp"

namespace myofield::phasefield {

/// I - tau div g grad, with rows of the identity on the border.
solve::RgCsr implicitMatrix(const Image<float>& edges, const Evolution& evolution, double tau);

/// A linear solve that does not converge ends the run as Diverged, with a warning that says so.
std::unique_ptr<Integrator> semiImplicitIntegrator(const std::vector<Problem>& problems,
                                                   const Evolution& evolution,
                                                   const Backend& backend);

}  // namespace myofield::phasefield
