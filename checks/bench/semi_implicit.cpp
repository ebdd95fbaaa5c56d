#include "core/methods/phasefield/semi_implicit.hpp"
#include "checks/bench/bench.hpp"
#include "checks/conformance/conformance.hpp"
#include "checks/conformance/phase_field_fixtures.hpp"
#include "core/base/masks.hpp"
#include "core/compute/linear/sparse_kernels.hpp"
#include "core/methods/phasefield/disc_problem.hpp"

namespace myofield::bench {
namespace {

/// Times each stage of tuning; Dice is against Merson's result.
void compareGmres(const Run& run, const std::vector<phasefield::Problem>& problems,
                  phasefield::Evolution evolution, const std::string& size) {
    RunControl control;
    evolution.form = phasefield::Form::Published;
    const Mask reference =
        threshold(evolve({problems.back()}, evolution, run.backend(), control).fields[0]);
    evolution.form = phasefield::Form::SemiImplicit;
    const std::pair<const char*, solve::GmresOptions> variants[] = {
        {"plain", {.variant = solve::GmresVariant::Plain}},
        {"jacobi", {.degree = 1}},
        {"tuned", {}}};
    for (const auto& [variant, options] : variants) {
        evolution.gmres = options;
        phasefield::Evolved evolved;
        const double seconds =
            run.time([&] { evolved = evolve(problems, evolution, run.backend(), control); });
        run.record(variant, size, seconds,
                   Json::object({{"steps", evolved.summary.steps},
                                 {"iterations", evolved.linearIterations},
                                 {"dice", dice(threshold(evolved.fields.back()), reference)},
                                 {"transfer_seconds", evolved.summary.transferSeconds}}));
    }
}

/// To mid-travel: once the front is at rest, a warm start leaves little to solve.
void timeImplicitDisc(const Run& run) {
    for (const int side : run.sizes({256, 512, 1024})) {
        compareGmres(run, {phasefield::discProblem(side)},
                     discEvolution(side, phasefield::Form::SemiImplicit, phasefield::discMidTravel),
                     concat(side, "x", side));
    }
}

void timeImplicitSlices(const Run& run) {
    constexpr int slices = 12;
    for (const int side : run.sizes({80})) {
        std::vector<phasefield::Problem> problems;
        problems.reserve(slices);
        for (int slice = 0; slice < slices; ++slice) {
            problems.push_back(conformance::cavityProblem(side, side, 12 + slice));
        }
        compareGmres(run, problems, {.width = 1}, concat(side, "x", side, "x", slices));
    }
}

void timeSparseProduct(const Run& run) {
    const auto kernels = run.backend().kernels<solve::SparseKernels>();
    const int repeats = run.backend().gpu() != nullptr ? 200 : 10;
    for (const int side : run.sizes({256, 512, 1024, 2048})) {
        const solve::RgCsr matrix =
            phasefield::implicitMatrix(Image<float>(side, side, 0.7F), {}, 1);
        std::vector<double> x(matrix.rows());
        for (int i = 0; i < matrix.rows(); ++i) x[i] = std::sin(i);
        // A value and a column for each entry; an offset, x and y for each row.
        double bytes = 0;
        for (const int entries : matrix.rowSizes) bytes += 12 * entries + 20;
        const auto measure = [&](const char* variant, solve::Product& product) {
            const double seconds = run.time([&] { product.repeat(repeats); }) / repeats;
            run.record(variant, concat(side, "x", side), seconds,
                       Json::object({{"gigabytes_per_second", bytes / seconds / 1e9}}));
            return product.result();
        };
        const std::vector<double> own = measure("rgcsr", *kernels->product(matrix, x));
        // Checked here and not in selftest, because racecheck objects to cuSPARSE's own kernel.
        if (const auto vendor = kernels->vendorProduct(matrix, x)) {
            conformance::expectAllNear(measure("cusparse-csr", *vendor), own, 1e-12,
                                       "cuSPARSE's product");
        }
    }
}

const Add implicitDiscBenchmark({"semi-implicit",
                                 "The disc problem to mid-travel, with plain and tuned GMRES",
                                 timeImplicitDisc});
const Add implicitSliceBenchmark({"gmres-batch", "The semi-implicit form on 12 heart-sized crops",
                                  timeImplicitSlices});
const Add sparseProductBenchmark(
    {"spmv", "One product with a resident matrix: row-grouped CSR, and cuSPARSE's CSR",
     timeSparseProduct});

}  // namespace
}  // namespace myofield::bench
