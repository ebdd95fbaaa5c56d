#include "core/methods/phasefield/disc_problem.hpp"

#include <cmath>

#include "core/methods/phasefield/edge_indicator.hpp"

namespace myofield::phasefield {

Problem discProblem(int side) {
    const double step = 1.0 / (side - 1);
    Image<float> image(side, side);
    Image<float> start(side, side);
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            image(x, y) = std::hypot(x * step - 0.5, y * step - 0.5) <= 0.25 ? 0.8F : 0.2F;
            start(x, y) = std::hypot(x * step - 0.45, y * step - 0.5) <= 0.05 ? 1 : 0;
        }
    }
    return {start, edgeIndicator(image, 0.005, 1, step, step), Image<float>(side, side, 100)};
}

Evolution discEvolution(int side, Form form, double endTime) {
    const double step = 1.0 / (side - 1);
    return {.form = form, .stepX = step, .stepY = step, .width = 2 * step, .endTime = endTime};
}

}  // namespace myofield::phasefield
