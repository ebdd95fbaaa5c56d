#include "gpu/filters/access.cuh"
#include "gpu/filters/gpu_kernels.cuh"

// A thread holds one 8 x 8 block in its registers, so each sample is read once and written once.
namespace myofield::filters {
namespace {

using BlockPatches = Patches<dctSide, dctSide>;
using CoefficientRow = Pack<std::int16_t, dctSide>;

template <class T>
__global__ void __launch_bounds__(BlockPatches::threads)
    forwardDctKernel(Planes in, Planes coefficients, Quantiser quantiser) {
    const Patch patch = BlockPatches::mine(in);
    if (!patch.inside) return;
    const ImageView<const T> image = in.plane<const T>(patch.plane);
    float block[dctSide * dctSide];
    Pack<T, dctSide> rows[dctSide];
#pragma unroll
    for (int y = 0; y < dctSide; ++y) {
        rows[y] =
            loadPack<dctSide>(image.row(min(patch.y + y, image.rows - 1)), patch.x, image.columns);
    }
#pragma unroll
    for (int i = 0; i < dctSide * dctSide; ++i)
        block[i] = rows[i / dctSide].at[i % dctSide] - quantiser.centre();
#pragma unroll
    for (int x = 0; x < dctSide; ++x) Dct8::forward<dctSide>(block + x);
#pragma unroll
    for (int y = 0; y < dctSide; ++y) {
        Dct8::forward<1>(block + y * dctSide);
        CoefficientRow row;
#pragma unroll
        for (int x = 0; x < dctSide; ++x) row.at[x] = quantiser.quantise(block[y * dctSide + x]);
        reinterpret_cast<CoefficientRow&>(
            coefficients.plane<std::int16_t>(patch.plane)(patch.x, patch.y + y)) = row;
    }
}

template <class T>
__global__ void __launch_bounds__(BlockPatches::threads)
    inverseDctKernel(Planes coefficients, Planes out, Quantiser quantiser) {
    const Patch patch = BlockPatches::mine(out);
    if (!patch.inside) return;
    float block[dctSide * dctSide];
#pragma unroll
    for (int y = 0; y < dctSide; ++y) {
        const CoefficientRow row = reinterpret_cast<const CoefficientRow&>(
            coefficients.plane<std::int16_t>(patch.plane)(patch.x, patch.y + y));
#pragma unroll
        for (int x = 0; x < dctSide; ++x) block[y * dctSide + x] = quantiser.restore(row.at[x]);
    }
#pragma unroll
    for (int x = 0; x < dctSide; ++x) Dct8::inverse<dctSide>(block + x);
    const ImageView<T> image = out.plane<T>(patch.plane);
#pragma unroll
    for (int y = 0; y < dctSide; ++y) {
        Dct8::inverse<1>(block + y * dctSide);
        Pack<T, dctSide> row;
#pragma unroll
        for (int x = 0; x < dctSide; ++x) row.at[x] = quantiser.sample<T>(block[y * dctSide + x]);
        if (patch.y + y < image.rows)
            storePack(row, image.row(patch.y + y), patch.x, image.columns);
    }
}

}  // namespace

void GpuKernels::forwardDct(Planes in, Planes coefficients, const Quantiser& quantiser) {
    withSample(in.type, [&]<class T>(T) {
        forwardDctKernel<T>
            <<<BlockPatches::blocks(in), BlockPatches::threads>>>(in, coefficients, quantiser);
    });
    gpu::checkLaunch("encoding blocks");
}

void GpuKernels::inverseDct(Planes coefficients, Planes out, const Quantiser& quantiser) {
    withSample(out.type, [&]<class T>(T) {
        inverseDctKernel<T>
            <<<BlockPatches::blocks(out), BlockPatches::threads>>>(coefficients, out, quantiser);
    });
    gpu::checkLaunch("decoding blocks");
}

}  // namespace myofield::filters
