#pragma once

// A Team is a set of threads that all run the same code on one linear system, and share out its
// rows. Each of these calls returns once the whole team has finished it:
//
//     forEach(work)          work(row)
//     forProducts(x, work)   work(row, (A x)[row])
//     total(work)            the sum of work(row)
//     sumProducts(x, work)   the sums of the Sums that work(row, (A x)[row]) returns
//
// All threads get the same sums to the last bit, and so take the same branches. The team's
// system() is a System: it has `rows`, `rowTimes(row, x)` in the precision of x, `inverseDiagonal`,
// and `jacobiRadius`, which bounds the eigenvalues of I - A / diag(A).
namespace myofield::solve {

inline constexpr int maxSums = 8;

template <int Count, class Real = double>
struct Sums {
    static_assert(Count <= maxSums);
    static constexpr int count = Count;
    using Term = Real;
    Real of[Count] = {};
};

}  // namespace myofield::solve
