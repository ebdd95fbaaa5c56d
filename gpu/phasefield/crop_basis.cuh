#pragma once

#include "core/compute/linear/fused_basis.hpp"
#include "gpu/phasefield/cell.cuh"
#include "gpu/phasefield/crop_team.cuh"

namespace myofield::gpu {

/// solve::FusedBasis for a crop without edges. Each thread keeps its cell
/// of every basis vector to itself, so a product passes only the cells' rims. The preconditioned
/// vectors are not kept: the polynomial is linear, and is applied once more to the correction.
class CropBasis {
public:
    using CropSeams = Seams<float, CropLayout::slots>;
    using Real = float;
    static constexpr int restart = solve::fusedRestart;
    static_assert(CropLayout::mostThreads == teamThreads);

    /// One thread's. They are indexed at run time, so they lie in its local memory.
    struct Vectors {
        CellOf<float> v[restart];
        float parts[restart];  ///< of the newest vector along the others
    };

    /// Vectors pass between rows and cells through `exchange`.
    __device__ CropBasis(CropTeam& team, int columns, int rows, float* exchange, int degree,
                         CropSeams& seams, Vectors& vectors)
        : team_(team),
          seams_(seams),
          layout_(columns, rows),
          inner_(layout_.firstPixel().x, layout_.firstPixel().y, columns, rows),
          slot_(layout_.slot()),
          degree_(degree),
          exchange_(exchange),
          own_(exchange + layout_.firstPixel().y * columns + layout_.firstPixel().x),
          parts_(vectors.parts),
          v_(vectors.v) {
        seams.clear();
    }

    __device__ solve::ResidualNorms start(const double* b, const double* x) {
        const phasefield::ImplicitStencil<false> stencil = team_.system();
        solve::Sums<2> own;
        struct Inputs {
            double right;
            phasefield::Neighbourhood<double> around;
        };
        team_.forInnerRows(
            [&](int row) {
                return Inputs{b[row], stencil.around(row, x)};
            },
            [&](int row, const Inputs& inputs) {
                const double right = inputs.right;
                const double residual = right - stencil.times<double>(inputs.around, 1, 1, 1);
                exchange_[row] = static_cast<float>(residual);
                own.of[0] += residual * residual;
                own.of[1] += right * right;
            });
        const solve::Sums<2> squares = team_.combine(own);
        const double norm = std::sqrt(squares.of[0]);
        newestScale_ = 1 / static_cast<float>(norm);
        return {norm, std::sqrt(squares.of[1])};
    }

    __device__ void extend(int j, float* h) {
        CellOf<float> v;
        if (j == 0) {
            forEachInCell(
                [&](int r, int c) { v[r][c] = inner_(r, c) ? newestScale_ * own(r, c) : 0; });
        } else {
            forEachInCell([&](int r, int c) { v[r][c] = v_[j][r][c]; });
            for (int i = 0; i < j; ++i) {
                const float part = parts_[i];
                forEachInCell([&](int r, int c) { v[r][c] -= part * v_[i][r][c]; });
            }
            forEachInCell([&](int r, int c) { v[r][c] *= newestScale_; });
        }
        forEachInCell([&](int r, int c) { v_[j][r][c] = v[r][c]; });

        CellOf<float> z;
        CellOf<float> w;
        precondition(v, z);
        multiply(z, [&](int r, int c, float product) { w[r][c] = product - v[r][c]; });
        solve::Sums<restart + 1, float> own;
        forEachInCell([&](int r, int c) { own.of[restart] += w[r][c] * w[r][c]; });
#pragma unroll
        for (int i = 0; i < restart; ++i) {
            if (i <= j) forEachInCell([&](int r, int c) { own.of[i] += w[r][c] * v_[i][r][c]; });
        }
        if (j + 1 < restart) forEachInCell([&](int r, int c) { v_[j + 1][r][c] = w[r][c]; });

        const solve::Sums<restart + 1> dots = team_.combine(own);
#pragma unroll
        for (int i = 0; i < restart; ++i) {
            if (i <= j) h[i] = parts_[i] = static_cast<float>(dots.of[i]);
        }
        solve::completeColumn(j, static_cast<float>(dots.of[restart]), h);
        newestScale_ = 1 / h[j + 1];
    }

    __device__ void correct(double* x, const float* y, int count) {
        CellOf<float> sum{};
        for (int j = 0; j < count; ++j) {
            const float weight = y[j];
            forEachInCell([&](int r, int c) { sum[r][c] += weight * v_[j][r][c]; });
        }
        CellOf<float> z;
        precondition(sum, z);
        forEachInCell([&](int r, int c) {
            if (inner_(r, c)) own(r, c) = z[r][c];
        });
        __syncthreads();
        team_.forInnerRows(
            [&](int row) {
                return double2{x[row], exchange_[row]};
            },
            [&](int row, double2 terms) { x[row] = terms.x + terms.y; });
        __syncthreads();
    }

private:
    __device__ float& own(int r, int c) const {
        return own_[r * team_.system().columns + c];
    }

    /// Calls `work(r, c, (A x)[r][c])`.
    template <class Work>
    __device__ void multiply(const CellOf<float>& x, Work work) {
        __syncthreads();
        if (inner_.any()) seams_.give(slot_, x);
        __syncthreads();
        const Rims<float> rims =
            inner_.any() ? seams_.around(slot_, layout_.stride()) : Rims<float>();
        const phasefield::ImplicitStencil<false> stencil = team_.system();
        forEachInCell([&](int r, int c) {
            work(r, c,
                 inner_(r, c) ? stencil.times<float>(neighbourhood(x, rims, r, c), 1, 1, 1) : 0);
        });
    }

    __device__ void precondition(const CellOf<float>& v, CellOf<float>& z) {
        const float inverse = 1 / static_cast<float>(team_.system().diagonal(1, 1, 1));
        CellOf<float> older{};
        forEachInCell([&](int r, int c) { z[r][c] = v[r][c] * inverse; });
        solve::Chebyshev polynomial(team_.system().jacobiRadius);
        for (int k = 1; k < degree_; ++k) {
            polynomial.advance();
            multiply(z, [&](int r, int c, float product) {
                older[r][c] = polynomial.next(older[r][c], z[r][c], v[r][c] - product, inverse);
            });
            forEachInCell([&](int r, int c) {
                const float newest = older[r][c];
                older[r][c] = z[r][c];
                z[r][c] = newest;
            });
        }
    }

    CropTeam& team_;
    CropSeams& seams_;
    CropLayout layout_;
    InnerPixels inner_;
    int slot_;
    int degree_;
    float* exchange_;
    float* own_;
    float newestScale_ = 1;
    float* parts_;
    CellOf<float>* v_;
};

}  // namespace myofield::gpu
