#include "core/methods/motion/solver/cells.hpp"

#include <algorithm>
#include <cmath>

namespace myofield::motion {

AxisCells CellPool::add(const LatticeAxis& along, Samples samples, const std::vector<Taps>& values,
                        const std::vector<Taps>& slopes) {
    const int taps = slopes.empty() ? splineTaps : potentialTaps;
    const int each = slopes.empty() ? 1 : 2;
    AxisCells axis{.cells = static_cast<int>(indices.size()),
                   .weights = static_cast<int>(weights.size())};
    axis.starts = axis.cells + samples.count + taps - 1;
    indices.resize(axis.starts + along.nodes + 1);
    weights.resize(weights.size() + values.size() * taps * each);

    int* cells = indices.data() + axis.cells;
    for (int i = 0; i < samples.count; ++i) {
        const Taps& own = values[i];
        cells[i] =
            static_cast<int>(std::floor((samples.at(i) - along.first) / along.step)) + 1 - taps / 2;
        float* to = weights.data() + axis.weights + (i * taps + own.first - cells[i]) * each;
        for (int t = 0; t < own.count; ++t) {
            to[t * each] = own.weights[t];
            if (!slopes.empty()) to[t * each + 1] = slopes[i].weights[t];
        }
    }
    int* starts = indices.data() + axis.starts;
    for (int cell = 2 - taps; cell <= along.nodes; ++cell) {
        starts[cell] =
            static_cast<int>(std::lower_bound(cells, cells + samples.count, cell) - cells);
        axis.widest = std::max(axis.widest, starts[cell] - starts[cell - 1]);
    }
    return axis;
}

}  // namespace myofield::motion
