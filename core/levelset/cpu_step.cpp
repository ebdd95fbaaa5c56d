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

void gather(const StepBuffers& buffers, OctetPlace place, int z, int lane, Batch& batch) {
    const Extent& extent = buffers.phi.extent;
    const bool interior = place.x > 0 && place.x + octetSize < extent.columns;
#pragma GCC unroll 3
    for (int dz = -1; dz <= 1; ++dz) {
#pragma GCC unroll 3
        for (int dy = -1; dy <= 1; ++dy) {
            const Phi* row = buffers.phi.row(place.y + dy, z + dz);
            const Phi* centre = row + place.x;
            Phi bordered[octetSize + 2];
            if (!interior) {
                for (int i = 0; i < octetSize + 2; ++i) {
                    bordered[i] = row[std::clamp(place.x + i - 1, 0, extent.columns - 1)];
                }
                centre = bordered + 1;
            }
            const int reach = dy != 0 && dz != 0 ? 0 : 1;  // the stencil has no corners
            for (int dx = -reach; dx <= reach; ++dx) {
                std::memcpy(&batch.around[dz + 1][dy + 1][dx + 1][lane], centre + dx, octetSize);
            }
        }
    }
    const Drive* drive = buffers.drive + extent.index(place.x, place.y, z);
    if (interior) {
        std::memcpy(&batch.drive[lane], drive, octetSize);
    } else {
        std::memcpy(&batch.drive[lane], drive, std::min(octetSize, extent.columns - place.x));
    }
}

/// The list leaps about a volume that no cache holds, so the next batch is asked for early.
void prefetch(const StepBuffers& buffers, OctetPlace place, int z) {
    for (int dz = -1; dz <= 1; ++dz) {
        __builtin_prefetch(buffers.phi.row(place.y - 1, z + dz) + place.x);
        __builtin_prefetch(buffers.phi.row(place.y + 1, z + dz) + place.x);
        __builtin_prefetch(buffers.phi.row(place.y, z + dz) + place.x);
    }
    const std::size_t index = buffers.phi.extent.index(place.x, place.y, z);
    __builtin_prefetch(buffers.drive + index);
    __builtin_prefetch(buffers.next + index, 1);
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
        const StepBuffers own = buffers;
        const StepRule ownRule = rule;
        const Extent& extent = own.phi.extent;
        StepCount count;
        Batch batch{};
        const std::span places(list.places());
        for (std::size_t first = 0; first < places.size(); first += batchOctets) {
            const int octets = std::min<int>(batchOctets, places.size() - first);
            for (int i = 0; i < octets; ++i)
                gather(own, places[first + i], z, i * octetSize, batch);
            for (std::size_t i = first + octets; i < std::min(first + 2 * octets, places.size());
                 ++i) {
                prefetch(own, places[i], z);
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
                            own.next + extent.index(place.x, place.y, z), count);
                if ((effects & wanted) != 0) stepped.push_back({place, effects});
            }
        }
        total = count;
    });
    return total;
}

}  // namespace myofield::levelset
