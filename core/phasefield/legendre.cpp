#include "core/phasefield/legendre.hpp"

#include "core/base/vectorised.hpp"

namespace myofield::phasefield {
namespace {

/// The largest g |F|.
double fastestFront(const Problem& problem) {
    const float* edges = problem.edges.data();
    const float* forcing = problem.forcing.data();
    const std::size_t count = problem.edges.size();
    float result = 0;
    vectorised([&] {
        float fastest = 0;
#pragma omp simd reduction(max : fastest)
        for (std::size_t i = 0; i < count; ++i) {
            const float speed = edges[i] * std::abs(forcing[i]);
            fastest = speed > fastest ? speed : fastest;
        }
        result = fastest;
    });
    return result;
}

void endAt(double endTime, Schedule& schedule) {
    double time = 0;
    double rounds = 0;
    for (int index = 0; index < Schedule::gentleRounds && time < endTime; ++index) {
        time += schedule.round(index).duration();
        ++rounds;
    }
    const double duration = schedule.round(Schedule::gentleRounds).duration();
    const double more = std::max(0.0, std::ceil((endTime - time) / duration));
    if (rounds + more >= schedule.rounds) return;  // the step limit comes first
    schedule.rounds = static_cast<int>(rounds + more);
    schedule.shortening = static_cast<float>(endTime / (time + more * duration));
}

}  // namespace

Schedule scheduleFor(const Problem& problem, const Evolution& evolution) {
    constexpr double stabilityMargin = 0.95;
    constexpr double widthsPerStep = 1.2;  // farther, and the front's profile is distorted
    constexpr double reactionTimesPerStep = 4;

    const AllenCahn<double> equation(evolution);
    const double speed = fastestFront(problem);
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
        endAt(evolution.endTime, schedule);
    } else {
        schedule.restRate = static_cast<float>(restChange / restWindow(evolution));
    }
    return schedule;
}

}  // namespace myofield::phasefield
