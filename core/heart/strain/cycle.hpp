#pragma once

#include <span>
#include <vector>

// Values at even steps round a cycle: of angles about the ventricle, or of phases in a heartbeat.
namespace myofield::strain {

using Cycle = std::vector<double>;

/// By linear interpolation, at any number of steps from the first value.
double valueAt(const Cycle& values, double place);

/// Replaces each run of NaN with a line between its neighbours. One value at least must be known.
void bridgeGaps(Cycle& values);

/// A filter that keeps the harmonics well below `halvedHarmonic` whole, and removes those above.
class LowPass {
public:
    LowPass(int count, double halvedHarmonic);
    Cycle operator()(const Cycle& values) const;
    /// The share of the value at `from` in the result at `to`.
    double weight(int from, int to) const { return taps_[taps_.size() / 2 + from - to]; }

private:
    std::vector<double> taps_;  ///< two turns of them
};

/// The wall is sampled along this many rays from its centre: about 2 mm apart at the base.
inline constexpr int rayCount = 96;

/// Gathers evidence about a smooth function of the rays, and finds that function.
class HarmonicFit {
public:
    /// Says that `slope` times the function should equal `wanted` at that ray.
    void observe(int ray, double slope, double wanted, double weight) {
        weights_[ray] += weight * slope * slope;
        pulls_[ray] += weight * slope * wanted;
    }
    /// `spreads` gives the standard deviation to expect of each harmonic, from the mean upwards.
    Cycle solve(std::span<const double> spreads) const;

private:
    Cycle weights_ = Cycle(rayCount);
    Cycle pulls_ = Cycle(rayCount);
};

}  // namespace myofield::strain
