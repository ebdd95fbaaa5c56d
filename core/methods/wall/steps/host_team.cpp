#include "core/methods/wall/steps/host_team.hpp"

namespace myofield::wall {

constexpr Waves hostWaves = makeWaves();

// Quickselect without branches: on so few values std::nth_element spends its time on
// mispredictions.
__attribute__((noinline)) float HostTeam::quantile(int rows, double share) const {
    std::array<float, std::size_t{listRows} * rays> first;
    std::array<float, std::size_t{listRows} * rays> second;
    float* values = first.data();
    float* spare = second.data();
    int count = 0;
    for (int row = 0; row < rows; ++row) {
        for (const float value : scratch.list[row]) {
            values[count] = value;
            count += value < absent ? 1 : 0;
        }
    }
    if (count == 0) return 0;
    for (int rank = rankOf(share, count);;) {
        const float a = values[0];
        const float b = values[count / 2];
        const float pivot = within(values[count - 1], lesser(a, b), greater(a, b));
        int below = 0;
        int above = 0;
        for (int i = 0; i < count; ++i) {
            const float value = values[i];
            values[below] = spare[above] = value;
            below += value < pivot ? 1 : 0;
            above += value > pivot ? 1 : 0;
        }
        if (rank < below) {
            count = below;
        } else if (rank < count - above) {
            return pivot;
        } else {
            rank -= count - above;
            count = above;
            std::swap(values, spare);
        }
    }
}

}  // namespace myofield::wall
