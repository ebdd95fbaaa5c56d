#include "core/methods/motion/banded.hpp"

#include <algorithm>
#include <cmath>

namespace myofield::motion {
namespace {

double sumOfProducts(const double* a, const double* b, int count) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < count; ++i) sum += a[i] * b[i];
    return sum;
}

}  // namespace

void BandedMatrix::factor() {
    for (int row = 0; row < size_; ++row) {
        const int first = std::max(row - reach_, 0);
        for (int column = first; column <= row; ++column) {
            double& entry = (*this)(row, column);
            entry -= sumOfProducts(&(*this)(row, first), &(*this)(column, first), column - first);
            entry = column < row ? entry / (*this)(column, column) : std::sqrt(entry);
        }
    }
}

void BandedMatrix::solve(std::span<double> values) const {
    for (int row = 0; row < size_; ++row) {
        const int first = std::max(row - reach_, 0);
        const double* entries = &values_[indexOf(row, first)];
        values[row] -= sumOfProducts(entries, &values[first], row - first);
        values[row] /= entries[row - first];
    }
    for (int row = size_ - 1; row >= 0; --row) {
        const int first = std::max(row - reach_, 0);
        const double* entries = &values_[indexOf(row, first)];
        const double solved = values[row] /= entries[row - first];
        for (int column = first; column < row; ++column)
            values[column] -= entries[column - first] * solved;
    }
}

}  // namespace myofield::motion
