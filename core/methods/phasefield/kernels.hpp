#pragma once

#include <memory>
#include <vector>

#include "core/compute/run_loop.hpp"
#include "core/methods/phasefield/legendre.hpp"

namespace myofield::phasefield {

/// One form at work on a batch of problems, which outlive it.
class Integrator {
public:
    virtual ~Integrator() = default;
    /// Up to that many steps of each problem that has not ended.
    virtual Advance advance(long steps) = 0;
    virtual std::vector<Image<float>> fields() = 0;
    /// The same, when nothing more will be asked.
    virtual std::vector<Image<float>> lastFields() { return fields(); }
    /// Adds what only this form knows about the run.
    virtual void report(Evolved&) const {}
};

/// The arrays of one problem under Runge-Kutta-Merson.
class MersonStepper {
public:
    virtual ~MersonStepper() = default;
    /// Tries a step, and returns the max norm of its error: infinite if anything is NaN.
    virtual double attempt(double tau) = 0;
    virtual void accept() = 0;
    /// The largest change of a pixel since the last call, or since the start.
    virtual double takeChange() = 0;
    virtual Image<float> field() = 0;
};

/// It outlives what it makes, as do the problems and their Evolution.
class Kernels : public KernelSet {
public:
    static constexpr std::string_view name = "phase-field";
    static std::unique_ptr<Kernels> cpu(int threads);

    /// The default form; a step of the Integrator is a Round of each problem's schedule.
    virtual std::unique_ptr<Integrator> legendre(const std::vector<Problem>& problems,
                                                 std::vector<Schedule> schedules,
                                                 const Evolution& evolution, int threads) = 0;
    virtual std::unique_ptr<MersonStepper> merson(const Problem& problem,
                                                  const Evolution& evolution) = 0;
};

}  // namespace myofield::phasefield
