#pragma once

#include <algorithm>

#include "core/methods/filters/formulas/homomorphic.hpp"

// How each form of the homomorphic filter finds S from its cells, with G a Gaussian:
//
//   Published  S = G * z - m, with the image taken as periodic.
//   Veil       S = G * (w z) / G * w - m, so that neither air nor the border pulls it down.
//   Shading    Anatomy changes z in steps and a coil changes it in slopes. With a weight k that
//              vanishes at steps, grad S = G * (k grad z) / G * k, and a Poisson solve gives S.
namespace myofield::filters {

/// The grids of a batch of planes, and their sums, one kind after another.
struct CellGrids {
    /// Logs starts as the cells' w z, and ends as S.
    enum Kind { Logs, Weights, SlopeX, SlopeY, SlopeWeights, WeightedShading, Kinds };

    Homomorphic filter;
    int planes = 1;
    float* cells = nullptr;
    float* sums = nullptr;

    int kindsInUse() const {
        if (filter.form == Homomorphic::Form::Shading) return Kinds;
        return filter.weighted() ? 2 : 1;
    }
    std::size_t cellCount() const { return filter.gridSize() * planes * kindsInUse(); }

    MYOFIELD_HD ImageView<float> grid(Kind kind, int plane) const {
        return {cells + filter.gridSize() * (kind * planes + plane), filter.gridColumns,
                filter.gridRows};
    }
    MYOFIELD_HD float& sum(Kind kind, int plane) const { return sums[kind * planes + plane]; }
    Planes all(Kind first, int kinds = 1) const {
        return {grid(first, 0).data, SampleType::Float32, filter.gridColumns, filter.gridRows,
                kinds * planes};
    }

    MYOFIELD_HD float mean(Kind kind, Kind weights, int plane) const {
        return sum(kind, plane) / (sum(weights, plane) + 1e-6F);
    }
    MYOFIELD_HD float meanLog(int plane) const {
        if (filter.weighted()) return mean(Logs, Weights, plane);
        return sum(Logs, plane) / static_cast<float>(filter.gridSize());
    }

    /// From two blurred grids, the local mean less the plane's. It fades to 0 far from any weight.
    MYOFIELD_HD float deviation(Kind kind, Kind weights, int plane, int x, int y) const {
        const float weight = grid(weights, plane)(x, y);
        return (grid(kind, plane)(x, y) - mean(kind, weights, plane) * weight) / (weight + 1e-3F);
    }
};

/// A filter's gain on a spectrum, with the inverse transform's 1 / size.
struct Response {
    enum class Kind { Gaussian, InverseLaplacian };

    Kind kind;
    Homomorphic filter;

    /// A Gaussian's gain is 0 beyond this many of its sigmas.
    static constexpr float reach = 7.0710678F;

    /// The spectrum's first columns, beyond which every gain is 0. Only they need be transformed.
    int columnsInUse() const {
        if (kind == Kind::InverseLaplacian) return filter.spectrumColumns();
        const float last =
            reach * static_cast<float>(filter.gridColumns) / (6.2831853F * filter.sigmaX);
        return std::min(static_cast<int>(last) + 1, filter.spectrumColumns());
    }

