#include "core/base/flush_denormals.hpp"
#include "core/base/vectorised.hpp"
#include "core/methods/phasefield/cpu_legendre.hpp"
#include "core/methods/phasefield/independent_runs.hpp"
#include "core/methods/phasefield/merson.hpp"

namespace myofield::phasefield {
namespace {

/// One stage over this thread's share of the rows; returns its largest error.
template <int stage>
double sweepRows(const MersonStages& shared, int rows) {
    double result = 0;
#pragma omp for schedule(static)
    for (int y = 1; y < rows - 1; ++y) {
        vectorised([&] {
            const MersonStages stages = shared;
            const std::ptrdiff_t start = static_cast<std::ptrdiff_t>(y) * stages.columns;
            const std::ptrdiff_t end = start + stages.columns - 1;
            double largest = result;
#pragma omp simd reduction(max : largest)
            for (std::ptrdiff_t i = start + 1; i < end; ++i) {
                const double error = stages.run<stage>(i);
                if constexpr (stage == 5) largest = error > largest ? error : largest;
            }
            result = largest;
        });
    }
    return result;
}

class CpuMersonStepper final : public MersonStepper {
public:
    CpuMersonStepper(const Problem& problem, const Evolution& evolution, int threads)
        : problem_(problem),
          edges_(edgesOf(problem)),
          equation_(evolution),
          threads_(threads),
          u_(startWithZeroBorder<double>(problem)) {
        odd_ = even_ = k1_ = k3_ = k4_ = earlier_ = u_;
    }

    double attempt(double tau) override {
        constexpr std::size_t leastToShare = 4096;
        const MersonStages stages{equation_,
                                  edges_.data(),
                                  problem_.forcing.data(),
                                  u_.data(),
                                  odd_.data(),
                                  even_.data(),
                                  k1_.data(),
                                  k3_.data(),
                                  k4_.data(),
                                  u_.columns(),
                                  tau};
        double error = 0;
#pragma omp parallel num_threads(threads_) reduction(max : error) if (u_.size() >= leastToShare)
        {
            const FlushDenormals flushing;
            sweepRows<1>(stages, u_.rows());
            sweepRows<2>(stages, u_.rows());
            sweepRows<3>(stages, u_.rows());
            sweepRows<4>(stages, u_.rows());
            error = sweepRows<5>(stages, u_.rows());
        }
        return error;
    }

    void accept() override {
        std::swap(u_, odd_);
    }

    double takeChange() override {
        double largest = 0;
        for (std::size_t i = 0; i < u_.size(); ++i) {
            largest = std::max(largest, std::abs(u_[i] - earlier_[i]));
        }
        earlier_ = u_;
        return largest;
    }

    Image<float> field() override {
        Image<float> result(u_.columns(), u_.rows());
        std::copy(u_.begin(), u_.end(), result.begin());
        return result;
    }

private:
    const Problem& problem_;
    Image<float> edges_;
    AllenCahn<double> equation_;
    int threads_;
    Image<double> u_, odd_, even_, k1_, k3_, k4_, earlier_;
};

class CpuKernels final : public Kernels {
public:
    explicit CpuKernels(int threads) : threads_(threads) {}

    std::unique_ptr<Integrator> legendre(const std::vector<Problem>& problems,
                                         std::vector<Schedule> schedules,
                                         const Evolution& evolution, int threads) override {
        return std::make_unique<IndependentRuns<CpuLegendreRun>>(
            problems.size(), threads, [&, threads, all = std::move(schedules)](int i) {
                return CpuLegendreRun(problems[i], all[i], evolution, threads);
            });
    }

    std::unique_ptr<MersonStepper> merson(const Problem& problem,
                                          const Evolution& evolution) override {
        return std::make_unique<CpuMersonStepper>(problem, evolution, threads_);
    }

private:
    int threads_;
};

}  // namespace

std::unique_ptr<Kernels> Kernels::cpu(int threads) {
    return std::make_unique<CpuKernels>(threads);
}

}  // namespace myofield::phasefield
