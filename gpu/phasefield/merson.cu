#include "core/methods/phasefield/merson.hpp"
#include "gpu/phasefield/integrators.cuh"
#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/memory.cuh"

// The published form: a kernel per stage, cuBLAS for the error norm, step control on the host.
namespace myofield::gpu {
namespace {

using namespace phasefield;

template <int stage>
__global__ void mersonStageKernel(MersonStages stages, int rows, double* errors) {
    const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
    if (x < 1 || y < 1 || x >= stages.columns - 1 || y >= rows - 1) return;
    const std::ptrdiff_t i = static_cast<std::ptrdiff_t>(y) * stages.columns + x;
    const double error = stages.run<stage>(i);
    if constexpr (stage == 5) errors[i] = error;
}

__global__ void pickKernel(const double* values, const int* oneBasedIndex, double* picked) {
    *picked = values[*oneBasedIndex - 1];
}

class GpuMersonStepper final : public MersonStepper {
public:
    GpuMersonStepper(const Problem& problem, const Evolution& evolution, const Blas& blas)
        : blas_(blas),
          equation_(evolution),
          columns_(problem.start.columns()),
          rows_(problem.start.rows()),
          edges_(edgesOf(problem)),
          forcing_(problem.forcing),
          u_(startWithZeroBorder<double>(problem)) {
        for (auto* array : {&odd_, &even_, &k1_, &k3_, &k4_, &earlier_, &errors_}) {
            *array = DeviceBuffer<double>(u_.size());
            array->zero();
        }
        markChange();
        check(cublasSetPointerMode(blas_, CUBLAS_POINTER_MODE_DEVICE), "starting cuBLAS");
    }

    double attempt(double tau) override {
        const MersonStages stages{
            equation_,  edges_.data(), forcing_.data(), u_.data(), odd_.data(), even_.data(),
            k1_.data(), k3_.data(),    k4_.data(),      columns_,  tau};
        const dim3 threads(32, 8);
        const dim3 blocks(blocksFor(columns_, threads.x), blocksFor(rows_, threads.y));
        mersonStageKernel<1><<<blocks, threads>>>(stages, rows_, errors_.data());
        mersonStageKernel<2><<<blocks, threads>>>(stages, rows_, errors_.data());
        mersonStageKernel<3><<<blocks, threads>>>(stages, rows_, errors_.data());
        mersonStageKernel<4><<<blocks, threads>>>(stages, rows_, errors_.data());
        mersonStageKernel<5><<<blocks, threads>>>(stages, rows_, errors_.data());
        checkLaunch("taking a Merson step");
        return largestError();
    }

    void accept() override { std::swap(u_, odd_); }

    double takeChange() override {
        markChange();
        return largestError();
    }

    Image<float> field() override {
        const std::vector<double> values = u_.download();
        Image<float> result(columns_, rows_);
        std::copy(values.begin(), values.end(), result.begin());
        return result;
    }

    /// Leaves each pixel's change in the errors. Public because it holds a device lambda.
    void markChange() {
        forEach(u_.size(), "measuring the field's change",
                [u = u_.data(), earlier = earlier_.data(),
                 change = errors_.data()] __device__(std::size_t i) {
                    change[i] = fabs(u[i] - earlier[i]);
                    earlier[i] = u[i];
                });
    }

private:
    /// cuBLAS gives an index. It is looked up on the device, so that a step waits only once.
    double largestError() {
        const char* doing = "finding the error norm";
        check(
            cublasIdamax(blas_, static_cast<int>(errors_.size()), errors_.data(), 1, index_.data()),
            doing);
        pickKernel<<<1, 1>>>(errors_.data(), index_.data(), largest_.data());
        checkLaunch(doing);
        double largest = 0;
        check(cudaMemcpy(&largest, largest_.data(), sizeof largest, cudaMemcpyDeviceToHost), doing);
        return largest;
    }

    const Blas& blas_;
    AllenCahn<double> equation_;
    int columns_, rows_;
    DeviceBuffer<float> edges_, forcing_;
    DeviceBuffer<double> u_, odd_, even_, k1_, k3_, k4_, earlier_, errors_;
    DeviceBuffer<int> index_{1};
    DeviceBuffer<double> largest_{1};
};

}  // namespace

std::unique_ptr<MersonStepper> makeMersonStepper(const Problem& problem, const Evolution& evolution,
                                                 const Blas& blas) {
    return std::make_unique<GpuMersonStepper>(problem, evolution, blas);
}

}  // namespace myofield::gpu
