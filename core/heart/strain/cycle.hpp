#pragma once

#include <array>
#include <cmath>
#include <vector>

// Values at even steps round the ventricle.
namespace myofield::strain {

/// The wall is sampled along this many rays from its centre: about 2 mm apart at the base.
inline constexpr int rayCount = 96;

using Cycle = std::array<float, rayCount>;

template <class ValueOf>
Cycle eachRay(ValueOf valueOf) {
    Cycle values;
    for (int ray = 0; ray < rayCount; ++ray) values[ray] = static_cast<float>(valueOf(ray));
    return values;
}

inline float meanOf(const Cycle& values) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int ray = 0; ray < rayCount; ++ray) sum += values[ray];
    return sum / rayCount;
}

/// The two rays around a place that lies any number of rays from the first.
struct Between {
    int before = 0;
    int after = 0;
    float share = 0;  ///< of the way from the one to the other

    Between() = default;
    explicit Between(float place) {
        const float within = place - rayCount * std::floor(place * (1.0F / rayCount));
        before = static_cast<int>(within > 0 ? (within < rayCount - 1 ? within : rayCount - 1) : 0);
        after = before + 1 < rayCount ? before + 1 : 0;
        share = within - static_cast<float>(before);
    }

    /// By linear interpolation.
    template <class Value>
    Value in(const std::array<Value, rayCount>& values) const {
        return values[before] + share * (values[after] - values[before]);
    }
};

Cycle valuesAt(const Cycle& values, const Cycle& places);

/// Calls `bridge(from, to, missing, share of the way)` for each of `count` places round a cycle
/// that is not `known`, with the known ones on either side. One place at least must be known.
template <class Known, class Bridge>
void forEachGap(int count, Known known, Bridge bridge) {
    int first = 0;
    while (first < count && !known(first)) ++first;
    for (int from = first, to = first + 1; to <= first + count; ++to) {
        if (!known(to % count)) continue;
        for (int i = from + 1; i < to; ++i)
            bridge(from % count, to % count, i % count,
                   static_cast<float>(i - from) / static_cast<float>(to - from));
        from = to;
    }
}

/// Replaces each run of NaN with a line between its neighbours.
void bridgeGaps(Cycle& values);

/// A filter that keeps the harmonics well below `halvedHarmonic` whole, and removes those above.
/// Its cycle has `count` values: the rays, or the phases of a heartbeat.
class LowPass {
public:
    LowPass(int count, double halvedHarmonic);
    /// Only for a filter of the rays.
    Cycle operator()(const Cycle& values) const;
    /// The share of the value at `from` in the result at `to`.
    float weight(int from, int to) const { return taps_[taps_.size() / 2 + from - to]; }

private:
    std::vector<float> taps_;  ///< two turns of them
};

/// The standard deviation to expect of each harmonic, from the mean upwards.
using Spreads = std::array<double, 5>;

/// The smooth function of the rays that best meets some evidence. At each ray the evidence asks for
/// the value `pulls / weights`, and `weights` is one over its variance.
Cycle fitHarmonics(const Cycle& weights, const Cycle& pulls, const Spreads& spreads);

}  // namespace myofield::strain
