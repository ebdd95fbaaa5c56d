#include "core/phasefield/semi_implicit_kernels.hpp"
#include "gpu/runtime/kernel_registry.cuh"
#include "gpu/solve/blas_algebra.cuh"
#include "gpu/solve/team_launch.cuh"

namespace myofield::gpu {
namespace {

using phasefield::Scheme;
using phasefield::StepProgress;

/// Many whole steps of one problem, without a word to the host.
struct StepJob {
    solve::SystemView system;
    Scheme scheme;
    long steps;
    StepProgress before;
    StepProgress result;

    __device__ StepProgress run(BlockTeam& team) const {
        solve::FusedBasis<BlockTeam> basis(team, system, scheme.vectors.from(Scheme::Work),
                                           scheme.options.degree);
        return takeSteps(team, basis, scheme, before, steps);
    }
};

template <class Work>
struct StoreEach {
    Work work;
    double* results;
    __device__ void operator()(int i) const { results[i] = work(i); }
};

/// What the plain variant has in place of a team: the host launches a kernel for each pass.
struct HostLoop {
    BlasAlgebra& algebra;
    int rows;
    double* scratch;

    template <class Work>
    void forEach(Work work) {
        gpu::forEach(rows, "stepping the phase field", work);
    }
    /// For work that gives 0 or 1.
    template <class Work>
    double total(Work work) {
        forEach(StoreEach<Work>{work, scratch});
        return algebra.dot(scratch, scratch);
    }
};

struct ResidentProblem {
    ResidentProblem(const phasefield::ImplicitProblem& source,
                    const phasefield::Evolution& evolution)
        : matrix(source.matrix),
          edges(source.problem->edges.view().values()),
          forcing(source.problem->forcing.view().values()),
          vectors(Scheme::Count * solve::Vectors::strideFor(matrix.rows())),
          scheme{phasefield::AllenCahn<double>(evolution),
                 evolution.gmres,
                 source.plan,
                 {edges.data(), source.problem->edges.columns(), source.problem->edges.rows()},
                 forcing.data(),
                 {vectors.data(), vectors.size() / Scheme::Count}} {
        const Image<double> start = phasefield::startWithZeroBorder<double>(*source.problem);
        vectors.zero();
        vectors.upload(start.view().values());
        check(cudaMemcpyAsync(scheme.vectors[Scheme::LastLook], scheme.field(0),
                              start.size() * sizeof(double), cudaMemcpyDeviceToDevice),
              "copying data");
    }

    StepProgress stepPlainly(const StepProgress& before, long steps) const {
        BlasAlgebra algebra(matrix);
        HostLoop loop{algebra, matrix.rows(), scheme.vectors[Scheme::RightSide]};
        solve::PlainBasis basis(algebra, scheme.vectors.from(Scheme::Work));
        return takeSteps(loop, basis, scheme, before, steps);
    }

    DeviceMatrix matrix;
    DeviceBuffer<float> edges;
    DeviceBuffer<float> forcing;
    DeviceBuffer<double> vectors;
    Scheme scheme;
};

class GpuImplicitBatch final : public phasefield::ImplicitBatch {
public:
    GpuImplicitBatch(const std::vector<phasefield::ImplicitProblem>& problems,
                     const phasefield::Evolution& evolution) {
        problems_.reserve(problems.size());
        for (const phasefield::ImplicitProblem& problem : problems) {
            problems_.emplace_back(problem, evolution);
        }
    }

    void advance(std::vector<StepProgress>& progress, long steps) override {
        std::vector<StepJob> jobs;
        std::vector<std::size_t> owners;
        for (std::size_t i = 0; i < problems_.size(); ++i) {
            const ResidentProblem& problem = problems_[i];
            if (progress[i].ended()) continue;
            if (problem.scheme.options.variant == solve::GmresVariant::Plain) {
                progress[i] = problem.stepPlainly(progress[i], steps);
            } else {
                jobs.push_back({problem.matrix.view(), problem.scheme, steps, progress[i]});
                owners.push_back(i);
            }
        }
        if (!jobs.empty()) runTeams(jobs);
        for (std::size_t job = 0; job < jobs.size(); ++job)
            progress[owners[job]] = jobs[job].result;
    }

    std::vector<double> field(int index, long steps) override {
        const ResidentProblem& problem = problems_[index];
        std::vector<double> u(problem.matrix.rows());
        problem.vectors.download(u, problem.scheme.field(steps) - problem.vectors.data());
        return u;
    }

private:
    std::vector<ResidentProblem> problems_;
};

class GpuSemiImplicitKernels final : public phasefield::SemiImplicitKernels {
public:
    std::unique_ptr<phasefield::ImplicitBatch> batch(
        std::vector<phasefield::ImplicitProblem> problems,
        const phasefield::Evolution& evolution) override {
        return std::make_unique<GpuImplicitBatch>(problems, evolution);
    }
};

const Provide<GpuSemiImplicitKernels> providedSemiImplicit;

}  // namespace
}  // namespace myofield::gpu
