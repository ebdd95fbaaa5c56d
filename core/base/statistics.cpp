#include "core/base/statistics.hpp"

#include <array>
#include <utility>
#include "core/base/vectorised.hpp"

namespace myofield {
namespace {

float selected(std::vector<float> values, std::size_t rank) {
    // Branches would be hard to predict, so partitions without any narrow a long list first.
    constexpr std::ptrdiff_t worthNarrowing = 32;
    float* first = values.data();
    float* end = first + values.size();
    float* const place = first + rank;
    for (int poorTurns = 0; end - first > worthNarrowing && poorTurns < 4;) {
        const std::ptrdiff_t count = end - first;
        const std::array three{first[count / 4], first[count / 2], first[3 * count / 4]};
        const float pivot = std::max(std::min(three[0], three[1]),
                                     std::min(std::max(three[0], three[1]), three[2]));
        float* split = first;
        for (float* next = first; next < end; ++next) {
            const float value = std::exchange(*next, *split);
            *split = value;
            split += value < pivot ? 1 : 0;
        }
        (place < split ? end : first) = split;
        if (8 * (end - first) > 7 * count) ++poorTurns;
    }
    std::nth_element(first, place, end);
    return *place;
}

/// Deals the values, times `sign`, into piles. The same rank among the least of each pile is a
/// bound, and few values lie below it.
float selectedFromTail(std::span<const float> values, std::size_t rank, float sign) {
    const std::size_t piles = (2 * rank / 32 + 1) * 32;
    std::vector<float> least(piles, HUGE_VALF);
    vectorised([&] {
        for (std::size_t first = 0; first + piles <= values.size(); first += piles) {
            for (std::size_t i = 0; i < piles; ++i) {
                const float value = sign * values[first + i];
                least[i] = value < least[i] ? value : least[i];
            }
        }
    });
    const float bound = selected(std::move(least), rank);
    std::vector<float> below;
    for (const float value : values) {
        if (sign * value < bound) below.push_back(sign * value);
    }
    return sign * (below.size() > rank ? selected(std::move(below), rank) : bound);
}

/// For a short list, comparing all pairs beats sorting, whose branches cannot be predicted.
float counted(std::span<const float> values, std::size_t rank) {
    constexpr std::size_t lanes = 32;
    float found = -HUGE_VALF;
    vectorised([&, values, rank] {
        for (std::size_t first = 0; first < values.size(); first += lanes) {
            std::array<float, lanes> candidates{};
            const std::size_t count = std::min(lanes, values.size() - first);
            std::copy_n(&values[first], count, candidates.begin());
            std::array<unsigned, lanes> below{};
            for (const float value : values) {
#pragma omp simd
                for (std::size_t i = 0; i < lanes; ++i) below[i] += value < candidates[i] ? 1 : 0;
            }
            for (std::size_t i = 0; i < count; ++i)
                candidates[i] = below[i] <= rank ? candidates[i] : -HUGE_VALF;
            found = std::max(found, rangeOf({candidates.data(), count}).second);
        }
    });
    return found;
}

}  // namespace

float valueOfRank(std::span<const float> values, std::size_t rank) {
    constexpr std::size_t shortList = 128;
    if (values.size() <= shortList) return counted(values, rank);
    const std::size_t fromTop = values.size() - 1 - rank;
    if (8 * rank < values.size()) return selectedFromTail(values, rank, 1);
    if (8 * fromTop < values.size()) return selectedFromTail(values, fromTop, -1);
    return selected({values.begin(), values.end()}, rank);
}

}  // namespace myofield
