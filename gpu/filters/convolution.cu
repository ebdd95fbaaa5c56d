#include "gpu/filters/convolution.cuh"

#include "gpu/filters/access.cuh"
#include "gpu/filters/fourier.cuh"

namespace myofield::filters {
namespace {

constexpr int turnSide = 32;
constexpr int turnRows = 8;
using TurnTiles = Tiles<turnSide, turnSide>;

/// Fills `to` with the transpose of `from`, and with zeros beyond it.
__global__ void __launch_bounds__(turnSide* turnRows) transposeKernel(Planes from, Planes to) {
    __shared__ float2 values[turnSide][turnSide + 1];
    const Patch tile = TurnTiles::mine(to);
    const ImageView<const float2> source = from.plane<const float2>(tile.plane);
    const ImageView<float2> target = to.plane<float2>(tile.plane);
    const int i = threadIdx.x;
#pragma unroll
    for (int k = 0; k < turnSide; k += turnRows) {
        const int j = k + threadIdx.y;
        values[j][i] =
            source.contains(tile.y + i, tile.x + j) ? source(tile.y + i, tile.x + j) : float2{0, 0};
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < turnSide; k += turnRows) {
        const int j = k + threadIdx.y;
        if (target.contains(tile.x + i, tile.y + j)) target(tile.x + i, tile.y + j) = values[i][j];
    }
}

void transpose(Planes from, Planes to) {
    transposeKernel<<<TurnTiles::blocks(to), dim3(turnSide, turnRows)>>>(from, to);
    gpu::checkLaunch("turning a spectrum");
}

}  // namespace

void convolveOnDevice(Planes grids, const Response& response, float* sums) {
    const int kept = response.columnsInUse();
    const GpuFourier alongRows(GpuFourier::Real, grids.columns, grids.rows * grids.count);
    const GpuFourier alongColumns(GpuFourier::Complex, grids.rows, kept * grids.count);
    const gpu::DeviceBuffer<float2> rowValues(response.filter.spectrumSize() * grids.count);
    const gpu::DeviceBuffer<float2> columnValues(static_cast<std::size_t>(kept) * grids.rows *
                                                 grids.count);
    const Planes rows{rowValues.data(), grids.type, response.filter.spectrumColumns(), grids.rows,
                      grids.count};
    const Planes columns{columnValues.data(), grids.type, grids.rows, kept, grids.count};

    alongRows.forward(grids.samples<float>(), rowValues.data());
    transpose(rows, columns);
    alongColumns.forward(columnValues.data());
    forEachPixel(columns, "filtering a spectrum", [=] __device__(int plane, int y, int x) {
        float2& value = columns.plane<float2>(plane)(y, x);
        if (sums != nullptr && x + y == 0) sums[plane] = value.x;
        const float gain = response(x, y);
        value = {gain * value.x, gain * value.y};
    });
    alongColumns.inverse(columnValues.data());
    transpose(columns, rows);
    alongRows.inverse(rowValues.data(), grids.samples<float>());
}

}  // namespace myofield::filters
