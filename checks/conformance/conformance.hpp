#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <iterator>
#include <string>

#include "core/base/error.hpp"
#include "core/base/registry.hpp"
#include "core/base/volume.hpp"
#include "core/compute/backend.hpp"

// One suite for every back end, free of Qt so that `myofield-cli selftest` can run it on a GPU.
// Keep each check small: it also runs under compute-sanitizer's racecheck.
namespace myofield::conformance {

struct Check {
    std::string name;  ///< "method/what-it-shows"
    std::function<void(const Backend&)> run;
};

using Add = Registry<Check>::Add;

/// Why the check failed; empty if it passed.
std::string failureOf(const Check& check, const Backend& backend);

/// Sizes that no tile or vector divides.
inline constexpr std::array<Extent, 3> awkwardSizes{{{1, 1}, {37, 53}, {257, 129}}};

/// Uniform in [low, high), and the same for the same seed.
Image<float> randomImage(int columns, int rows, unsigned seed, float low = 0, float high = 1);

// A NaN fails each of these.
template <class... Parts>
void expect(bool condition, const Parts&... what) {
    if (!condition) fail(what...);
}
void expectNear(double actual, double expected, double tolerance, const std::string& what);
void expectAtLeast(double actual, double least, const std::string& what);
void expectAtMost(double actual, double most, const std::string& what);

template <class Actual, class Expected>
void expectAllNear(const Actual& actual, const Expected& expected, double tolerance,
                   const std::string& what) {
    expect(std::size(actual) == std::size(expected), what, " has the wrong size");
    for (std::size_t i = 0; i < std::size(actual); ++i) {
        const double value = std::begin(actual)[i];
        const double wanted = std::begin(expected)[i];
        if (!(std::abs(value - wanted) <= tolerance)) {
            expectNear(value, wanted, tolerance, concat(what, " at ", i));
        }
    }
}

}  // namespace myofield::conformance
