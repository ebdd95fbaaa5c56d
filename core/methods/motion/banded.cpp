#include "core/methods/motion/banded.hpp"

#include <algorithm>

#include "core/base/flush_denormals.hpp"
#include "core/base/vectorised.hpp"

namespace myofield::motion {
namespace {

using Lanes = float __attribute__((vector_size(32), aligned(4)));

Lanes* lanesAt(float* values) {
    return reinterpret_cast<Lanes*>(values);
}

const Lanes* lanesAt(const float* values) {
    return reinterpret_cast<const Lanes*>(values);
}

}  // namespace

BandedMatrix::BandedMatrix(int size, int reach)
    : size_(size),
      reach_(reach),
      width_((reach + 2 * lanes - 1) / lanes * lanes),
      values_(static_cast<std::size_t>(size) * width_),
      inversePivots_(size) {}

void BandedMatrix::factor() {
    const FlushDenormals flush;
    vectorised([this, vectors = width_ / lanes] {
        for (int k = 0; k < size_; ++k) {
            const int first = firstColumn(k);
            float* pivot = &(*this)(k, first);
            const float inverse = inversePivots_[k] = 1 / pivot[k - first];
            std::fill(pivot, pivot + (k - first) + 1, 0.0F);
            for (int row = k + 1, last = std::min(k + reach_, size_ - 1); row <= last; ++row) {
                const float times = pivot[row - first] * inverse;
                const int skipped = (row - first) / lanes;
                Lanes* own = lanesAt(&(*this)(row, firstColumn(row)));
                for (int i = skipped; i < vectors; ++i)
                    own[i - skipped] -= times * lanesAt(pivot)[i];
            }
            for (int i = 0; i < vectors; ++i) lanesAt(pivot)[i] *= inverse;
        }
    });
}

BandedMatrix::Sides BandedMatrix::solve(Sides values) const {
    for (std::vector<float>& side : values) side.resize(size_ + width_);
    const FlushDenormals flush;
    vectorised([this, vectors = width_ / lanes, x = values[0].data(), y = values[1].data()] {
        for (int k = 0; k < size_; ++k) {
            const int first = firstColumn(k);
            const Lanes* row = lanesAt(&values_[indexOf(k, first)]);
            const std::array known{x[k], y[k]};
            for (int i = 0; i < vectors; ++i) {
                lanesAt(x + first)[i] -= known[0] * row[i];
                lanesAt(y + first)[i] -= known[1] * row[i];
            }
        }
        for (int k = size_ - 1; k >= 0; --k) {
            const int first = firstColumn(k);
            const Lanes* row = lanesAt(&values_[indexOf(k, first)]);
            for (float* side : {x, y}) {
                // The value that was found last is needed last, so that the rows overlap.
                Lanes sums{};
                for (int i = vectors - 1; i >= 0; --i) sums += row[i] * lanesAt(side + first)[i];
                sums += __builtin_shufflevector(sums, sums, 4, 5, 6, 7, 0, 1, 2, 3);
                sums += __builtin_shufflevector(sums, sums, 2, 3, 0, 1, 6, 7, 4, 5);
                side[k] = side[k] * inversePivots_[k] - (sums[0] + sums[1]);
            }
        }
    });
    for (std::vector<float>& side : values) side.resize(size_);
    return values;
}

}  // namespace myofield::motion
