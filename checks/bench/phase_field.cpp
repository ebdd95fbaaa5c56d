#include "checks/bench/bench.hpp"
#include "checks/conformance/phase_field_fixtures.hpp"
#include "core/base/masks.hpp"
#include "core/methods/phasefield/disc_problem.hpp"

namespace myofield::bench {
namespace {

using phasefield::Evolved;
using phasefield::Form;

struct TimedEvolution {
    Evolved result;
    double seconds = 0;
};

Evolved evolveOn(const Run& run, const std::vector<phasefield::Problem>& problems,
                 const phasefield::Evolution& evolution) {
    RunControl control;
    return evolve(problems, evolution, run.backend(), control);
}

double fieldDice(const Evolved& a, const Evolved& b) {
    return dice(threshold(a.fields.back()), threshold(b.fields.back()));
}

/// Times both explicit forms; `extra` joins the default form's record.
void compareForms(const Run& run, const std::vector<phasefield::Problem>& problems,
                  phasefield::Evolution evolution, const std::string& size, Json extra) {
    const auto timed = [&](Form form) {
        evolution.form = form;
        TimedEvolution last;
        last.seconds = run.time([&] { last.result = evolveOn(run, problems, evolution); });
        return last;
    };
    const TimedEvolution published = timed(Form::Published);
    run.record("published", size, published.seconds,
               Json::object({{"steps", published.result.summary.steps}}));
    const TimedEvolution fast = timed(Form::Default);
    extra["dice"] = fieldDice(fast.result, published.result);
    extra["speedup"] = published.seconds / fast.seconds;
    extra["steps"] = fast.result.summary.steps;
    extra["transfer_seconds"] = fast.result.summary.transferSeconds;
    run.record("default", size, fast.seconds, extra);
}

void timeAlone(const Run& run, const std::string& variant,
               const std::vector<phasefield::Problem>& problems,
               const phasefield::Evolution& evolution, const std::string& size) {
    Summary last;
    const double seconds = run.time([&] { last = evolveOn(run, problems, evolution).summary; });
    run.record(variant, size, seconds,
               Json::object({{"steps", last.steps}, {"transfer_seconds", last.transferSeconds}}));
}

/// On the CPU the published form takes a minute on the largest grid, so only the first has it.
void timeDiscProblem(const Run& run) {
    const std::vector<int> sides = run.sizes({256, 512, 1024});
    for (const int side : sides) {
        const std::vector problems{phasefield::discProblem(side)};
        if (run.backend().gpu() == nullptr && side != sides.front()) {
            timeAlone(run, "default", problems, discEvolution(side, Form::Default),
                      concat(side, "x", side));
            continue;
        }
        const auto midway = [&](Form form) {
            return evolveOn(run, problems, discEvolution(side, form, phasefield::discMidTravel));
        };
        const double midDice = fieldDice(midway(Form::Default), midway(Form::Published));
        compareForms(run, problems, discEvolution(side, Form::Default), concat(side, "x", side),
                     Json::object({{"dice_mid_travel", midDice}}));
    }
}

constexpr int studyFrames = 240;

std::vector<phasefield::Problem> studyCrops(int side) {
    std::vector<phasefield::Problem> problems;
    problems.reserve(studyFrames);
    for (int frame = 0; frame < studyFrames; ++frame) {
        problems.push_back(conformance::cavityProblem(side, side, 10 + frame % 20));
    }
    return problems;
}

void timeCropBatch(const Run& run) {
    for (const int side : run.sizes({80})) {
        compareForms(run, studyCrops(side), {.width = 1}, concat(side, "x", side, "x", studyFrames),
                     Json::object());
    }
}

void timeLargestCases(const Run& run) {
    constexpr int cropSide = 80;
    for (const int side : run.sizes({cropSide, 1024})) {
        if (side == cropSide) {
            const std::vector<phasefield::Problem> crops = studyCrops(side);
            const std::string size = concat(side, "x", side, "x", studyFrames);
            timeAlone(run, "default", crops, {.width = 1}, size);
            timeAlone(run, "semi-implicit", crops, {.form = Form::SemiImplicit, .width = 1}, size);
        } else {
            const std::vector disc{phasefield::discProblem(side)};
            timeAlone(run, "default", disc, discEvolution(side, Form::Default),
                      concat(side, "x", side));
            timeAlone(run, "semi-implicit", disc,
                      discEvolution(side, Form::SemiImplicit, phasefield::discMidTravel),
                      concat(side, "x", side));
        }
    }
}

const Add discBenchmark({"phase-field", "The disc problem, in the published and the default form",
                         timeDiscProblem, true});
const Add cropBenchmark({"slice-batch", "The phase field on a study's 240 heart-sized crops",
                         timeCropBatch});
const Add largestCasesBenchmark(
    {"phase-field-study", "The fast forms on a study's 240 crops, and on the paper's largest grid",
     timeLargestCases, true});

}  // namespace
}  // namespace myofield::bench