    MYOFIELD_HD float operator()(int x, int y) const {
        const int rows = filter.gridRows;
        const float u = 6.2831853F / static_cast<float>(filter.gridColumns) * static_cast<float>(x);
        const float v =
            6.2831853F / static_cast<float>(rows) * static_cast<float>(2 * y > rows ? rows - y : y);
        const float perCell =
            1 / (static_cast<float>(filter.gridColumns) * static_cast<float>(rows));
        if (kind == Kind::InverseLaplacian) return x + y == 0 ? 0 : -perCell / (u * u + v * v);
        const float width =
            u * u * filter.sigmaX * filter.sigmaX + v * v * filter.sigmaY * filter.sigmaY;
        const float gain = perCell * quickExp2(-0.72134752F * bounded(width, 0, reach * reach));
        return width > reach * reach ? 0 : gain;
    }
};

// What one cell does in each pass.
namespace cellwise {

struct Veil : CellGrids {
    MYOFIELD_HD void operator()(int plane, int x, int y) const {
        grid(Logs, plane)(x, y) = deviation(Logs, Weights, plane, x, y);
    }
};

struct Unweight : CellGrids {
    MYOFIELD_HD void operator()(int plane, int x, int y) const {
        grid(Logs, plane)(x, y) /= grid(Weights, plane)(x, y) + 1e-9F;
    }
};

/// k = (the least w of the 3 x 3 cells) / (1 + (r / edgeStep)^4), with r the RMS of the steps to
/// the eight neighbours.
struct Slopes : CellGrids {
    MYOFIELD_HD void operator()(int plane, int x, int y) const {
        const ImageView<float> z = grid(Logs, plane);
        const ImageView<float> w = grid(Weights, plane);
        float k = w(x, y);
        float alongX = 0;
        float alongY = 0;
        if (k > 0) {  // never in the margin, so every neighbour exists
            float squares = 0;
            for (int j = y - 1; j <= y + 1; ++j) {
                for (int i = x - 1; i <= x + 1; ++i) {
                    squares += (z(i, j) - z(x, y)) * (z(i, j) - z(x, y));
                    k = w(i, j) < k ? w(i, j) : k;
                }
            }
            const float roughness = squares / (8 * filter.edgeStep * filter.edgeStep);
            k /= 1 + roughness * roughness;
            alongX = 0.5F * k * (z(x + 1, y) - z(x - 1, y));
            alongY = 0.5F * k * (z(x, y + 1) - z(x, y - 1));
        }
        grid(SlopeX, plane)(x, y) = alongX;
        grid(SlopeY, plane)(x, y) = alongY;
        grid(SlopeWeights, plane)(x, y) = k;
    }
};

/// The mean slope is set aside, since a periodic solve cannot hold it.
struct LocalSlopes : CellGrids {
    MYOFIELD_HD void operator()(int plane, int x, int y) const {
        grid(SlopeX, plane)(x, y) = deviation(SlopeX, SlopeWeights, plane, x, y);
        grid(SlopeY, plane)(x, y) = deviation(SlopeY, SlopeWeights, plane, x, y);
    }
};

struct Divergence : CellGrids {
    MYOFIELD_HD void operator()(int plane, int x, int y) const {
        const ImageView<float> alongX = grid(SlopeX, plane);
        const ImageView<float> alongY = grid(SlopeY, plane);
        const int right = alongX.columns - 1;
        const int bottom = alongX.rows - 1;
        grid(Logs, plane)(x, y) =
            0.5F * (alongX(x < right ? x + 1 : 0, y) - alongX(x > 0 ? x - 1 : right, y) +
                    alongY(x, y < bottom ? y + 1 : 0) - alongY(x, y > 0 ? y - 1 : bottom));
    }
};

struct AddMeanSlope : CellGrids {
    MYOFIELD_HD void operator()(int plane, int x, int y) const {
        float& shading = grid(Logs, plane)(x, y);
        shading += mean(SlopeX, SlopeWeights, plane) * static_cast<float>(x) +
                   mean(SlopeY, SlopeWeights, plane) * static_cast<float>(y);
        grid(WeightedShading, plane)(x, y) = shading * grid(Weights, plane)(x, y);
    }
};

/// A slope runs on into the air, so S is held to a factor of 8 either way.
struct Centre : CellGrids {
    MYOFIELD_HD void operator()(int plane, int x, int y) const {
        float& shading = grid(Logs, plane)(x, y);
        shading = bounded(shading - mean(WeightedShading, Weights, plane), -3, 3);
    }
};

}  // namespace cellwise

/// A back end's `machine` offers:
///   forEachCell(shape, work)           calls work(plane, x, y)
///   sum(grids, sums)
///   convolve(grids, response, sums)    in place; `sums`, unless null, gets their sums beforehand
template <class Machine>
void findShading(const Machine& machine, const CellGrids& grids) {
    using enum CellGrids::Kind;
    const Planes shape = grids.all(Logs);
    const Response gaussian{Response::Kind::Gaussian, grids.filter};
    if (grids.filter.form != Homomorphic::Form::Shading) {
        machine.convolve(grids.all(Logs, grids.kindsInUse()), gaussian, grids.sums);
        if (grids.filter.weighted()) machine.forEachCell(shape, cellwise::Veil{grids});
        return;
    }
    machine.sum(grids.all(Logs, 2), grids.sums);
    machine.forEachCell(shape, cellwise::Unweight{grids});
    machine.forEachCell(shape, cellwise::Slopes{grids});
    machine.convolve(grids.all(SlopeX, 3), gaussian, &grids.sum(SlopeX, 0));
    machine.forEachCell(shape, cellwise::LocalSlopes{grids});
    machine.forEachCell(shape, cellwise::Divergence{grids});
    machine.convolve(shape, {Response::Kind::InverseLaplacian, grids.filter}, nullptr);
    machine.forEachCell(shape, cellwise::AddMeanSlope{grids});
    machine.sum(grids.all(WeightedShading), &grids.sum(WeightedShading, 0));
    machine.forEachCell(shape, cellwise::Centre{grids});
}

}  // namespace myofield::filters
