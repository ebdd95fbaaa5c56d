#include "core/methods/levelset/cpu_step.hpp"

#include <cstring>

#include "core/base/vectorised.hpp"

namespace myofield::levelset {
namespace {

static_assert(std::endian::native == std::endian::little, "three neighbours are read as one word");

constexpr int batchVoxels = 128;
constexpr int prefetchDistance = 24;

/// Scattered voxels and their neighbours, copied side by side so that one plain loop steps them.
struct alignas(32) Batch {
    /// For each of the nine rows, phi at x - 1, x and x + 1 in the three low bytes.
    std::int32_t around[3][3][batchVoxels];
    std::int32_t drive[batchVoxels];
    std::int32_t next[batchVoxels];
    std::int32_t effects[batchVoxels];
};

/// One slice of each buffer. The border rows and slices extend outwards.
struct SliceBuffers {
    SliceBuffers(const StepBuffers& buffers, int z)
        : columns(buffers.phi.extent.columns),
          lastRow(buffers.phi.extent.rows - 1),
          phi{buffers.phi.row(0, z - 1), buffers.phi.row(0, z), buffers.phi.row(0, z + 1)},
          drive(buffers.drive + buffers.phi.extent.index(0, 0, z)),
          next(buffers.next + buffers.phi.extent.index(0, 0, z)) {}

    std::ptrdiff_t indexOf(int x, int y) const { return y * columns + x; }

    /// Calls `visit(k, j, phi)` with the voxel's place in each of the nine rows around it.
    template <class Visit>
    void forEachRow(int x, int y, const Visit& visit) const {
        const std::ptrdiff_t index = indexOf(x, y);
        const std::ptrdiff_t rows[] = {y > 0 ? index - columns : index, index,
                                       y < lastRow ? index + columns : index};
#pragma GCC unroll 9
        for (int i = 0; i < 9; ++i) visit(i / 3, i % 3, phi[i / 3] + rows[i % 3]);
    }

    /// The slice before this one has brought in the other rows.
    void prefetch(Place place) const {
        const std::ptrdiff_t index = indexOf(place.x, place.y);
        __builtin_prefetch(phi[2] + index);
        __builtin_prefetch(phi[2] + index + (place.y < lastRow ? columns : 0));
        __builtin_prefetch(drive + index);
        __builtin_prefetch(next + index, 1);
    }

    std::ptrdiff_t columns;
    int lastRow;
    const Phi* phi[3];
    const Drive* drive;
    Phi* next;
};

std::int32_t threeAround(const Phi* phi, int left, int right) {
    return phi[left] | phi[0] << 8 | phi[right] << 16;
}

void gatherVoxel(const SliceBuffers& slice, int x, int y, int lane, Batch& batch) {
    if (x > 0 && x + 2 < slice.columns) {
        slice.forEachRow(x, y, [&](int k, int j, const Phi* phi) {
            std::int32_t four = 0;
            std::memcpy(&four, phi - 1, sizeof four);
            batch.around[k][j][lane] = four;
        });
    } else {
        slice.forEachRow(x, y, [&](int k, int j, const Phi* phi) {
            batch.around[k][j][lane] =
                threeAround(phi, x > 0 ? -1 : 0, x + 1 < slice.columns ? 1 : 0);
        });
    }
    batch.drive[lane] = int{slice.drive[slice.indexOf(x, y)]};
}

void gatherRun(const SliceBuffers& slice, int x, int y, int lanes, Batch& batch) {
    slice.forEachRow(x, y, [&](int k, int j, const Phi* phi) {
#pragma omp simd
        for (int lane = 1; lane < lanes - 1; ++lane)
            batch.around[k][j][lane] = threeAround(phi + lane, -1, 1);
    });
    std::copy_n(slice.drive + slice.indexOf(x, y), lanes, batch.drive);
    for (const int lane : {0, lanes - 1}) gatherVoxel(slice, x + lane, y, lane, batch);
}

struct AroundLane {
    const Batch& batch;
    int lane;

