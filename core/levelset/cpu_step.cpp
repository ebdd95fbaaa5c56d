#include "core/levelset/cpu_step.hpp"

#include <bit>
#include <cstring>

#include "core/base/vectorised.hpp"

namespace myofield::levelset {
namespace {

static_assert(std::endian::native == std::endian::little, "an octet is read as one word");

constexpr int batchOctets = 16;
constexpr int batchVoxels = batchOctets * octetSize;
constexpr std::uint64_t lowBits = 0x0101010101010101;

/// Scattered octets and their neighbours, copied side by side so that one plain loop steps them.
struct alignas(32) Batch {
    Phi around[3][3][3][batchVoxels];
    Drive drive[batchVoxels];
    Phi next[batchVoxels];
    std::uint8_t effects[batchVoxels];
};

std::uint64_t wordAt(const std::uint8_t* bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

/// 0xFF in each byte whose bit is set.
std::uint64_t bytesOfBits(unsigned bits) {
    const std::uint64_t picked = bits * lowBits & 0x8040201008040201;
    return ((picked + 0x7F * lowBits) >> 7 & lowBits) * 0xFF;
}

/// Swaps the rows and columns of an 8 x 8 matrix of bits.
std::uint64_t transposed(std::uint64_t matrix) {
    const auto swapBlocks = [&](int distance, std::uint64_t blocks) {
        const std::uint64_t difference = (matrix ^ matrix >> distance) & blocks;
        matrix ^= difference ^ difference << distance;
    };
    swapBlocks(7, 0x00AA00AA00AA00AA);
    swapBlocks(14, 0x0000CCCC0000CCCC);
    swapBlocks(28, 0x00000000F0F0F0F0);
    return matrix;
}

/// Where the nine rows around an octet lie, relative to its own. The border rows extend outwards.
struct RowOffsets {
    RowOffsets(const Extent& extent, int z)
        : columns(extent.columns),
          lastRow(extent.rows - 1),
          slice{z > 0 ? -columns * extent.rows : 0, 0,
                z + 1 < extent.slices ? columns * extent.rows : 0} {}

    std::array<std::ptrdiff_t, 3> around(int y) const {
        return {y > 0 ? -columns : 0, 0, y < lastRow ? columns : 0};
    }
    std::ptrdiff_t inSlice(OctetPlace place) const { return place.y * columns + place.x; }

    std::ptrdiff_t columns;
    int lastRow;
    std::array<std::ptrdiff_t, 3> slice;
};

/// `read(row, dx)` gives the eight voxels that start `dx` beside `row`.
template <class Read>
void gatherPhi(const Phi* centre, const RowOffsets& offsets, int y, int lane, Batch& batch,
               const Read& read) {
    const auto rows = offsets.around(y);
#pragma GCC unroll 3
    for (int k = 0; k < 3; ++k) {
#pragma GCC unroll 3
        for (int j = 0; j < 3; ++j) {
            const int reach = j != 1 && k != 1 ? 0 : 1;  // the stencil has no corners
            for (int dx = -reach; dx <= reach; ++dx) {
                const std::uint64_t word = read(centre + offsets.slice[k] + rows[j], dx);
                std::memcpy(&batch.around[k][j][dx + 1][lane], &word, octetSize);
            }
        }
    }
}

/// `phi` and `drive` point at the slice.
void gather(const Phi* phi, const Drive* drive, const RowOffsets& offsets, OctetPlace place,
            int lane, Batch& batch) {
    const std::ptrdiff_t index = offsets.inSlice(place);
    const int width = static_cast<int>(offsets.columns) - place.x;
    if (place.x > 0 && width > octetSize) {
        gatherPhi(phi + index, offsets, place.y, lane, batch,
                  [](const Phi* row, int dx) { return wordAt(row + dx); });
        std::memcpy(&batch.drive[lane], drive + index, octetSize);
        return;
    }
    gatherPhi(phi + index, offsets, place.y, lane, batch, [&](const Phi* row, int dx) {
        std::uint64_t word = 0;
#pragma GCC unroll 1
        for (int i = octetSize - 1; i >= 0; --i) {
            word = word << 8 | row[std::clamp(i + dx, -int{place.x}, width - 1)];
        }
        return word;
    });
    std::memcpy(&batch.drive[lane], drive + index, std::min(octetSize, width));
}

/// The list leaps about a volume that no cache holds, so the next batch is asked for early.
void prefetch(const Phi* phi, const RowOffsets& offsets, int y) {
    for (const std::ptrdiff_t slice : offsets.slice) {
        for (const std::ptrdiff_t row : offsets.around(y)) __builtin_prefetch(phi + slice + row);
    }
}

struct AroundLane {
    const Batch& batch;
    int lane;
    float operator()(int dx, int dy, int dz) const {
        return batch.around[dz + 1][dy + 1][dx + 1][lane];
    }
};

template <bool Published>
void stepLane(const StepRule& rule, int lane, Batch& batch) {
    const AroundLane at{batch, lane};
    const Stepped stepped = Published ? rule.stepAllLevels(at, batch.drive[lane])
                                      : rule.stepContour(at, batch.drive[lane]);
    batch.next[lane] = static_cast<Phi>(stepped.phi);
    batch.effects[lane] = static_cast<std::uint8_t>(stepped.effects);
}

template <bool Published>
void stepBatch(const StepRule& rule, int lanes, Batch& batch) {
    constexpr int vectorLanes = 32;
    const int whole = (lanes + vectorLanes - 1) / vectorLanes * vectorLanes;
#pragma omp simd
    for (int lane = 0; lane < whole; ++lane) stepLane<Published>(rule, lane, batch);
}

/// Stores an octet, in which only the active voxels take their new value.
OctetEffects scatter(const Batch& batch, int lane, unsigned active, int width, Phi* to,
                     StepCount& count) {
    const std::uint64_t taken = bytesOfBits(active);
    const std::uint64_t before = wordAt(&batch.around[1][1][1][lane]);
    const std::uint64_t after = (wordAt(&batch.next[lane]) & taken) | (before & ~taken);
    if (width >= octetSize) {
        std::memcpy(to, &after, octetSize);
    } else {
        std::memcpy(to, &after, width);
    }
    const OctetEffects effects = transposed(wordAt(&batch.effects[lane]) & taken);
    count.updated += std::popcount(active);
    count.changed += std::popcount(voxelsWith(effects, Changed));
    count.gained += std::popcount(after >> 7 & lowBits) - std::popcount(before >> 7 & lowBits);
    return effects;
}

}  // namespace

StepCount stepSlice(const StepBuffers& buffers, const StepRule& rule, int z, const SliceList& list,
                    OctetEffects wanted, std::vector<SteppedOctet>& stepped) {
    StepCount total;
    vectorised([&] {
        // Stores of bytes could alias the originals.
        const StepRule ownRule = rule;
        const Extent extent = buffers.phi.extent;
        const RowOffsets offsets(extent, z);
        const Phi* phi = buffers.phi.row(0, z);
        const Drive* drive = buffers.drive + extent.index(0, 0, z);
        Phi* next = buffers.next + extent.index(0, 0, z);
        StepCount count;
        Batch batch{};
        const std::span places(list.places());
        for (std::size_t first = 0; first < places.size(); first += batchOctets) {
            const int octets = std::min<int>(batchOctets, places.size() - first);
            for (int i = 0; i < octets; ++i) {
                gather(phi, drive, offsets, places[first + i], i * octetSize, batch);
            }
            for (std::size_t i = first + octets; i < std::min(first + 2 * octets, places.size());
                 ++i) {
                const std::ptrdiff_t index = offsets.inSlice(places[i]);
                prefetch(phi + index, offsets, places[i].y);
                __builtin_prefetch(drive + index);
                __builtin_prefetch(next + index, 1);
            }
            if (ownRule.published) {
                stepBatch<true>(ownRule, octets * octetSize, batch);
            } else {
                stepBatch<false>(ownRule, octets * octetSize, batch);
            }
            for (int i = 0; i < octets; ++i) {
                const OctetPlace place = places[first + i];
                const OctetEffects effects =
                    scatter(batch, i * octetSize, list.bitsAt(place), extent.columns - place.x,
                            next + offsets.inSlice(place), count);
                if ((effects & wanted) != 0) stepped.push_back({place, effects});
            }
        }
        total = count;
    });
    return total;
}

}  // namespace myofield::levelset
