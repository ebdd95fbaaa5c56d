#include "core/compute/linear/rgcsr.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

#include "core/base/error.hpp"

namespace myofield::solve {

RgCsr::RgCsr(int rows, const std::function<void(int, std::vector<MatrixEntry>&)>& entriesOf)
    : rowSizes(rows), groupPtrs{0}, inverseDiagonal(rows, 1) {
    constexpr std::size_t usualRowSize = 5;
    values.reserve(usualRowSize * (rows + groupRows));
    columns.reserve(values.capacity());
    std::vector<MatrixEntry> entries;
    for (int row = 0; row < rows; ++row) {
        entries.clear();
        entriesOf(row, entries);
        rowSizes[row] = static_cast<int>(entries.size());
        const std::size_t end = groupPtrs.back() + entries.size() * groupRows;
        if (end > INT_MAX) fail("the matrix has too many entries for 32-bit indices");
        if (end > values.size()) {
            values.resize(end, 0);
            columns.resize(end, row);
        }

        double diagonal = 0;
        double others = 0;
        int slot = groupPtrs.back() + row % groupRows;
        for (const auto& [column, value] : entries) {
            values[slot] = value;
            columns[slot] = column;
            slot += groupRows;
            diagonal += column == row ? value : 0;
            others += column == row ? 0 : std::abs(value);
        }
        if (diagonal != 0) inverseDiagonal[row] = static_cast<float>(1 / diagonal);
        jacobiRadius = std::max(jacobiRadius, diagonal != 0 ? others / std::abs(diagonal) : 1);
        if ((row + 1) % groupRows == 0 || row + 1 == rows) {
            groupPtrs.push_back(static_cast<int>(values.size()));
        }
    }
}

}  // namespace myofield::solve