    int byte(int dx, int dy, int dz) const {
        return batch.around[dz + 1][dy + 1][lane] >> 8 * (dx + 1) & 0xFF;
    }
    float operator()(int dx, int dy, int dz) const { return static_cast<float>(byte(dx, dy, dz)); }
};

template <bool Published>
void stepLane(const StepRule& rule, int lane, Batch& batch) {
    const AroundLane at{batch, lane};
    const auto drive = static_cast<float>(batch.drive[lane]);
    const Stepped stepped = Published ? rule.stepAllLevels(at, drive) : rule.stepContour(at, drive);
    batch.next[lane] = stepped.phi;
    batch.effects[lane] = stepped.effects;
}

/// All variants share this one copy of the arithmetic, so that they round alike.
__attribute__((noinline)) void stepBatch(const StepRule& shared, int lanes, Batch& batch,
                                         StepCount& count) {
    vectorised([&] {
        constexpr int vectorLanes = 8;
        const StepRule rule = shared;
        Batch& own = batch;
        const int whole = (lanes + vectorLanes - 1) / vectorLanes * vectorLanes;
        if (rule.published) {
#pragma omp simd
            for (int lane = 0; lane < whole; ++lane) stepLane<true>(rule, lane, own);
        } else {
#pragma omp simd
            for (int lane = 0; lane < whole; ++lane) stepLane<false>(rule, lane, own);
        }
        StepCount sum = count;
        for (int lane = 0; lane < lanes; ++lane) {
            sum.changed += own.effects[lane] >> Changed & 1;
            sum.gained += (own.next[lane] >> 7) - (AroundLane{own, lane}.byte(0, 0, 0) >> 7);
        }
        sum.updated += lanes;
        count = sum;
    });
}

/// Its idle lanes hold any bytes, which are harmless, so it is not cleared for each slice.
Batch& threadsBatch() {
    thread_local Batch batch;
    return batch;
}

}  // namespace

StepCount stepListed(const StepBuffers& buffers, const StepRule& rule, int z,
                     std::span<const Place> list, int wanted, std::vector<SteppedVoxel>& stepped) {
    const SliceBuffers slice(buffers, z);
    Batch& batch = threadsBatch();
    StepCount count;
    stepped.resize(list.size());
    SteppedVoxel* end = stepped.data();
    for (std::size_t first = 0; first < list.size(); first += batchVoxels) {
        const Place* places = &list[first];
        const auto lanes =
            static_cast<int>(std::min<std::size_t>(batchVoxels, list.size() - first));
        for (int lane = 0; lane < lanes; ++lane) {
            slice.prefetch(list[std::min(first + lane + prefetchDistance, list.size() - 1)]);
            gatherVoxel(slice, places[lane].x, places[lane].y, lane, batch);
        }
        stepBatch(rule, lanes, batch, count);
        for (int lane = 0; lane < lanes; ++lane) {
            const SteppedVoxel voxel{places[lane], batch.effects[lane]};
            slice.next[slice.indexOf(voxel.place.x, voxel.place.y)] =
                static_cast<Phi>(batch.next[lane]);
            // Whether it changed is a coin's toss, so nothing branches on that.
            *end = voxel;
            end += int{(voxel.effects & wanted) != 0};
        }
    }
    stepped.resize(end - stepped.data());
    return count;
}

StepCount stepWholeSlice(const StepBuffers& buffers, const StepRule& rule, int z) {
    const SliceBuffers slice(buffers, z);
    Batch& batch = threadsBatch();
    StepCount count;
    for (int y = 0; y <= slice.lastRow; ++y) {
        for (int x = 0; x < slice.columns; x += batchVoxels) {
            const int lanes = std::min(batchVoxels, static_cast<int>(slice.columns) - x);
            vectorised([&] { gatherRun(slice, x, y, lanes, batch); });
            stepBatch(rule, lanes, batch, count);
            std::copy_n(batch.next, lanes, slice.next + slice.indexOf(x, y));
        }
    }
    return count;
}

}  // namespace myofield::levelset
