#pragma once

#include <array>
#include <limits>

#include "core/methods/phasefield/equation.hpp"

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

    /// A gain is a stage's difference from Y0.
    MYOFIELD_HD float next(float first, float gain, float olderGain, float firstRate, float rate,
                           float kappa) const {
        return first +
               (mu * gain + nu * olderGain + mu * kappa * rate - mu * kappa * a * firstRate);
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

    /// Whether another round follows the `done`-th, whose last step changed a pixel by `change`.
    MYOFIELD_HD bool goesOn(int done, const Round& last, float change) const {
        return done < rounds && change >= stillChange && change >= restRate * last.tau;
    }

    void endAt(double endTime) {
        double time = 0;
        double gentle = 0;
        for (int index = 0; index < gentleRounds && time < endTime; ++index) {
            time += round(index).duration();
            ++gentle;
        }
        const double duration = round(gentleRounds).duration();
        const double more = std::max(0.0, std::ceil((endTime - time) / duration));
        if (gentle + more >= rounds) return;  // the step limit comes first
        rounds = static_cast<int>(gentle + more);
        shortening = static_cast<float>(endTime / (time + more * duration));
    }
};

/// `speed` is the largest g |F| of the problem.
inline Schedule scheduleFor(double speed, const Evolution& evolution) {
    constexpr double stabilityMargin = 0.95;
    constexpr double widthsPerStep = 1.2;  // farther, and the front's profile is distorted
    constexpr double reactionTimesPerStep = 4;

    const AllenCahn<double> equation(evolution);
    const double spectralRadius = 4 * (equation.overStepX2 + equation.overStepY2) +
                                  equation.overWidth2 / 2 +
                                  2 * speed * std::sqrt(equation.overStepX2 + equation.overStepY2);
    const double width = std::min(evolution.width, 2 * std::min(evolution.stepX, evolution.stepY));
    const double longestTau =
        1 / std::max(speed / (widthsPerStep * width), equation.overWidth2 / reactionTimesPerStep);

    Schedule schedule;
    schedule.stableUnit = static_cast<float>(stabilityMargin / (2 * spectralRadius));
    schedule.longestTau = static_cast<float>(longestTau);
    int& s = schedule.stages;
    while (s < maxStages && schedule.stableUnit * static_cast<float>(s * s + s - 2) < longestTau)
        ++s;
    if (evolution.endTime > 0) {
        schedule.endAt(evolution.endTime);
    } else {
        schedule.restRate = static_cast<float>(restChange / restWindow(evolution));
    }
    return schedule;
}

}  // namespace myofield::phasefield
