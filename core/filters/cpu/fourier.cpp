#include "core/filters/cpu/fourier.hpp"

#include "core/base/error.hpp"

#ifdef MYOFIELD_WITH_FFTW
#include <fftw3.h>

#include <mutex>

#include "core/filters/raster.hpp"

namespace myofield::filters {
namespace {

/// FFTW's planner is not thread-safe.
std::mutex plannerMutex;

template <class Make>
std::shared_ptr<void> makePlan(const Make& make) {
    std::unique_lock lock(plannerMutex);
    fftwf_plan plan = make();
    lock.unlock();
    if (plan == nullptr) fail("FFTW cannot transform an image of this size");
    return {plan, [](fftwf_plan made) {
                const std::scoped_lock destroying(plannerMutex);
                fftwf_destroy_plan(made);
            }};
}

}  // namespace

bool Fourier::available() {
    return true;
}

Fourier::Fourier(int columns, int rows) {
    // An estimating planner looks only at the arrays' addresses.
    const std::shared_ptr<void> first = allocateOnHost(sizeof(fftwf_complex));
    const std::shared_ptr<void> second = allocateOnHost(sizeof(fftwf_complex));
    auto* image = static_cast<float*>(first.get());
    auto* spectrum = static_cast<fftwf_complex*>(second.get());
    const unsigned flags = FFTW_ESTIMATE | (columns * rows % 4 == 0 ? 0 : FFTW_UNALIGNED);
    forward_ =
        makePlan([&] { return fftwf_plan_dft_r2c_2d(rows, columns, image, spectrum, flags); });
    inverse_ =
        makePlan([&] { return fftwf_plan_dft_c2r_2d(rows, columns, spectrum, image, flags); });
}

void Fourier::forward(float* image, float* spectrum) const {
    fftwf_execute_dft_r2c(static_cast<fftwf_plan>(forward_.get()), image,
                          reinterpret_cast<fftwf_complex*>(spectrum));
}

void Fourier::inverse(float* spectrum, float* image) const {
    fftwf_execute_dft_c2r(static_cast<fftwf_plan>(inverse_.get()),
                          reinterpret_cast<fftwf_complex*>(spectrum), image);
}

}  // namespace myofield::filters

#else

namespace myofield::filters {
namespace {

[[noreturn]] void lackFftw() {
    fail("the homomorphic filter needs FFTW on the CPU, and this build was made without it");
}

}  // namespace

bool Fourier::available() {
    return false;
}

Fourier::Fourier(int, int) {
    lackFftw();
}

void Fourier::forward(float*, float*) const {
    lackFftw();
}

void Fourier::inverse(float*, float*) const {
    lackFftw();
}

}  // namespace myofield::filters

#endif
