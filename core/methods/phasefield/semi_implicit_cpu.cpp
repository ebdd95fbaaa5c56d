#include "core/compute/cpu_team.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/phasefield/semi_implicit_kernels.hpp"

namespace myofield::phasefield {
namespace {

/// One problem's vectors.
class CpuScheme {
public:
    CpuScheme(const Problem& problem, const StepPlan& plan, const Evolution& evolution)
        : scheme_(problem.start.columns(), problem.start.rows(), problem.forcing.data(), plan,
                  evolution),
          doubles_(scheme_.doublesNeeded()),
          singles_(scheme_.singlesNeeded()),
          hasEdges_(!problem.edges.empty()) {
        scheme_.place(doubles_.data(), singles_.data());
        const float* edges = hasEdges_ ? problem.edges.data() : nullptr;
        for (int y = 0; y < scheme_.rows; ++y) {
            for (int x = 0; x < scheme_.columns; ++x) {
                scheme_.setUp(x, y, problem.start.data(), edges);
            }
        }
    }

    void advance(const solve::RgCsr& matrix, StepProgress& progress, long steps,
                 int threads) const {
        if (scheme_.options.variant == solve::GmresVariant::Plain) {
            run(matrix.view(), progress, steps, threads, [&](auto& team) {
                return solve::PlainBasis(team, scheme_.doubles.from(Scheme::PlainBasis));
            });
            return;
        }
        const auto fused = [&](auto& team) {
            return solve::FusedBasis(team, scheme_.singles.from(Scheme::FusedBasis),
                                     scheme_.options.degree);
        };
        if (hasEdges_) {
            run(scheme_.stencil<true>(), progress, steps, threads, fused);
        } else {
            run(scheme_.stencil<false>(), progress, steps, threads, fused);
        }
    }

    Image<float> field(long steps) const {
        Image<float> u(scheme_.columns, scheme_.rows);
        std::copy_n(scheme_.field(steps), u.size(), u.begin());
        return u;
    }

private:
    template <class System, class MakeBasis>
    void run(const System& system, StepProgress& progress, long steps, int threads,
             MakeBasis basisFor) const {
        const StepProgress before = progress;
        solve::CpuTeam<System>::run(system, threads, [&](auto& team) {
            auto basis = basisFor(team);
            const StepProgress after = takeSteps(team, basis, scheme_, before, steps);
            if (team.leads()) progress = after;
        });
    }

    Scheme scheme_;
    std::vector<double> doubles_;
    std::vector<float> singles_;
    bool hasEdges_;
};

/// A problem has vectors only from its first step to its last, so the next one reuses their memory.
class CpuImplicitBatch final : public ImplicitBatch {
public:
    explicit CpuImplicitBatch(ImplicitProblems batch)
        : batch_(std::move(batch)), schemes_(batch_.plans.size()), results_(schemes_.size()) {}

    /// Several problems take a thread each; a lone one spreads over all of them.
    void advance(std::vector<StepProgress>& progress, long steps) override {
        std::vector<int> running;
        for (int i = 0; i < std::ssize(progress); ++i) {
            if (!progress[i].ended()) running.push_back(i);
        }
        parallelFor(static_cast<int>(running.size()), batch_.threads, [&](int place) {
            const int i = running[place];
            schemeOf(i).advance(batch_.matrices[i], progress[i], steps,
                                running.size() == 1 ? batch_.threads : 1);
            if (!progress[i].ended()) return;
            results_[i] = schemes_[i]->field(progress[i].steps);
            schemes_[i].reset();
        });
    }

    std::vector<Image<float>> fields(const std::vector<StepProgress>& progress) override {
        std::vector<Image<float>> all(results_.size());
        parallelFor(static_cast<int>(all.size()), batch_.threads, [&](int i) {
            all[i] = progress[i].ended() ? results_[i] : schemeOf(i).field(progress[i].steps);
        });
        return all;
    }

private:
    const CpuScheme& schemeOf(int i) {
        if (!schemes_[i]) {
            schemes_[i] =
                std::make_unique<CpuScheme>(batch_.problems[i], batch_.plans[i], batch_.evolution);
        }
        return *schemes_[i];
    }

    ImplicitProblems batch_;
    std::vector<std::unique_ptr<CpuScheme>> schemes_;
    std::vector<Image<float>> results_;
};

class CpuSemiImplicitKernels final : public SemiImplicitKernels {
public:
    std::unique_ptr<ImplicitBatch> batch(ImplicitProblems problems) override {
        return std::make_unique<CpuImplicitBatch>(std::move(problems));
    }
};

}  // namespace

std::unique_ptr<SemiImplicitKernels> SemiImplicitKernels::cpu(int /*threads*/) {
    return std::make_unique<CpuSemiImplicitKernels>();
}

}  // namespace myofield::phasefield
