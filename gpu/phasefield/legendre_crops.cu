#include <climits>

#include "gpu/phasefield/fronts.cuh"

namespace myofield::gpu {
namespace {

__device__ void zeroBorder(ImageView<float> field) {
    for (int x = threadIdx.x; x < field.columns; x += blockDim.x) {
        field(x, 0) = field(x, field.rows - 1) = 0;
    }
    for (int y = threadIdx.x; y < field.rows; y += blockDim.x) {
        field(0, y) = field(field.columns - 1, y) = 0;
    }
}

/// A block for each problem. One that ends cuts its schedule short, for later launches to see.
__global__ void __launch_bounds__(CropLayout::mostThreads, 1)
    legendreCropKernel(const __grid_constant__ RoundSpan rounds, Front* fronts) {
    __shared__ Seams<float, CropLayout::slots> seams[1];
    Front& front = fronts[blockIdx.x];
    if (front.schedule.rounds <= rounds.first) return;
    const ImageView<float> field{front.field, front.columns, front.rows};
    const CropLayout layout(field.columns, field.rows);
    const int2 at = layout.firstPixel();
    LegendreCell<false> cell{
        {at.x, at.y, field.columns, field.rows}, layout.slot(), layout.stride()};
    cell.distance = cell.inner.any() ? 0 : INT_MAX;
    forEachInCell([&](int r, int c) {
        const int i = (at.y + r) * field.columns + at.x + c;
        cell.u[r][c] = cell.inner(r, c) ? field.data[i] : 0;
        cell.forcing[r][c] = cell.inner(r, c) ? front.forcing[i] : 0;
    });
    if (rounds.first == 0) zeroBorder(field);
    seams[0].clear();

    int index = rounds.first;
    bool goesOn = true;
    while (goesOn && index < rounds.end) {
        const phasefield::Round round = front.schedule.round(index++);
        cell.runRound(rounds.scheme, round, seams);
        const float change = cell.change();
        if (change >= phasefield::divergentChange) rounds.progress->diverged = 1;
        goesOn = __syncthreads_or(front.schedule.goesOn(index, round, change)) != 0 &&
                 __syncthreads_or(change >= phasefield::divergentChange) == 0;
    }

    const int2 first = layout.firstPixel();
    forEachInCell([&](int r, int c) {
        if (cell.inner(r, c))
            front.field[(first.y + r) * front.columns + first.x + c] = cell.u[r][c];
    });
    if (threadIdx.x != 0) return;
    if (!goesOn) front.schedule.rounds = index;
    atomicMax(&rounds.progress->roundsDone, index);
    atomicMax(&rounds.progress->roundsWanted, goesOn ? index + 1 : index);
}

}  // namespace

bool CropFronts::takes(const Front& front) {
    return front.edges == nullptr && CropLayout(front.columns, front.rows).fits();
}

CropFronts::CropFronts(std::span<const Front> fronts) {
    std::vector<Front> taken;
    for (const Front& front : fronts) {
        if (!takes(front)) continue;
        taken.push_back(front);
        threads_ = std::max(threads_, CropLayout(front.columns, front.rows).threads());
    }
    fronts_ = DeviceBuffer<Front>(taken);
}

void CropFronts::launch(const RoundSpan& rounds) {
    if (fronts_.size() == 0) return;
    legendreCropKernel<<<fronts_.size(), threads_>>>(rounds, fronts_.data());
    checkLaunch("evolving the phase field");
}

}  // namespace myofield::gpu
