#pragma once

#include <span>
#include <vector>

namespace myofield::motion {

/// A small symmetric positive definite matrix whose entries lie within `reach` of the diagonal.
/// Fill it, factor() it once, and then solve() for any number of right-hand sides.
class BandedMatrix {
public:
    BandedMatrix(int size, int reach)
        : size_(size), reach_(reach), values_(static_cast<std::size_t>(size) * (reach + 1)) {}

    /// Only the lower triangle is kept: `column` is at most `row`.
    double& operator()(int row, int column) { return values_[indexOf(row, column)]; }
    /// Replaces the matrix with its Cholesky factor.
    void factor();
    /// Replaces the right-hand side with the solution.
    void solve(std::span<double> values) const;

private:
    std::size_t indexOf(int row, int column) const {
        return static_cast<std::size_t>(row + 1) * reach_ + column;
    }

    int size_;
    int reach_;
    std::vector<double> values_;
};

}  // namespace myofield::motion
