#include "gpu/filters/access.cuh"
#include "gpu/filters/gpu_kernels.cuh"

namespace myofield::filters {
namespace {

constexpr int patchColumns = 4;
constexpr int patchRows = 4;
using SobelPatches = Patches<patchColumns, patchRows>;

/// Reads a patch and its border once, and calls `work(y, squares)` with each row's squared
/// gradients. Beyond the image's last column they are zero.
template <class T, class Work>
__device__ __forceinline__ void sobelPatch(Planes in, Patch patch, Work work) {
    const ImageView<const T> image = in.plane<const T>(patch.plane);
    float window[patchRows + 2][patchColumns + 2];
    const int left = mirrored(patch.x - 1, image.columns);
    const int right = mirrored(patch.x + patchColumns, image.columns);
    const int below = mirrored(image.rows, image.rows);
    const int above = mirrored(patch.y - 1, image.rows);
    const auto readRows = [&](auto readMiddle) {
#pragma unroll
        for (int j = 0; j < patchRows + 2; ++j) {
            const int y = j == 0 ? above : patch.y + j - 1;
            const T* row = image.row(y < image.rows ? y : below);
            const Pack<T, patchColumns> middle = readMiddle(row);
            window[j][0] = row[left];
            window[j][patchColumns + 1] = row[right];
#pragma unroll
            for (int i = 0; i < patchColumns; ++i) window[j][i + 1] = middle.at[i];
        }
    };
    // One choice for the whole patch lets all its loads be in flight together.
    if (rowsHoldPacks<patchColumns>(image)) {
        readRows([&](const T* row) { return packAt<patchColumns>(row + patch.x); });
    } else {
        const int beyond = mirrored(image.columns, image.columns);
        readRows([&](const T* row) {
            Pack<T, patchColumns> middle;
#pragma unroll
            for (int i = 0; i < patchColumns; ++i)
                middle.at[i] = row[patch.x + i < image.columns ? patch.x + i : beyond];
            return middle;
        });
    }
#pragma unroll
    for (int j = 0; j < patchRows; ++j) {
        float squares[patchColumns];
#pragma unroll
        for (int i = 0; i < patchColumns; ++i) {
            const Gradient gradient =
                sobel(window[j], window[j + 1], window[j + 2], i, i + 1, i + 2);
            squares[i] = patch.x + i < image.columns ? gradient.squared() : 0;
        }
        if (patch.y + j < image.rows) work(patch.y + j, squares);
    }
}

template <class T>
__global__ void __launch_bounds__(SobelPatches::threads)
    sobelKernel(Planes in, Planes out, float scale) {
    const Patch patch = SobelPatches::mine(in);
    if (!patch.inside) return;
    sobelPatch<T>(in, patch, [&](int y, const float* squares) {
        Pack<T, patchColumns> pack;
#pragma unroll
        for (int i = 0; i < patchColumns; ++i) pack.at[i] = toSample<T>(scale * sqrtf(squares[i]));
        storePack(pack, out.plane<T>(patch.plane).row(y), patch.x, out.columns);
    });
}

template <class T>
__global__ void __launch_bounds__(SobelPatches::threads)
    steepestKernel(Planes in, float* steepestSquared) {
    const Patch patch = SobelPatches::mine(in);
    float peak = 0;
    if (patch.inside) {
        sobelPatch<T>(in, patch, [&](int, const float* squares) {
#pragma unroll
            for (int i = 0; i < patchColumns; ++i) peak = fmaxf(peak, squares[i]);
        });
    }
    peak = gpu::blockReduce(peak, gpu::Max());
    // Floats that are not negative sort as their bits do.
    if (threadIdx.x == 0) atomicMax(reinterpret_cast<int*>(steepestSquared), __float_as_int(peak));
}

}  // namespace

float GpuKernels::steepest(Planes in) {
    gpu::DeviceBuffer<float> squared(1);
    squared.zero();
    withSample(in.type, [&]<class T>(T) {
        steepestKernel<T><<<SobelPatches::blocks(in), SobelPatches::threads>>>(in, squared.data());
    });
    gpu::checkLaunch("finding the steepest edge");
    return std::sqrt(squared.download().front());
}

void GpuKernels::sobelMagnitude(Planes in, Planes out, float scale) {
    withSample(in.type, [&]<class T>(T) {
        sobelKernel<T><<<SobelPatches::blocks(in), SobelPatches::threads>>>(in, out, scale);
    });
    gpu::checkLaunch("finding edges");
}

}  // namespace myofield::filters
