#include "core/methods/motion/banded.hpp"

#include "core/base/vectorised.hpp"

namespace myofield::motion {

void BandedMatrix::factor() {
    using Quad = double __attribute__((vector_size(32), aligned(8)));
    vectorised([this, reach = reach_] {
        for (int k = 0; k < size_; ++k) {
            double* pivot = &values_[startOf(k)];
            const double inverse = 1 / pivot[0];
            for (int i = 1; i <= reach; ++i) {
                const double times = pivot[i] * inverse;
                if (times == 0) continue;
                double* row = pivot + startOf(i);
                for (int j = 0; i + j <= reach; j += 4)
                    *reinterpret_cast<Quad*>(row + j) -=
                        times * *reinterpret_cast<Quad*>(pivot + i + j);
            }
            pivot[0] = inverse;
            for (int i = 1; i <= reach; ++i) pivot[i] *= inverse;
        }
    });
}

std::vector<PlaneVector> BandedMatrix::solve(std::vector<PlaneVector> values) const {
    values.resize(size_ + reach_);
    vectorised([this, reach = reach_, all = values.data()] {
        for (int k = 0; k < size_; ++k) {
            const double* row = &values_[startOf(k)];
            const PlaneVector known = all[k];
            for (int i = 1; i <= reach; i += 4) {
                for (int j = 0; j < 4; ++j) all[k + i + j] -= row[i + j] * known;
            }
        }
        for (int k = size_ - 1; k >= 0; --k) {
            const double* row = &values_[startOf(k)];
            // The value that was found last is needed last, so that the rows overlap.
            PlaneVector sums[4]{};
            for (int i = reach - 3; i >= 1; i -= 4) {
                for (int j = 0; j < 4; ++j) sums[j] += row[i + j] * all[k + i + j];
            }
            all[k] = all[k] * row[0] - (sums[1] + sums[2] + sums[3]) - sums[0];
        }
    });
    values.resize(size_);
    return values;
}

}  // namespace myofield::motion
