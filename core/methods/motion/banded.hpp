#pragma once

#include <array>
#include <vector>

namespace myofield::motion {

/// A small symmetric positive definite matrix whose entries lie within `reach` of the diagonal.
/// Fill it, factor() it once, and then solve() for any number of right-hand sides.
class BandedMatrix {
public:
    /// The x and the y of some displacements, which solve the same equations.
    using Sides = std::array<std::vector<float>, 2>;

    BandedMatrix(int size, int reach);

    /// Only the upper triangle counts: `column` is at least `row`.
    float& operator()(int row, int column) { return values_[indexOf(row, column)]; }
    /// Replaces the matrix with L and D of L D L'.
    void factor();
    Sides solve(Sides values) const;

private:
    /// Each row starts at a multiple of this column, so that all loops run in the same whole
    /// vectors.
    static constexpr int lanes = 8;

    static int firstColumn(int row) { return row - row % lanes; }
    std::size_t indexOf(int row, int column) const {
        return static_cast<std::size_t>(row) * width_ + column - firstColumn(row);
    }

    int size_;
    int reach_;
    int width_;
    std::vector<float> values_;
    std::vector<float> inversePivots_;
};

}  // namespace myofield::motion
