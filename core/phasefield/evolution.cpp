#include "core/phasefield/evolution.hpp"

#include "core/base/error.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/phasefield/legendre.hpp"
#include "core/phasefield/merson.hpp"
#include "core/phasefield/semi_implicit.hpp"

namespace myofield::phasefield {
namespace {

bool allWithin(const Image<float>& image, float low, float high) {
    unsigned strays = 0;
    vectorised([&] {
        unsigned found = 0;
        for (const float value : image)
            found |= static_cast<unsigned>(!(value >= low)) | (value > high);
        strays = found;
    });
    return strays == 0;
}

/// The largest g |F|.
double fastestFront(const Problem& problem) {
    const float* edges = problem.edges.empty() ? nullptr : problem.edges.data();
    const float* forcing = problem.forcing.data();
    const std::size_t count = problem.forcing.size();
    float result = 0;
    vectorised([&] {
        float fastest = 0;
#pragma omp simd reduction(max : fastest)
        for (std::size_t i = 0; i < count; ++i) {
            const float speed = (edges != nullptr ? edges[i] : 1) * std::abs(forcing[i]);
            fastest = speed > fastest ? speed : fastest;
        }
        result = fastest;
    });
    return result;
}

void checkProblem(const Problem& problem) {
    const auto fits = [&](const Image<float>& image) {
        return image.columns() == problem.start.columns() && image.rows() == problem.start.rows();
    };
    if (problem.start.empty() || !(problem.edges.empty() || fits(problem.edges)) ||
        !fits(problem.forcing)) {
        fail("the phase field's start, edges and forcing must be images of one size");
    }
    constexpr float largest = std::numeric_limits<float>::max();
    // An earlier result may overshoot 0 to 1 a little, and is a fair start.
    if (!allWithin(problem.start, -1, 2)) fail("the phase field's start must lie between 0 and 1");
    if (!allWithin(problem.edges, 0, 1)) fail("the edge indicator must lie between 0 and 1");
    if (!allWithin(problem.forcing, -largest, largest)) fail("the forcing must be finite");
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
    std::vector<Schedule> schedules(count);
    parallelFor(count, backend.threads(), [&](int i) {
        checkProblem(problems[i]);
        if (evolution.form != Form::Default) return;
        schedules[i] = scheduleFor(fastestFront(problems[i]), evolution);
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
        return problem.start.size() <= cropPixels;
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
