#include "core/methods/phasefield/evolution.hpp"

#include "core/base/error.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/phasefield/legendre.hpp"
#include "core/methods/phasefield/merson.hpp"
#include "core/methods/phasefield/semi_implicit.hpp"

namespace myofield::phasefield {
namespace {

/// Checks `count` pixels from `first` on, and gives the largest g |F| among them.
float checkPixels(const Problem& problem, std::size_t first, std::size_t count) {
    unsigned faults = 0;
    float speed = 0;
    vectorised([&] {
        const float* forcing = problem.forcing.data() + first;
        const float* start = problem.start.empty() ? nullptr : problem.start.data() + first;
        const float* edges = problem.edges.empty() ? nullptr : problem.edges.data() + first;
        const std::size_t end = count;
        unsigned found = 0;
        float fastest = 0;
#pragma omp simd reduction(| : found) reduction(max : fastest)
        for (std::size_t i = 0; i < end; ++i) {
            const float edge = edges != nullptr ? edges[i] : 1;
            const float force = std::abs(forcing[i]);
            const float begun = start != nullptr ? start[i] : 0;
            // An earlier result may overshoot 0 to 1 a little, and is a fair start.
            found |= (std::abs(begun - 0.5F) <= 1.5F ? 0U : 1U) |
                     ((edge >= 0) & (edge <= 1) ? 0U : 2U) | (force < HUGE_VALF ? 0U : 4U);
            fastest = edge * force > fastest ? edge * force : fastest;
        }
        faults = found;
        speed = fastest;
    });
    if ((faults & 1U) != 0) fail("the phase field's start must lie between 0 and 1");
    if ((faults & 2U) != 0) fail("the edge indicator must lie between 0 and 1");
    if ((faults & 4U) != 0) fail("the forcing must be finite");
    return speed;
}

/// Gives the largest g |F|.
float checkProblem(const Problem& problem, bool withStart, int threads) {
    const auto fits = [&](const Image<float>& image) {
        return image.columns() == problem.forcing.columns() &&
               image.rows() == problem.forcing.rows();
    };
    if (problem.forcing.empty() || !(problem.edges.empty() || fits(problem.edges)) ||
        !(withStart ? fits(problem.start) : problem.start.empty())) {
        fail("the phase field's start, edges and forcing must be images of one size");
    }
    constexpr std::size_t chunk = 1 << 16;
    const std::size_t pixels = problem.forcing.size();
    std::vector<float> speeds((pixels + chunk - 1) / chunk);
    parallelFor(static_cast<int>(speeds.size()), threads, [&](int i) {
        speeds[i] = checkPixels(problem, i * chunk, std::min(chunk, pixels - i * chunk));
    });
    return *std::max_element(speeds.begin(), speeds.end());
}

void checkEvolution(const Evolution& evolution) {
    for (const double value :
         {evolution.stepX, evolution.stepY, evolution.width, evolution.tolerance}) {
        if (!std::isfinite(value) || value <= 0) {
            fail("the phase field's steps, width and tolerance must be positive, not ", value);
        }
    }
    if (!std::isfinite(evolution.endTime) || evolution.endTime < 0) {
        fail("the end time must be zero or positive, not ", evolution.endTime);
    }
}

std::unique_ptr<Integrator> makeIntegrator(const std::vector<Problem>& problems,
                                           const Evolution& evolution, const Backend& backend,
                                           Kernels& kernels) {
    const int count = static_cast<int>(problems.size());
    const bool withStarts = evolution.form != Form::Default || !problems.front().start.empty();
    std::vector<Schedule> schedules(count);
    forEachFrame(count, 1, backend.threads(), [&](int i, int) {
        schedules[i] =
            scheduleFor(checkProblem(problems[i], withStarts, backend.threads()), evolution);
    });
    if (evolution.form == Form::Default) {
        return kernels.legendre(problems, std::move(schedules), evolution, backend.threads());
    }
    if (evolution.form == Form::SemiImplicit) {
        return semiImplicitIntegrator(problems, evolution, backend);
    }
    return mersonIntegrator(problems, evolution, kernels,
                            backend.gpu() != nullptr ? 1 : backend.threads());
}

/// Heart-sized crops come to rest within their first batch, and so are loaded only once.
long firstBatch(const std::vector<Problem>& problems, const Evolution& evolution,
                const Backend& backend) {
    constexpr std::size_t cropPixels = 1 << 14;
    const bool crops = std::all_of(problems.begin(), problems.end(), [](const Problem& problem) {
        return problem.forcing.size() <= cropPixels;
    });
    const bool slow = evolution.form == Form::SemiImplicit &&
                      evolution.gmres.variant == solve::GmresVariant::Plain;
    return !slow && (crops || backend.gpu() != nullptr) ? 128 : 16;
}

}  // namespace

Evolved evolve(const std::vector<Problem>& problems, const Evolution& evolution,
               const Backend& backend, RunControl& control, const FieldPreview& preview) {
    const RunTimer timer(backend, control);
    checkEvolution(evolution);
    Evolved evolved;
    if (!problems.empty()) {
        const auto kernels = backend.kernels<Kernels>();
        const auto integrator = makeIntegrator(problems, evolution, backend, *kernels);

        RunPlan plan{.maxSteps = evolution.maxSteps,
                     .firstBatch = firstBatch(problems, evolution, backend),
                     .visibleStep = evolution.form == Form::Published ? 6 : 1,
                     .advance = [&](long steps) { return integrator->advance(steps); }};
        if (preview) plan.preview = [&](long steps) { preview(integrator->fields(), steps); };
        evolved.summary = runLoop(plan, control);
        evolved.fields = integrator->lastFields();
        integrator->report(evolved);
    }
    timer.stamp(evolved.summary);
    return evolved;
}

}  // namespace myofield::phasefield
