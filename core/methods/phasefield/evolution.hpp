#pragma once

#include <functional>
#include <vector>

#include "core/base/image.hpp"
#include "core/compute/linear/gmres_options.hpp"
#include "core/compute/run_control.hpp"
#include "core/compute/summary.hpp"

// The Allen-Cahn equation of Oberhuber et al., with u = 0 on the border and the contour at 1/2:
//
//     du/dt = div(g grad u) + g (u (1 - u) (u - 1/2) / xi^2 + F |grad u|)
//
// Any unit of length will do, used throughout. A flat front moves at g F, and one of curvature k
// at g (F - k).
namespace myofield::phasefield {

/// One slice, or a crop of one. The images have the same size.
struct Problem {
    /// u, from 0 to 1. In the default form it may be empty throughout a batch, and is then 1 where
    /// F is positive.
    Image<float> start;
    Image<float> edges;    ///< g, above 0 and at most 1; empty if it is 1 throughout
    Image<float> forcing;  ///< F: positive grows, negative shrinks
};

enum class Form {
    Default,       ///< Runge-Kutta-Legendre in single precision, only near the front
    Published,     ///< Runge-Kutta-Merson in double precision
    SemiImplicit,  ///< GMRES in double precision
};

/// What the problems of one batch share.
struct Evolution {
    Form form = Form::Default;
    double stepX = 1;  ///< between pixels
    double stepY = 1;
    double width = 2;         ///< xi
    double endTime = 0;       ///< 0 runs each problem until its front rests
    double tolerance = 1e-3;  ///< Merson's, on the error of one step
    long maxSteps = 1'000'000;
    solve::GmresOptions gmres;
};

struct Evolved {
    std::vector<Image<float>> fields;
    Summary summary;
    long linearIterations = 0;  ///< of GMRES, over all problems
};

using FieldPreview = std::function<void(const std::vector<Image<float>>& fields, long steps)>;

/// Solves a batch of problems, which may differ in size. Each gets the result that it would alone.
Evolved evolve(const std::vector<Problem>& problems, const Evolution& evolution,
               const Backend& backend, RunControl& control, const FieldPreview& preview = {});

}  // namespace myofield::phasefield
