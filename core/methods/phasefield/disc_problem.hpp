#pragma once

#include "core/methods/phasefield/evolution.hpp"

// The benchmark problem, on the unit square in the paper's setting: a bright disc of radius 0.25,
// and a start of radius 0.05 a little off its centre.
namespace myofield::phasefield {

inline constexpr double discEndTime = 0.01;
/// When the front is about half-way to the disc's edge.
inline constexpr double discMidTravel = 0.001;

Problem discProblem(int side);
Evolution discEvolution(int side, Form form, double endTime = discEndTime);

}  // namespace myofield::phasefield
