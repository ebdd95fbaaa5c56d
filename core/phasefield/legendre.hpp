#pragma once

#include <array>
#include <limits>

#include "core/phasefield/equation.hpp"

// Second-order Runge-Kutta-Legendre (Meyer, Balsara and Aslam). A step of s stages is stable up to
// (s^2 + s - 2) / 4 times Euler's limit, so the work per unit of time falls as 1 / s.
namespace myofield::phasefield {

/// The most stages in a round, and so the farthest that a round carries anything, in pixels.
inline constexpr int maxStages = 16;

/// A tile whose pixels, and whose neighbours' pixels, changed by less in a step sits out a round.
inline constexpr float stillChange = 1e-5F;
/// No sound step changes a pixel by more.
inline constexpr float divergentChange = 10;

/// Stage j, from 1, with kappa = 4 tau / (s^2 + s - 2). Written in differences from Y0, so that
/// rounding leaves a constant field constant:
///
///     Yj = Y0 + mu (Yj-1 - Y0 + kappa (f(Yj-1) - a f(Y0))) + nu (Yj-2 - Y0)
struct LegendreStage {
    float mu = 1.0F / 3;
    float nu = 0;
    float a = 0;

    MYOFIELD_HD float next(float first, float previous, float older, float firstRate, float rate,
                           float kappa) const {
        return first +
               (mu * (previous - first + kappa * (rate - a * firstRate)) + nu * (older - first));
    }
};

/// Stage j is at j - 1. They are the same for every s.
constexpr std::array<LegendreStage, maxStages> legendreStages() {
    const auto b = [](double j) { return j < 2 ? 1.0 / 3 : (j * j + j - 2) / (2 * j * (j + 1)); };
    std::array<LegendreStage, maxStages> stages{};
    for (int index = 1; index < maxStages; ++index) {
        const double j = index + 1;
        stages[index] = {static_cast<float>((2 * j - 1) / j * b(j) / b(j - 1)),
                         static_cast<float>((1 - j) / j * b(j) / b(j - 2)),
                         static_cast<float>(1 - b(j - 1))};
    }
    return stages;
}

/// The steps between two looks at which tiles are active.
struct Round {
    int stages;
    int steps;
    float tau;

    MYOFIELD_HD float duration() const { return tau * static_cast<float>(steps); }
    MYOFIELD_HD float kappa() const {
        return 4 * tau / static_cast<float>(stages * stages + stages - 2);
    }
};

/// One problem's rounds, fixed beforehand so that every back end takes the same steps.
struct Schedule {
    int stages = 2;
    float stableUnit = 0;  ///< tau up to (s^2 + s - 2) of these is stable
    float longestTau = 0;  ///< set by the front's speed
    float shortening = 1;  ///< makes the last round end at the end time
    int rounds = std::numeric_limits<int>::max();
    float restRate = 0;  ///< no pixel changes faster at rest; 0 if there is an end time

    /// A sharp start relaxes quickly, so the first rounds have 2, 4 and 8 stages at most.
    static constexpr int gentleRounds = 3;

    MYOFIELD_HD Round round(int index) const {
        const int s = index < gentleRounds ? std::min(stages, 2 << index) : stages;
        const float stable = stableUnit * static_cast<float>(s * s + s - 2);
        return {s, 2 * s <= maxStages ? 2 : 1, shortening * std::min(stable, longestTau)};
    }

    /// Whether a round whose last step changed some pixel by `change` calls for another.
    MYOFIELD_HD bool restless(const Round& done, float change) const {
        return change >= restRate * done.tau;
    }
};

Schedule scheduleFor(const Problem& problem, const Evolution& evolution);

}  // namespace myofield::phasefield
