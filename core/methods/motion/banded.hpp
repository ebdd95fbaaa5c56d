#pragma once

#include <vector>

namespace myofield::motion {

/// The x and the y of a displacement, which solve the same equations.
using PlaneVector = double __attribute__((vector_size(16)));

/// A small symmetric positive definite matrix whose entries lie within `reach` of the diagonal.
/// Fill it, factor() it once, and then solve() for any number of right-hand sides.
class BandedMatrix {
public:
    BandedMatrix(int size, int reach)
        : size_(size), reach_((reach + 3) / 4 * 4), values_(startOf(size + reach_)) {}

    /// Only the upper triangle is kept: `column` is at least `row`.
    double& operator()(int row, int column) { return values_[startOf(row) + column - row]; }
    /// Replaces the matrix with L and D of L D L'.
    void factor();
    std::vector<PlaneVector> solve(std::vector<PlaneVector> values) const;

private:
    /// Zeros follow each row and the last, so that loops can run in whole vectors.
    std::size_t startOf(int row) const { return static_cast<std::size_t>(row) * (reach_ + 4); }

    int size_;
    int reach_;
    std::vector<double> values_;
};

}  // namespace myofield::motion
