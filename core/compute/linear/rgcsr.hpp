#pragma once

#include <functional>
#include <vector>

#include "core/base/host_device.hpp"

// Row-grouped CSR. A group of consecutive rows stores all their first entries, then all their
// second ones and so on, so that neighbouring threads or vector lanes read neighbouring memory.
namespace myofield::solve {

inline constexpr int groupRows = 32;

/// A System for a Team.
struct RgCsrView {
    int rows = 0;
    const double* values = nullptr;  ///< zero in unused places
    const int* columns = nullptr;    ///< valid in unused places too
    const int* rowSizes = nullptr;
    const int* groupPtrs = nullptr;  ///< one more than there are groups
    const float* inverseDiagonal = nullptr;
    double jacobiRadius = 0;  ///< Gershgorin's bound

    /// (A x)[row]
    template <class Real>
    MYOFIELD_HD Real rowTimes(int row, const Real* x) const {
        // Entries are fetched several at a time, so that the waits for them overlap.
        constexpr int batch = 5;
        const int size = rowSizes[row];
        int slot = groupPtrs[row / groupRows] + row % groupRows;
        double sum = 0;
        for (int first = 0; first < size; first += batch, slot += batch * groupRows) {
            double value[batch];
            int column[batch];
            for (int k = 0; k < batch; ++k) {
                value[k] = first + k < size ? values[slot + k * groupRows] : 0;
                column[k] = first + k < size ? columns[slot + k * groupRows] : row;
            }
            for (int k = 0; k < batch; ++k) sum += value[k] * x[column[k]];
        }
        return static_cast<Real>(sum);
    }
};

struct MatrixEntry {
    int column = 0;
    double value = 0;
};

/// A square matrix on the host.
struct RgCsr {
    RgCsr() = default;
    /// `entriesOf` appends a row's entries to an empty list.
    RgCsr(int rows, const std::function<void(int row, std::vector<MatrixEntry>&)>& entriesOf);

    int rows() const { return static_cast<int>(rowSizes.size()); }
    RgCsrView view() const {
        return {rows(),           values.data(),          columns.data(), rowSizes.data(),
                groupPtrs.data(), inverseDiagonal.data(), jacobiRadius};
    }

    std::vector<double> values;
    std::vector<int> columns;
    std::vector<int> rowSizes;
    std::vector<int> groupPtrs;
    std::vector<float> inverseDiagonal;  ///< 1 where the diagonal is zero
    double jacobiRadius = 0;
};

}  // namespace myofield::solve
