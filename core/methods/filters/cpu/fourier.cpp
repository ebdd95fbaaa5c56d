#include "core/methods/filters/cpu/fourier.hpp"

#include <fftw3.h>

#include <mutex>

#include "core/base/allocation.hpp"
#include "core/base/error.hpp"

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

fftwf_plan planOf(const std::shared_ptr<void>& plan) {
    return static_cast<fftwf_plan>(plan.get());
}

fftwf_complex* forFftw(Fourier::Complex* values) {
    return reinterpret_cast<fftwf_complex*>(values);
}

}  // namespace

Fourier::Fourier(int columns, int rows) {
    // An estimating planner looks only at the arrays' addresses.
    const std::shared_ptr<void> first = allocateOnHost(sizeof(fftwf_complex));
    const std::shared_ptr<void> second = allocateOnHost(sizeof(fftwf_complex));
    auto* row = static_cast<float*>(first.get());
    auto* column = static_cast<fftwf_complex*>(first.get());
    auto* spectrum = static_cast<fftwf_complex*>(second.get());
    const unsigned flags = FFTW_ESTIMATE | (columns % 4 == 0 ? 0 : FFTW_UNALIGNED);
    forwardRow_ = makePlan([&] { return fftwf_plan_dft_r2c_1d(columns, row, spectrum, flags); });
    inverseRow_ = makePlan([&] { return fftwf_plan_dft_c2r_1d(columns, spectrum, row, flags); });
    forwardColumn_ = makePlan(
        [&] { return fftwf_plan_dft_1d(rows, column, spectrum, FFTW_FORWARD, FFTW_ESTIMATE); });
    inverseColumn_ = makePlan(
        [&] { return fftwf_plan_dft_1d(rows, spectrum, column, FFTW_BACKWARD, FFTW_ESTIMATE); });
}

void Fourier::forwardRow(float* row, Complex* spectrum) const {
    fftwf_execute_dft_r2c(planOf(forwardRow_), row, forFftw(spectrum));
}

void Fourier::inverseRow(Complex* spectrum, float* row) const {
    fftwf_execute_dft_c2r(planOf(inverseRow_), forFftw(spectrum), row);
}

void Fourier::forwardColumn(Complex* column, Complex* spectrum) const {
    fftwf_execute_dft(planOf(forwardColumn_), forFftw(column), forFftw(spectrum));
}

void Fourier::inverseColumn(Complex* spectrum, Complex* column) const {
    fftwf_execute_dft(planOf(inverseColumn_), forFftw(spectrum), forFftw(column));
}

}  // namespace myofield::filters
