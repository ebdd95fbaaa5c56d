#pragma once

#include "core/compute/linear/rgcsr.hpp"
#include "gpu/runtime/memory.cuh"

namespace myofield::gpu {

class DeviceMatrix {
public:
    explicit DeviceMatrix(const solve::RgCsr& matrix)
        : values_(matrix.values),
          columns_(matrix.columns),
          rowSizes_(matrix.rowSizes),
          groupPtrs_(matrix.groupPtrs),
          inverseDiagonal_(matrix.inverseDiagonal),
          jacobiRadius_(matrix.jacobiRadius) {}

    int rows() const { return static_cast<int>(rowSizes_.size()); }
    solve::RgCsrView view() const {
        return {rows(),           values_.data(),    columns_.data(),
                rowSizes_.data(), groupPtrs_.data(), inverseDiagonal_.data(),
                jacobiRadius_};
    }

    /// y = A x, with a thread for each row.
    void multiply(const double* x, double* y) const;

private:
    DeviceBuffer<double> values_;
    DeviceBuffer<int> columns_;
    DeviceBuffer<int> rowSizes_;
    DeviceBuffer<int> groupPtrs_;
    DeviceBuffer<float> inverseDiagonal_;
    double jacobiRadius_;
};

}  // namespace myofield::gpu
