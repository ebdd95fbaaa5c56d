#include "core/compute/parallel.hpp"
#include "core/phasefield/semi_implicit_kernels.hpp"
#include "core/solve/cpu_team.hpp"

namespace myofield::phasefield {
namespace {

class CpuImplicitBatch final : public ImplicitBatch {
public:
    CpuImplicitBatch(std::vector<ImplicitProblem> problems, const Evolution& evolution, int threads)
        : problems_(std::move(problems)),
          storage_(problems_.size()),
          evolution_(evolution),
          threads_(threads) {
        parallelFor(static_cast<int>(problems_.size()), threads_, [&](int i) {
            const Image<double> start = startWithZeroBorder<double>(*problems_[i].problem);
            storage_[i].resize(Scheme::Count * strideOf(i));
            std::copy(start.begin(), start.end(), schemeOf(i).field(0));
            std::copy(start.begin(), start.end(), schemeOf(i).vectors[Scheme::LastLook]);
        });
    }

    /// Several problems take a thread each; a lone one spreads over all of them.
    void advance(std::vector<StepProgress>& progress, long steps) override {
        std::vector<int> running;
        for (int i = 0; i < std::ssize(progress); ++i) {
            if (!progress[i].ended()) running.push_back(i);
        }
        parallelFor(static_cast<int>(running.size()), threads_, [&](int place) {
            const int i = running[place];
            const Scheme scheme = schemeOf(i);
            const StepProgress before = progress[i];
            runWithBasis(
                problems_[i].matrix, scheme.vectors.from(Scheme::Work), scheme.options,
                running.size() == 1 ? threads_ : 1, [&](solve::CpuTeam& team, auto& basis) {
                    const StepProgress after = takeSteps(team, basis, scheme, before, steps);
                    if (team.leads()) progress[i] = after;
                });
        });
    }

    std::vector<double> field(int index, long steps) override {
        const double* u = schemeOf(index).field(steps);
        return {u, u + problems_[index].matrix.rows()};
    }

private:
    /// With a cache line to spare, so that the vectors do not all compete for one cache set.
    std::size_t strideOf(int i) const {
        return solve::Vectors::strideFor(problems_[i].matrix.rows()) + 8;
    }

    Scheme schemeOf(int i) {
        const Problem& problem = *problems_[i].problem;
        return {AllenCahn<double>(evolution_),
                evolution_.gmres,
                problems_[i].plan,
                problem.edges,
                problem.forcing.data(),
                {storage_[i].data(), strideOf(i)}};
    }

    std::vector<ImplicitProblem> problems_;
    std::vector<std::vector<double>> storage_;
    Evolution evolution_;
    int threads_;
};

class CpuSemiImplicitKernels final : public SemiImplicitKernels {
public:
    explicit CpuSemiImplicitKernels(int threads) : threads_(threads) {}

    std::unique_ptr<ImplicitBatch> batch(std::vector<ImplicitProblem> problems,
                                         const Evolution& evolution) override {
        return std::make_unique<CpuImplicitBatch>(std::move(problems), evolution, threads_);
    }

private:
    int threads_;
};

}  // namespace

std::unique_ptr<SemiImplicitKernels> SemiImplicitKernels::cpu(int threads) {
    return std::make_unique<CpuSemiImplicitKernels>(threads);
}

}  // namespace myofield::phasefield
