#include "checks/conformance/conformance.hpp"
#include "checks/conformance/phase_field_fixtures.hpp"
#include "core/base/masks.hpp"
#include "core/base/smoothing.hpp"
#include "core/methods/phasefield/disc_problem.hpp"
#include "core/methods/phasefield/equation.hpp"

namespace myofield::conformance {
namespace {

using phasefield::Evolution;
using phasefield::Form;
using phasefield::Problem;

Problem randomProblem(const Extent& size) {
    return {randomImage(size.columns, size.rows, 1),
            randomImage(size.columns, size.rows, 2, 0.1F, 1),
            randomImage(size.columns, size.rows, 3, -0.8F, 0.8F)};
}

/// The equation written out once more, by the midpoint rule in tiny steps.
Image<double> naiveEvolution(const Problem& problem, const Evolution& setting) {
    const Image<float> g = edgesOf(problem);
    const auto advanced = [&](Image<double> from, const Image<double>& u, double tau) {
        const auto backX = [&](int x, int y) { return (u(x, y) - u(x - 1, y)) / setting.stepX; };
        const auto backY = [&](int x, int y) { return (u(x, y) - u(x, y - 1)) / setting.stepY; };
        for (int y = 1; y < u.rows() - 1; ++y) {
            for (int x = 1; x < u.columns() - 1; ++x) {
                const double divergence =
                    (g(x + 1, y) * backX(x + 1, y) - g(x, y) * backX(x, y)) / setting.stepX +
                    (g(x, y + 1) * backY(x, y + 1) - g(x, y) * backY(x, y)) / setting.stepY;
                const double well = u(x, y) * (1 - u(x, y)) * (u(x, y) - 0.5);
                const double slope = std::sqrt(std::pow(backX(x, y), 2) + std::pow(backY(x, y), 2));
                from(x, y) += tau * (divergence + g(x, y) * (well / std::pow(setting.width, 2) +
                                                             problem.forcing(x, y) * slope));
            }
        }
        return from;
    };
    Image<double> u(problem.start.columns(), problem.start.rows());
    for (int y = 1; y < u.rows() - 1; ++y) {
        for (int x = 1; x < u.columns() - 1; ++x) u(x, y) = problem.start(x, y);
    }
    const int steps = 40 + static_cast<int>(setting.endTime * 10);
    for (int step = 0; step < steps; ++step) {
        u = advanced(u, advanced(u, u, setting.endTime / steps / 2), setting.endTime / steps);
    }
    return u;
}

double meanError(const Image<float>& field, const Image<double>& exact) {
    double sum = 0;
    for (std::size_t i = 0; i < field.size(); ++i) sum += std::abs(field[i] - exact[i]);
    return sum / static_cast<double>(field.size());
}

void expectNaiveResult(Form form, double endTime, double tolerance, const Backend& backend) {
    const Evolution setting{form, 1.25, 0.8, 1.5, endTime, 1e-7};
    for (const Extent& size : awkwardSizes) {
        const Problem edged = randomProblem(size);
        for (const Problem& problem : {edged, Problem{edged.start, {}, edged.forcing}}) {
            expectAllNear(evolveAlone(problem, setting, backend).fields.front(),
                          naiveEvolution(problem, setting), tolerance,
                          "the field of " + toText(size));
        }
    }
}

/// Long steps use the whole halo of a GPU tile, so every seam between tiles would show.
void checkLongSteps(const Backend& backend) {
    Problem problem = randomProblem({101, 70});
    problem.start = gaussianBlur(problem.start, 2, 2);
    problem.edges = gaussianBlur(problem.edges, 1, 1);
    for (float& forcing : problem.forcing) forcing /= 20;
    const Evolution setting{.width = 2, .endTime = 40};
    const Image<float> field = evolveAlone(problem, setting, backend).fields.front();
    expectAtMost(meanError(field, naiveEvolution(problem, setting)), 5e-3, "the mean error");
    expectAllNear(field, evolveAlone(problem, setting, Backend::cpu(1)).fields.front(), 2e-4,
                  "the field beside one CPU thread's");
}

void checkSecondOrder(const Backend& backend) {
    const Problem problem = randomProblem({37, 53});
    const auto error = [&](double endTime) {
        const Evolution setting{.endTime = endTime};
        return meanError(evolveAlone(problem, setting, backend).fields.front(),
                         naiveEvolution(problem, setting));
    };
    // A fixed count of steps, so the local error shows: third order.
    expectNear(std::log2(error(0.04) / error(0.02)), 3, 0.3, "the order of the local error");
}

void checkDiscProblem(const Backend& backend) {
    constexpr int side = 256;
    const Problem problem = phasefield::discProblem(side);
    const auto mask = [&](Form form, const Backend& where) {
        const Evolution setting = discEvolution(side, form, phasefield::discMidTravel);
        return threshold(evolveAlone(problem, setting, where).fields.front());
    };
    const Mask published = mask(Form::Published, Backend::cpu(backend.threads()));
    expectAtLeast(static_cast<double>(countInside(published)), 2000, "the area in mid-travel");
    expectAtLeast(dice(mask(Form::Default, backend), published), 0.99, "Dice in mid-travel");
}

void checkRest(const Backend& backend) {
    const Problem problem = cavityProblem(37, 41, 10);
    std::vector<double> radii;
    for (const Form form : {Form::Default, Form::Published}) {
        const auto evolved = evolveAlone(problem, {.form = form, .width = 1}, backend);
        expect(evolved.summary.outcome == Outcome::Converged, "the front did not come to rest");
        radii.push_back(contourRadius(evolved.fields.front()));
    }
    expectNear(radii[0], 10, 0.6, "the resting radius");
    expectNear(radii[0], radii[1], 0.02, "the resting radius beside the published form's");
}

void checkBatch(const Backend& backend) {
    const std::vector problems{cavityProblem(37, 53, 8),   randomProblem({1, 1}),
                               cavityProblem(70, 66, 24),  randomProblem({2, 9}),
                               cavityProblem(131, 70, 12), cavityProblem(2, 1, 1)};
    const Evolution setting{.width = 1};
    RunControl watched;
    watched.setWatchInterval(1e-6);
    int previews = 0;
    const auto batch =
        evolve(problems, setting, backend, watched, [&](const auto&, long) { ++previews; });
    expect(previews == batch.summary.steps - 1, "there were ", previews, " previews in ",
           batch.summary.steps, " steps");
    for (std::size_t i = 0; i < problems.size(); ++i) {
        expectAllNear(batch.fields[i], evolveAlone(problems[i], setting, backend).fields.front(), 0,
                      concat("problem ", i, " of a watched batch"));
    }
}

void checkMissingStarts(const Backend& backend) {
    std::vector problems{cavityProblem(37, 53, 8), randomProblem({2, 9}),
                         cavityProblem(231, 170, 12)};
    RunControl control;
    for (Problem& problem : problems) problem.start = toField(threshold(problem.forcing, 0));
    const auto given = evolve(problems, {.width = 1}, backend, control);
    for (Problem& problem : problems) problem.start = {};
    expect(evolve(problems, {.width = 1}, backend, control).fields == given.fields,
           "a missing start is not that of the positive forcing");
}

void checkEndings(const Backend& backend) {
    Problem problem = cavityProblem(37, 53, 12);
    for (const Form form : {Form::Default, Form::Published}) {
        const Summary cut = evolveAlone(problem, {.form = form, .maxSteps = 3}, backend).summary;
        expect(cut.outcome == Outcome::LimitReached && cut.steps == 3, "the step limit was missed");
        expect(cut.backend == backend.name(), "the summary names the wrong back end");
    }
    // Far beyond what the grid resolves: the backward gradient then feeds on itself.
    problem.forcing = Image<float>(37, 53, 1e30F);
    for (const Form form : {Form::Default, Form::Published}) {
        const Summary summary = evolveAlone(problem, {.form = form, .endTime = 1}, backend).summary;
        expect(summary.outcome == Outcome::Diverged, "a blow-up ended as ",
               toText(summary.outcome));
    }
}

void checkExhaustedMemory(const Backend& backend) {
    const Problem problem = cavityProblem(64, 64, 8);
    if (GpuDevice* device = backend.gpu()) {
        device->limitMemory(20'000);
        const std::string said =
            failureOf({"", [&](const Backend& on) { evolveAlone(problem, {}, on); }}, backend);
        device->limitMemory(0);
        expect(said.starts_with("the GPU is out of memory"), "the message was '", said, "'");
    }
    expectNear(contourRadius(evolveAlone(problem, {.width = 1}, backend).fields.front()), 8, 0.7,
               "the radius, once memory is free");
}

const Add phaseFieldChecks[]{
    Add({"phase-field/missing-starts", checkMissingStarts}),
    Add({"phase-field/published-steps",
         [](const Backend& backend) { expectNaiveResult(Form::Published, 0.05, 1e-5, backend); }}),
    Add({"phase-field/default-steps",
         [](const Backend& backend) { expectNaiveResult(Form::Default, 0.005, 5e-6, backend); }}),
    Add({"phase-field/long-steps", checkLongSteps}),
    Add({"phase-field/second-order", checkSecondOrder}),
    Add({"phase-field/shrinking-circle",
         [](const Backend& backend) {
             expectShrinkingCircle(Form::Default, backend);
             expectShrinkingCircle(Form::Published, backend);
         }}),
    Add({"phase-field/disc-problem", checkDiscProblem}),
    Add({"phase-field/comes-to-rest", checkRest}),
    Add({"phase-field/batch-and-previews", checkBatch}),
    Add({"phase-field/limit-and-blow-up", checkEndings}),
    Add({"phase-field/exhausted-memory", checkExhaustedMemory}),
};

}  // namespace
}  // namespace myofield::conformance
