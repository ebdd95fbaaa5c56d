#include "gpu/filters/fourier.cuh"

#include <algorithm>
#include <array>
#include <mutex>

namespace myofield::filters {
namespace {

using FourierShape = std::array<int, 3>;  ///< kind, length, count

void checkFourier(cufftResult result) {
    if (result == CUFFT_ALLOC_FAILED) fail("the GPU is out of memory for a Fourier transform");
    if (result != CUFFT_SUCCESS) fail("cuFFT failed with status ", static_cast<int>(result));
}

struct FourierPlan {
    cufftHandle handle = 0;
    std::size_t workBytes = 0;

    FourierPlan() { checkFourier(cufftCreate(&handle)); }
    FourierPlan(const FourierPlan&) = delete;
    ~FourierPlan() { cufftDestroy(handle); }

    void make(FourierShape shape, cufftType type) {
        checkFourier(cufftSetAutoAllocation(handle, 0));
        checkFourier(cufftMakePlanMany(handle, 1, &shape[1], nullptr, 1, 0, nullptr, 1, 0, type,
                                       shape[2], &workBytes));
        checkFourier(cufftSetStream(handle, cudaStreamPerThread));
    }
};

}  // namespace

struct GpuFourier::Plans {
    FourierShape shape{};
    FourierPlan forward;
    FourierPlan inverse;
};

namespace {

/// The plans that no one is using, oldest first.
struct IdlePlans {
    std::mutex mutex;
    std::vector<std::unique_ptr<GpuFourier::Plans>> plans;
};

IdlePlans& idlePlans() {
    static auto* idle = new IdlePlans;  // never destroyed: at exit, cuFFT may be gone already
    return *idle;
}

std::unique_ptr<GpuFourier::Plans> takePlans(FourierShape shape) {
    IdlePlans& idle = idlePlans();
    const std::scoped_lock lock(idle.mutex);
    const auto found = std::find_if(idle.plans.begin(), idle.plans.end(),
                                    [&](const auto& plans) { return plans->shape == shape; });
    if (found != idle.plans.end()) {
        auto plans = std::move(*found);
        idle.plans.erase(found);
        return plans;
    }
    auto plans = std::make_unique<GpuFourier::Plans>();
    plans->shape = shape;
    const bool real = shape[0] == GpuFourier::Real;
    plans->forward.make(shape, real ? CUFFT_R2C : CUFFT_C2C);
    plans->inverse.make(shape, real ? CUFFT_C2R : CUFFT_C2C);
    return plans;
}

}  // namespace

GpuFourier::GpuFourier(Kind kind, int length, int count)
    : plans_(takePlans({kind, length, count})),
      workArea_(std::max({plans_->forward.workBytes, plans_->inverse.workBytes, std::size_t{1}})) {
    checkFourier(cufftSetWorkArea(plans_->forward.handle, workArea_.data()));
    checkFourier(cufftSetWorkArea(plans_->inverse.handle, workArea_.data()));
}

GpuFourier::~GpuFourier() {
    constexpr std::size_t mostKept = 16;
    IdlePlans& idle = idlePlans();
    const std::scoped_lock lock(idle.mutex);
    if (idle.plans.size() == mostKept) idle.plans.erase(idle.plans.begin());
    idle.plans.push_back(std::move(plans_));
}

void GpuFourier::forward(float* lines, float2* spectra) const {
    checkFourier(cufftExecR2C(plans_->forward.handle, lines, spectra));
}

void GpuFourier::inverse(float2* spectra, float* lines) const {
    checkFourier(cufftExecC2R(plans_->inverse.handle, spectra, lines));
}

void GpuFourier::forward(float2* lines) const {
    checkFourier(cufftExecC2C(plans_->forward.handle, lines, lines, CUFFT_FORWARD));
}

void GpuFourier::inverse(float2* lines) const {
    checkFourier(cufftExecC2C(plans_->inverse.handle, lines, lines, CUFFT_INVERSE));
}

}  // namespace myofield::filters
