#pragma once

#include <memory>
#include <vector>

#include "core/compute/gpu_device.hpp"
#include "core/compute/linear/fused_basis.hpp"
#include "core/compute/linear/plain_basis.hpp"
#include "core/compute/linear/rgcsr.hpp"

namespace myofield::solve {

/// A x, set up to be repeated where the matrix lies.
class Product {
public:
    virtual ~Product() = default;
    /// Returns when they are done.
    virtual void repeat(int times) = 0;
    virtual std::vector<double> result() = 0;
};

/// Single systems and products, for checks and benchmarks. Solvers embed the templates instead.
class SparseKernels : public KernelSet {
public:
    static constexpr std::string_view name = "sparse";
    static std::unique_ptr<SparseKernels> cpu(int threads);

    /// Improves x.
    virtual GmresResult solve(const RgCsr& matrix, const std::vector<double>& b,
                              std::vector<double>& x, const GmresOptions& options) = 0;
    /// The arguments outlive the result.
    virtual std::unique_ptr<Product> product(const RgCsr& matrix, const std::vector<double>& x) = 0;
    /// The same from cuSPARSE, in CSR; null on the CPU.
    virtual std::unique_ptr<Product> vendorProduct(const RgCsr&, const std::vector<double>&) {
        return nullptr;
    }
};

}  // namespace myofield::solve
