#include "checks/conformance/conformance.hpp"
#include "checks/conformance/phase_field_fixtures.hpp"
#include "core/base/masks.hpp"
#include "core/compute/linear/sparse_kernels.hpp"
#include "core/methods/phasefield/equation.hpp"

namespace myofield::conformance {
namespace {

using solve::GmresVariant;
using Rows = std::vector<std::vector<solve::MatrixEntry>>;

constexpr GmresVariant gmresVariants[] = {GmresVariant::Tuned, GmresVariant::Plain};

std::vector<double> randomVector(int size, unsigned seed) {
    const Image<float> values = randomImage(size, 1, seed, -1, 1);
    return {values.begin(), values.end()};
}

/// Not symmetric, with rows of 1 to 9 entries, each dominated by its diagonal.
Rows raggedRows(int size) {
    const std::vector<double> random = randomVector(9 * size, 3);
    Rows rows(size);
    for (int row = 0; row < size; ++row) {
        double diagonal = 3;
        for (int k = 1; k <= std::min(row * 7 % 9, size - 1); ++k) {
            rows[row].push_back({(row + k * k) % size, -std::abs(random[9 * row + k])});
            diagonal -= rows[row].back().value;
        }
        rows[row].push_back({row, diagonal});
    }
    return rows;
}

/// With a diagonal that is dominant again, for the preconditioner that needs real eigenvalues.
Rows symmetrised(const Rows& rows) {
    Rows both(rows.size());
    for (int row = 0; row < std::ssize(rows); ++row) {
        both[row].push_back({row, 3});
        for (const auto& [column, value] : rows[row]) {
            if (column == row) continue;
            both[row].insert(both[row].end(), {{column, value}, {row, -value}});
            both[column].insert(both[column].end(), {{row, value}, {column, -value}});
        }
    }
    return both;
}

solve::RgCsr matrixOf(const Rows& rows) {
    return {static_cast<int>(rows.size()), [&](int row, auto& entries) { entries = rows[row]; }};
}

std::vector<double> naiveProduct(const Rows& rows, const std::vector<double>& x) {
    std::vector<double> y(x.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (const auto& [column, value] : rows[row]) y[row] += value * x[column];
    }
    return y;
}

void checkSparseProduct(const Backend& backend) {
    const auto kernels = backend.kernels<solve::SparseKernels>();
    for (const Extent& extent : awkwardSizes) {
        const Rows rows = raggedRows(static_cast<int>(extent.size()));
        const solve::RgCsr matrix = matrixOf(rows);
        const std::vector<double> x = randomVector(matrix.rows(), 1);
        const auto product = kernels->product(matrix, x);
        product->repeat(2);
        expectAllNear(product->result(), naiveProduct(rows, x), 1e-13, "A x");
    }
}

void checkKnownSolution(const Backend& backend) {
    const auto kernels = backend.kernels<solve::SparseKernels>();
    for (const int size : {1, 37 * 31}) {
        const std::vector<double> expected = randomVector(size, 2);
        for (const solve::GmresOptions options :
             {solve::GmresOptions{.variant = GmresVariant::Plain, .tolerance = 1e-8, .degree = 1},
              {.tolerance = 1e-8, .degree = 1},
              {.tolerance = 1e-8, .degree = 2},
              {.tolerance = 1e-8, .degree = 3}}) {
            const Rows rows = options.degree > 1 ? symmetrised(raggedRows(size)) : raggedRows(size);
            const std::vector<double> b = naiveProduct(rows, expected);
            std::vector<double> x(size);
            const solve::GmresResult result = kernels->solve(matrixOf(rows), b, x, options);
            expect(result.converged, "GMRES stopped at a residual of ", result.residual);
            expectAllNear(x, expected, 1e-6, "x");
            expect(kernels->solve(matrixOf(rows), b, x, options).iterations == 0,
                   "a start at the solution still took iterations");
        }
    }
}

/// A cyclic shift, on which restarted GMRES makes no progress at all, and a singular matrix.
void checkStagnation(const Backend& backend) {
    constexpr int size = 40;
    std::vector<double> b(size);
    b[0] = 1;
    for (const GmresVariant variant : gmresVariants) {
        for (const double value : {1.0, 0.0}) {
            const solve::RgCsr shift(size, [&](int row, auto& entries) {
                entries.push_back({(row + 1) % size, value});
            });
            std::vector<double> x(size);
            const solve::GmresResult result = backend.kernels<solve::SparseKernels>()->solve(
                shift, b, x, {.variant = variant, .maxIterations = 13});
            expect(!result.converged && result.iterations <= 13, "a hopeless solve did not say so");
        }
    }
}

phasefield::Evolution implicitEvolution(GmresVariant variant, double endTime = 0) {
    return {.form = phasefield::Form::SemiImplicit,
            .width = 1,
            .endTime = endTime,
            .gmres = {.variant = variant}};
}

/// The result of one step must satisfy the scheme, written out here afresh.
template <bool hasEdges>
void checkImplicitStep(const Backend& backend) {
    constexpr double tau = 0.09;
    for (const Extent& extent : awkwardSizes) {
        const int columns = extent.columns;
        const int rows = extent.rows;
        phasefield::Problem problem{
            randomImage(columns, rows, 1),
            hasEdges ? randomImage(columns, rows, 2, 0.1F, 1) : Image<float>(),
            randomImage(columns, rows, 3, -1, 1)};
        const Image<float> old = phasefield::startWithZeroBorder<float>(problem);
        const Image<float> g = edgesOf(problem);
        for (const GmresVariant variant : gmresVariants) {
            phasefield::Evolution evolution = implicitEvolution(variant, tau);
            evolution.stepY = 2;
            evolution.gmres.tolerance = 1e-9;
            const auto evolved = evolveAlone(problem, evolution, backend);
            expect(evolved.summary.steps == 1, "it took ", evolved.summary.steps, " steps");
            const Image<float>& u = evolved.fields.front();
            Image<double> defect(columns, rows);
            std::copy(u.begin(), u.end(), defect.begin());
            for (int y = 1; y + 1 < rows; ++y) {
                for (int x = 1; x + 1 < columns; ++x) {
                    const double c = u(x, y);
                    const double diffusion =
                        g(x + 1, y) * (u(x + 1, y) - c) - g(x, y) * (c - u(x - 1, y)) +
                        (g(x, y + 1) * (u(x, y + 1) - c) - g(x, y) * (c - u(x, y - 1))) / 4;
                    const double v = old(x, y);
                    const double slope = std::hypot(v - old(x - 1, y), (v - old(x, y - 1)) / 2);
                    const double source = v * (1 - v) * (v - 0.5) + problem.forcing(x, y) * slope;
                    defect(x, y) -= v + tau * (diffusion + g(x, y) * source);
                }
            }
            expectAllNear(defect, Image<double>(columns, rows), 1e-6, "the scheme's defect");
        }
    }
}

void checkImplicitRest(const Backend& backend) {
    const phasefield::Problem problem = cavityProblem(31, 27, 8);
    const auto evolved = evolveAlone(problem, implicitEvolution(GmresVariant::Tuned), backend);
    expect(evolved.summary.outcome == Outcome::Converged, "the front did not come to rest");
    const Image<float> reference =
        evolveAlone(problem, {.width = 1}, Backend::cpu(1)).fields.front();
    expectAtLeast(dice(threshold(evolved.fields.front()), threshold(reference)), 0.99, "Dice");
}

void checkVariantsAgree(const Backend& backend) {
    const phasefield::Problem problem = cavityProblem(31, 27, 8);
    const auto tuned = evolveAlone(problem, implicitEvolution(GmresVariant::Tuned, 1), backend);
    const auto plain = evolveAlone(problem, implicitEvolution(GmresVariant::Plain, 1), backend);
    expectAllNear(tuned.fields.front(), plain.fields.front(), 1e-4, "u");
    expect(2 * tuned.linearIterations < plain.linearIterations, "the tuned variant took ",
           tuned.linearIterations, " iterations, and the plain one ", plain.linearIterations);
}

void checkImplicitBatch(const Backend& backend) {
    std::vector problems{cavityProblem(25, 29, 7), cavityProblem(3, 3, 1),
                         cavityProblem(101, 90, 8), cavityProblem(41, 37, 8)};
    for (float& forcing : problems.back().forcing) forcing *= 2;  // so that it takes more steps
    const phasefield::Evolution evolution = implicitEvolution(GmresVariant::Tuned, 1);
    RunControl control;
    const auto together = evolve(problems, evolution, backend, control);
    for (std::size_t i = 0; i < problems.size(); ++i) {
        expectAllNear(together.fields[i],
                      evolveAlone(problems[i], evolution, backend).fields.front(), 0,
                      concat("problem ", i, " in a batch"));
    }
}

void checkImplicitFailure(const Backend& backend) {
    const phasefield::Problem problem = cavityProblem(41, 37, 9);
    for (const GmresVariant variant : gmresVariants) {
        phasefield::Evolution evolution = implicitEvolution(variant);
        evolution.gmres.maxIterations = 1;
        const auto evolved = evolveAlone(problem, evolution, backend);
        expect(evolved.summary.outcome == Outcome::Diverged, "the status hides the failure");
        expect(join(evolved.summary.warnings, "").starts_with("GMRES did not converge in step 1"),
               "no warning names the failure");
        expectAllNear(evolved.fields.front(), problem.start, 0, "the last good field");
    }
}

const Add semiImplicitChecks[] = {
    Add({"gmres/product-matches-a-naive-loop", checkSparseProduct}),
    Add({"gmres/finds-a-known-solution", checkKnownSolution}),
    Add({"gmres/reports-stagnation", checkStagnation}),
    Add({"semi-implicit/a-step-satisfies-the-scheme", checkImplicitStep<true>}),
    Add({"semi-implicit/a-step-without-edges", checkImplicitStep<false>}),
    Add({"semi-implicit/shrinking-circle",
         [](const Backend& backend) {
             expectShrinkingCircle(phasefield::Form::SemiImplicit, backend);
         }}),
    Add({"semi-implicit/rests-where-the-explicit-form-does", checkImplicitRest}),
    Add({"semi-implicit/plain-and-tuned-agree", checkVariantsAgree}),
    Add({"semi-implicit/a-batch-changes-nothing", checkImplicitBatch}),
    Add({"semi-implicit/reports-a-failed-solve", checkImplicitFailure})};

}  // namespace
}  // namespace myofield::conformance
