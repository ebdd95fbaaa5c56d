#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <vector>

// Each takes any range of numbers, and gives 0 for an empty one.
namespace myofield {

/// The value with `rank` others below it. Ranks near either end are found without sorting the rest.
float valueOfRank(std::span<const float> values, std::size_t rank);

/// The least and the greatest of the values and of `low` and `high`. It suits vectorised() code.
inline std::pair<float, float> rangeOf(std::span<const float> values, float low = HUGE_VALF,
                                       float high = -HUGE_VALF) {
    const float* data = values.data();
    const std::size_t count = values.size();
#pragma omp simd reduction(min : low) reduction(max : high)
    for (std::size_t i = 0; i < count; ++i) {
        low = data[i] < low ? data[i] : low;
        high = data[i] > high ? data[i] : high;
    }
    return {low, high};
}

/// The value below which `share` (0 to 1) of the values lie, by nearest rank.
template <class Range>
double quantile(const Range& values, double share) {
    const auto count = std::distance(std::begin(values), std::end(values));
    if (count == 0) return 0;
    const long rank = std::lround(share * static_cast<double>(count - 1));
    if constexpr (std::is_convertible_v<const Range&, std::span<const float>>) {
        return valueOfRank(values, rank);
    } else {
        std::vector copy(std::begin(values), std::end(values));
        std::nth_element(copy.begin(), copy.begin() + rank, copy.end());
        return copy[rank];
    }
}

template <class Range>
double median(const Range& values) {
    return quantile(values, 0.5);
}

template <class Range>
double mean(const Range& values) {
    double sum = 0;
    for (const auto value : values) sum += value;
    return std::size(values) == 0 ? 0 : sum / static_cast<double>(std::size(values));
}

/// Of a sample: divides by n - 1.
template <class Range>
double standardDeviation(const Range& values) {
    if (std::size(values) < 2) return 0;
    const double centre = mean(values);
    double sum = 0;
    for (const auto value : values) sum += (value - centre) * (value - centre);
    return std::sqrt(sum / static_cast<double>(std::size(values) - 1));
}

}  // namespace myofield
