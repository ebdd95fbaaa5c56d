#include "core/compute/cpu_team.hpp"
#include "core/compute/linear/sparse_kernels.hpp"

namespace myofield::solve {
namespace {

using SparseTeam = CpuTeam<RgCsrView>;

class CpuProduct final : public Product {
public:
    CpuProduct(const RgCsr& matrix, const std::vector<double>& x, int threads)
        : matrix_(matrix.view()), x_(x), y_(x.size()), threads_(threads) {}

    void repeat(int times) override {
        SparseTeam::run(matrix_, threads_, [&](SparseTeam& team) {
            for (int i = 0; i < times; ++i) team.multiply(x_.data(), y_.data());
        });
    }
    std::vector<double> result() override { return y_; }

private:
    RgCsrView matrix_;
    const std::vector<double>& x_;
    std::vector<double> y_;
    int threads_;
};

class CpuSparseKernels final : public SparseKernels {
public:
    explicit CpuSparseKernels(int threads) : threads_(threads) {}

    GmresResult solve(const RgCsr& matrix, const std::vector<double>& b, std::vector<double>& x,
                      const GmresOptions& options) override {
        const bool plain = options.variant == GmresVariant::Plain;
        std::vector<double> doubles(plain ? plainVectors * x.size() : 0);
        std::vector<float> singles(plain ? 0 : fusedVectors * x.size());
        GmresResult result;
        SparseTeam::run(matrix.view(), threads_, [&](SparseTeam& team) {
            const auto solveIn = [&](auto basis) {
                return gmres(basis, b.data(), x.data(), options);
            };
            const GmresResult same =
                plain ? solveIn(PlainBasis(team, {doubles.data(), x.size()}))
                      : solveIn(FusedBasis(team, {singles.data(), x.size()}, options.degree));
            if (team.leads()) result = same;
        });
        return result;
    }

    std::unique_ptr<Product> product(const RgCsr& matrix, const std::vector<double>& x) override {
        return std::make_unique<CpuProduct>(matrix, x, threads_);
    }

private:
    int threads_;
};

}  // namespace

std::unique_ptr<SparseKernels> SparseKernels::cpu(int threads) {
    return std::make_unique<CpuSparseKernels>(threads);
}

}  // namespace myofield::solve
