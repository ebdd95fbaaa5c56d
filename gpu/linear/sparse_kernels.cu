#include <cusparse.h>

#include "core/compute/linear/sparse_kernels.hpp"
#include "gpu/linear/blas_algebra.cuh"
#include "gpu/linear/team_launch.cuh"
#include "gpu/runtime/kernel_registry.cuh"

namespace myofield::gpu {
namespace {

using solve::RgCsr;

__global__ void multiplyKernel(solve::RgCsrView matrix, const double* __restrict__ x,
                               double* __restrict__ y) {
    const int row = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    if (row < matrix.rows) y[row] = matrix.rowTimes(row, x);
}

class DeviceProduct : public solve::Product {
public:
    explicit DeviceProduct(const std::vector<double>& x) : x_(x), y_(x.size()) { y_.zero(); }

    void repeat(int times) override {
        for (int i = 0; i < times; ++i) launch();
        synchronize();
    }
    std::vector<double> result() override { return y_.download(); }

protected:
    virtual void launch() = 0;

    DeviceBuffer<double> x_;
    DeviceBuffer<double> y_;
};

class RgCsrProduct final : public DeviceProduct {
public:
    RgCsrProduct(const RgCsr& matrix, const std::vector<double>& x)
        : DeviceProduct(x), matrix_(matrix) {}

private:
    void launch() override { matrix_.multiply(x_.data(), y_.data()); }

    DeviceMatrix matrix_;
};

void checkSparse(cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS)
        fail("cuSPARSE failed: ", cusparseGetErrorString(status));
}

class CusparseProduct final : public DeviceProduct {
public:
    CusparseProduct(const RgCsr& matrix, const std::vector<double>& x) : DeviceProduct(x) {
        uploadAsCsr(matrix);
        const int rows = matrix.rows();
        cusparseHandle_t handle = nullptr;
        checkSparse(cusparseCreate(&handle));
        handle_.reset(handle, cusparseDestroy);
        checkSparse(cusparseSetStream(handle, cudaStreamPerThread));
        cusparseSpMatDescr_t csr = nullptr;
        checkSparse(cusparseCreateCsr(&csr, rows, rows, values_.size(), starts_.data(),
                                      columns_.data(), values_.data(), CUSPARSE_INDEX_32I,
                                      CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
        csr_.reset(csr, cusparseDestroySpMat);
        input_ = describe(x_);
        output_ = describe(y_);

        std::size_t bytes = 0;
        call(cusparseSpMV_bufferSize, &bytes);
        workspace_ = DeviceBuffer<char>(bytes);
        call(cusparseSpMV_preprocess, workspace_.data());
    }

private:
    void uploadAsCsr(const RgCsr& matrix) {
        std::vector<int> starts{0};
        std::vector<int> columns;
        std::vector<double> values;
        for (int row = 0; row < matrix.rows(); ++row) {
            const int first = matrix.groupPtrs[row / solve::groupRows] + row % solve::groupRows;
            for (int k = 0; k < matrix.rowSizes[row]; ++k) {
                columns.push_back(matrix.columns[first + k * solve::groupRows]);
                values.push_back(matrix.values[first + k * solve::groupRows]);
            }
            starts.push_back(static_cast<int>(values.size()));
        }
        starts_ = DeviceBuffer<int>(starts);
        columns_ = DeviceBuffer<int>(columns);
        values_ = DeviceBuffer<double>(values);
    }

    static std::shared_ptr<cusparseDnVecDescr> describe(const DeviceBuffer<double>& values) {
        cusparseDnVecDescr_t vector = nullptr;
        checkSparse(cusparseCreateDnVec(&vector, values.size(), values.data(), CUDA_R_64F));
        return {vector, cusparseDestroyDnVec};
    }

    /// The three SpMV calls differ only in their last argument.
    template <class Function, class Last>
    void call(Function function, Last last) {
        const double one = 1;
        const double zero = 0;
        checkSparse(function(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, csr_.get(),
                             input_.get(), &zero, output_.get(), CUDA_R_64F,
                             CUSPARSE_SPMV_ALG_DEFAULT, last));
    }

    void launch() override { call(cusparseSpMV, workspace_.data()); }

    DeviceBuffer<int> starts_;
    DeviceBuffer<int> columns_;
    DeviceBuffer<double> values_;
    DeviceBuffer<char> workspace_;
    std::shared_ptr<cusparseContext> handle_;
    std::shared_ptr<cusparseSpMatDescr> csr_;
    std::shared_ptr<cusparseDnVecDescr> input_;
    std::shared_ptr<cusparseDnVecDescr> output_;
};

struct SolveJob {
    solve::RgCsrView system;
    const double* b;
    double* x;
    solve::Vectors<float> work;
    solve::GmresOptions options;
    solve::GmresResult result;

    __device__ solve::GmresResult run(BlockTeam<solve::RgCsrView>& team) const {
        solve::FusedBasis basis(team, work, options.degree);
        return gmres(basis, b, x, options);
    }
};

class GpuSparseKernels final : public solve::SparseKernels {
public:
    solve::GmresResult solve(const RgCsr& matrix, const std::vector<double>& b,
                             std::vector<double>& x, const solve::GmresOptions& options) override {
        const DeviceMatrix onDevice(matrix);
        const DeviceBuffer<double> right(b);
        const DeviceBuffer<double> solution(x);
        const std::size_t stride = solve::alignedLength(x.size());
        const DeviceBuffer<float> work(solve::fusedVectors * stride);
        std::vector<SolveJob> jobs{
            {onDevice.view(), right.data(), solution.data(), {work.data(), stride}, options}};
        SolveJob& job = jobs.front();
        if (options.variant == solve::GmresVariant::Plain) {
            BlasAlgebra algebra(onDevice);
            const DeviceBuffer<double> doubles(solve::plainVectors * stride);
            solve::PlainBasis basis(algebra, {doubles.data(), stride});
            job.result = gmres(basis, job.b, job.x, options);
        } else {
            runTeams(jobs);
        }
        solution.download(x);
        return job.result;
    }

    std::unique_ptr<solve::Product> product(const RgCsr& matrix,
                                            const std::vector<double>& x) override {
        return std::make_unique<RgCsrProduct>(matrix, x);
    }
    std::unique_ptr<solve::Product> vendorProduct(const RgCsr& matrix,
                                                  const std::vector<double>& x) override {
        return std::make_unique<CusparseProduct>(matrix, x);
    }
};

const Provide<GpuSparseKernels> providedSparse;

}  // namespace

void DeviceMatrix::multiply(const double* x, double* y) const {
    multiplyKernel<<<blocksFor(rows(), 256), 256>>>(view(), x, y);
    checkLaunch("multiplying by a matrix");
}

}  // namespace myofield::gpu
