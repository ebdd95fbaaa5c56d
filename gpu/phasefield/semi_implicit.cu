#include "core/methods/phasefield/semi_implicit_kernels.hpp"
#include "gpu/linear/blas_algebra.cuh"
#include "gpu/linear/team_launch.cuh"
#include "gpu/phasefield/crop_basis.cuh"
#include "gpu/phasefield/resident_problems.cuh"
#include "gpu/runtime/kernel_registry.cuh"

namespace myofield::gpu {
namespace {

using phasefield::ImplicitStencil;
using phasefield::Scheme;
using phasefield::StepProgress;

/// Many whole steps of one problem, without a word to the host.
template <bool hasEdges>
struct StepJob {
    ImplicitStencil<hasEdges> system;
    Scheme scheme;
    long steps;
    StepProgress result;  ///< at first, the progress so far

    template <class Team>
    __device__ StepProgress run(Team& team) const {
        solve::FusedBasis basis(team, scheme.singles.from(Scheme::FusedBasis),
                                scheme.options.degree);
        return takeSteps(team, basis, scheme, result, steps);
    }
};

/// A block for each crop.
__global__ void __launch_bounds__(teamThreads, 1) implicitCropKernel(StepJob<false>* jobs) {
    __shared__ CropBasis::CropSeams seams;
    const StepJob<false>& job = copyToShared(jobs[blockIdx.x]);
    const Scheme& scheme = job.scheme;
    const Seat alone;
    CropTeam team(job.system, alone);
    CropBasis::Vectors vectors;
    CropBasis basis(team, scheme.columns, scheme.rows, scheme.singles[Scheme::FusedBasis],
                    scheme.options.degree, seams, vectors);
    const StepProgress result = takeSteps(team, basis, scheme, job.result, job.steps);
    if (team.leads()) jobs[blockIdx.x].result = result;
}

void runCrops(std::vector<StepJob<false>>& jobs) {
    const DeviceBuffer<StepJob<false>> onDevice(jobs);
    implicitCropKernel<<<jobs.size(), teamThreads>>>(onDevice.data());
    checkLaunch("solving linear systems");
    onDevice.download(jobs);
}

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

/// A problem's vectors, with the images that they start from and end in.
struct PlacedScheme {
    Scheme scheme;
    ResidentProblems::Images images;
    long steps = 0;
};

/// The blocks along x count the problems.
template <bool starting>
__global__ void exchangeFieldsKernel(const PlacedScheme* problems) {
    const auto& [scheme, images, steps] = problems[blockIdx.x];
    const int count = scheme.columns * scheme.rows;
    for (int i = blockIdx.y * blockDim.x + threadIdx.x; i < count; i += gridDim.y * blockDim.x) {
        if constexpr (starting) {
            scheme.setUp(i % scheme.columns, i / scheme.columns, images.field.data, images.edges);
        } else {
            images.field.data[i] = static_cast<float>(scheme.field(steps)[i]);
        }
    }
}

class GpuImplicitBatch final : public phasefield::ImplicitBatch {
public:
    explicit GpuImplicitBatch(const phasefield::ImplicitProblems& batch)
        : resident_(batch.problems, batch.threads) {
        std::size_t doubles = 0;
        std::size_t singles = 0;
        problems_.reserve(batch.plans.size());
        for (std::size_t i = 0; i < batch.plans.size(); ++i) {
            const ResidentProblems::Images& images = resident_[i];
            const Scheme scheme(images.field.columns, images.field.rows, images.forcing,
                                batch.plans[i], batch.evolution);
            problems_.push_back({scheme, images});
            doubles += scheme.doublesNeeded();
            singles += scheme.singlesNeeded();
            if (batch.matrices[i].rows() > 0) matrices_.emplace_back(batch.matrices[i]);
        }
        doubles_ = DeviceBuffer<double>(doubles);
        singles_ = DeviceBuffer<float>(singles);
        doubles_.zero();
        singles_.zero();
        doubles = singles = 0;
        for (PlacedScheme& problem : problems_) {
            problem.scheme.place(doubles_.data() + doubles, singles_.data() + singles);
            doubles += problem.scheme.doublesNeeded();
            singles += problem.scheme.singlesNeeded();
        }
        exchangeFields<true>();
    }

    void advance(std::vector<StepProgress>& progress, long steps) override {
        if (matrices_.empty()) {
            stepTogether<false>(progress, steps, runCrops);
            stepTogether<true>(progress, steps, runTeams<StepJob<true>>);
            return;
        }
        for (std::size_t i = 0; i < problems_.size(); ++i) {
            const Scheme& scheme = problems_[i].scheme;
            BlasAlgebra algebra(matrices_[i]);
            HostLoop loop{algebra, matrices_[i].rows(), scheme.doubles[Scheme::RightSide]};
            solve::PlainBasis basis(algebra, scheme.doubles.from(Scheme::PlainBasis));
            progress[i] = takeSteps(loop, basis, scheme, progress[i], steps);
        }
    }

    std::vector<Image<float>> fields(const std::vector<StepProgress>& progress) override {
        for (std::size_t i = 0; i < problems_.size(); ++i) problems_[i].steps = progress[i].steps;
        exchangeFields<false>();
        return resident_.fields();
    }

private:
    template <bool starting>
    void exchangeFields() const {
        const DeviceBuffer<PlacedScheme> problems(problems_);
        const dim3 blocks(problems.size(), blocksFor(1024, problems.size()));
        exchangeFieldsKernel<starting><<<blocks, 256>>>(problems.data());
        checkLaunch("copying the phase field");
    }

    /// Either the crops, or all other problems.
    template <bool general, class Run>
    void stepTogether(std::vector<StepProgress>& progress, long steps, Run run) const {
        std::vector<StepJob<general>> jobs;
        std::vector<std::size_t> owners;
        for (std::size_t i = 0; i < problems_.size(); ++i) {
            const Scheme& scheme = problems_[i].scheme;
            const bool crop = problems_[i].images.edges == nullptr &&
                              CropLayout(scheme.columns, scheme.rows).fits();
            if (progress[i].ended() || crop == general) continue;
            jobs.push_back({scheme.stencil<general>(), scheme, steps, progress[i]});
            owners.push_back(i);
        }
        if (!jobs.empty()) run(jobs);
        for (std::size_t job = 0; job < jobs.size(); ++job) {
            progress[owners[job]] = jobs[job].result;
        }
    }

    ResidentProblems resident_;
    std::vector<PlacedScheme> problems_;
    std::vector<DeviceMatrix> matrices_;  ///< of the plain variant
    DeviceBuffer<double> doubles_;
    DeviceBuffer<float> singles_;
};

class GpuSemiImplicitKernels final : public phasefield::SemiImplicitKernels {
public:
    std::unique_ptr<phasefield::ImplicitBatch> batch(
        phasefield::ImplicitProblems problems) override {
        return std::make_unique<GpuImplicitBatch>(problems);
    }
};

const Provide<GpuSemiImplicitKernels> providedSemiImplicit;

}  // namespace
}  // namespace myofield::gpu
