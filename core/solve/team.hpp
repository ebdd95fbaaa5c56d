#pragma once

// A Team is a set of threads that all run the same code on one linear system, and share out its
// rows. Each of these calls returns once the whole team has finished it:
//
//     forEach(work)          work(row)
//     forProducts(x, work)   work(row, (A x)[row])
//     total(work)            the sum of work(row)
//     sumProducts(x, work)   the sums of the Sums that work(row, (A x)[row]) returns
//
// All threads get the same sums to the last bit, and so take the same branches.
namespace myofield::solve {

inline constexpr int maxSums = 8;

template <int Count>
struct Sums {
    static_assert(Count <= maxSums);
    static constexpr int count = Count;
    double of[Count] = {};
};

}  // namespace myofield::solve
