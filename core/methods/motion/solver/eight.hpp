#pragma once

// Eight lanes on the CPU, where the compiler does not find the shuffles itself. They pass by
// reference, since a vector's place in a call depends on the instruction set.
namespace myofield::motion {

using Four = float __attribute__((vector_size(16)));
using Eight = float __attribute__((vector_size(32)));

/// Transposes the four low halves, and the four high ones.
inline void transposeHalves(Eight (&rows)[4]) {
    const Eight low01 = __builtin_shufflevector(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13);
    const Eight high01 = __builtin_shufflevector(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15);
    const Eight low23 = __builtin_shufflevector(rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13);
    const Eight high23 = __builtin_shufflevector(rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15);
    rows[0] = __builtin_shufflevector(low01, low23, 0, 1, 8, 9, 4, 5, 12, 13);
    rows[1] = __builtin_shufflevector(low01, low23, 2, 3, 10, 11, 6, 7, 14, 15);
    rows[2] = __builtin_shufflevector(high01, high23, 0, 1, 8, 9, 4, 5, 12, 13);
    rows[3] = __builtin_shufflevector(high01, high23, 2, 3, 10, 11, 6, 7, 14, 15);
}

/// planes[j][i] = quadAt(i)[j], for eight values of i.
template <class QuadAt>
void splitQuads(const QuadAt& quadAt, Eight (&planes)[4]) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i)
        planes[i] = __builtin_shufflevector(quadAt(i), quadAt(i + 4), 0, 1, 2, 3, 4, 5, 6, 7);
    transposeHalves(planes);
}

inline void storeEight(float* to, const Eight& values) {
    using Loose = float __attribute__((vector_size(32), aligned(4)));
    *reinterpret_cast<Loose*>(to) = values;
}

}  // namespace myofield::motion
