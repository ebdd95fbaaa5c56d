#include <climits>

#include "gpu/phasefield/fronts.cuh"
#include "gpu/phasefield/integrators.cuh"
#include "gpu/phasefield/resident_problems.cuh"

namespace myofield::gpu {
namespace {

using namespace phasefield;

class GpuLegendre final : public Integrator {
public:
    GpuLegendre(const std::vector<Problem>& problems, const std::vector<Schedule>& schedules,
                const Evolution& evolution, int threads)
        : resident_(problems, threads), fronts_(frontsOf(schedules), evolution) {}

    Advance advance(long steps) override { return fronts_.advance(steps); }
    std::vector<Image<float>> fields() override { return resident_.fields(); }

private:
    std::vector<Front> frontsOf(const std::vector<Schedule>& schedules) const {
        std::vector<Front> fronts;
        fronts.reserve(schedules.size());
        for (const Schedule& schedule : schedules) {
            const auto& [field, forcing, edges] = resident_[fronts.size()];
            fronts.push_back({schedule, field.columns, field.rows, field.data, forcing, edges});
        }
        return fronts;
    }

    ResidentProblems resident_;
    DeviceFronts fronts_;
};

}  // namespace

DeviceFronts::DeviceFronts(std::span<const Front> fronts, const Evolution& evolution)
    : scheme_{AllenCahn<float>(evolution), legendreStages()}, crops_(fronts), tiled_(fronts) {
    progress_.zero();
}

Advance DeviceFronts::advance(long rounds) {
    const int end = static_cast<int>(std::min<long>(roundsDone_ + rounds, INT_MAX - 2));
    const RoundSpan span{scheme_, progress_.data(), roundsDone_, end};
    crops_.launch(span);
    tiled_.launch(span);
    const FrontProgress progress = progress_.download().front();
    Advance done{progress.roundsDone - roundsDone_};
    roundsDone_ = progress.roundsDone;
    if (progress.roundsWanted <= roundsDone_) done.ended = Outcome::Converged;
    if (progress.diverged != 0) done.ended = Outcome::Diverged;
    return done;
}

std::unique_ptr<Integrator> makeLegendreIntegrator(const std::vector<Problem>& problems,
                                                   const std::vector<Schedule>& schedules,
                                                   const Evolution& evolution, int threads) {
    return std::make_unique<GpuLegendre>(problems, schedules, evolution, threads);
}

}  // namespace myofield::gpu
