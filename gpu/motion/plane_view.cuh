#pragma once

#include "core/methods/motion/solver/stages.hpp"
#include "gpu/motion/quads.cuh"
#include "gpu/runtime/launch.cuh"

// In 2D the GPU does without bands: one kernel goes from parameters to residuals and slopes, and
// the next from those to the packed equations. The arrays between them never reach memory.
namespace myofield::motion {

/// An AxisCells on the device.
struct CellView {
    const int* cells;
    const int* starts;
    const float* weights;
    int nodes;
    int widest;

    __device__ int cellOf(int sample) const { return __ldg(cells + sample); }
    __device__ int startOf(int cell) const { return __ldg(starts + cell); }
    __device__ float4 splineAt(int sample) const {
        return __ldg(reinterpret_cast<const float4*>(weights) + sample);
    }
    /// The kernel and its slope.
    __device__ float2 potentialAt(int sample, int tap) const {
        return __ldg(reinterpret_cast<const float2*>(weights) + sample * potentialTaps + tap);
    }
};

/// What the compare kernel leaves for a pixel, in three planes of the scratch terms.
struct Mismatch {
    float residual;
    float slopeX;
    float slopeY;
};

/// One level of a batch in 2D. The grid's z is the pair.
struct PlaneView {
    Linearisation at;
    MatrixShape shape;
    PlaneEntries entries;
    CellView across;
    CellView down;

    __device__ static int pair() { return static_cast<int>(blockIdx.z); }
    __device__ bool passes(Gate gate) const { return at.batch.passes(pair(), gate); }
    __device__ float* kept() const { return at.batch.kept(pair()); }
    __device__ float* scratch() const { return at.batch.scratch(pair()); }
    __device__ int pixels() const { return at.grid.columns * at.grid.rows; }

    __device__ void store(int x, int y, Mismatch mismatch) const {
        float* terms = scratch() + at.scratch.terms + (y * at.grid.columns + x);
        terms[0] = mismatch.residual;
        (terms += pixels())[0] = mismatch.slopeX;
        terms[pixels()] = mismatch.slopeY;
    }
    __device__ Mismatch load(int x, int y) const {
        const float* terms = scratch() + at.scratch.terms + (y * at.grid.columns + x);
        return {__ldg(terms), __ldg(terms + pixels()), __ldg(terms + pixels() + pixels())};
    }
};

}  // namespace myofield::motion
