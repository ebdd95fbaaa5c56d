#include "gpu/shape/search_kernel.cuh"

#include "gpu/linear/shared_copy.cuh"
#include "gpu/runtime/launch.cuh"

namespace myofield::shape {
namespace {

constexpr float tallyUnit = 0x1p-28F;
constexpr float largestRun = 1e5F;  // so that a whole grid of them fits a tally
constexpr unsigned arrivalBits = 8;
constexpr int heldModels = 4 * leastQuads - 2;

/// One candidate, in a thread's registers.
template <class Energy>
class Evaluation {
public:
    __device__ Evaluation(const SearchLaunch& launch, const Target& target, const float* genes,
                          int step)
        : launch_(launch),
          distance_(target.distance),
          genes_(genes + PoseGenes),
          placement_(target, genes, launch.strategy.form),
          energy_(target, step) {
        float shares = 0;
        float squares = 0;
        const auto tally = [&](float share) {
            shares += share;
            squares += share * share;
        };
#pragma unroll
        for (int model = 0; model < heldModels; ++model) {
            tally(shares_[model] = model < models() ? shareOf(genes_[model]) : 0);
        }
#pragma unroll 1
        for (int model = heldModels; model < models(); ++model) tally(shareOf(genes_[model]));
        perShare_ = quotient(1, shares);
        squaredWeights_ = squares * perShare_ * perShare_;
    }

    __device__ Workspace::Candidate candidate() const {
        return {placement_, squaredWeights_};
    }

    __device__ void addRun(int run, Tally (&tallies)[sumCount]) const {
        const int first = run * runSamples;
        Sums sums{};
        if (launch_.quads == leastQuads && first + runSamples <= launch_.samples) {
            const float4* values = launch_.sampleValues + first * leastQuads;
#pragma unroll 4
            for (int i = 0; i < runSamples; ++i) add(values + i * leastQuads, 0, sums);
        } else {
#pragma unroll 1
            for (int i = first; i < min(first + runSamples, launch_.samples); ++i) {
                const float4* values = launch_.sampleValues + i * launch_.quads;
                add(values, furtherModels(values), sums);
            }
        }
        const float each[sumCount]{sums.misfit, sums.match, sums.band, sums.overlap, sums.area};
#pragma unroll
        for (int k = 0; k < sumCount; ++k) {
            tallies[k] += __float2ull_rn(fminf(each[k], largestRun) * (1 / tallyUnit));
        }
    }

private:
    __device__ int models() const {
        return launch_.strategy.genes - PoseGenes;
    }

    __device__ float furtherModels(const float4* values) const {
        float blended = 0;
#pragma unroll 1
        for (int model = heldModels; model < models(); ++model) {
            blended += shareOf(genes_[model]) * reinterpret_cast<const float*>(values)[2 + model];
        }
        return blended;
    }

    __device__ void add(const float4* values, float blended, Sums& sums) const {
        const float4 head = __ldg(values);
        const Spot spot = placement_.locate(distance_, head.x, head.y);
        const float* above = distance_.data + spot.index;
        const float* below = above + distance_.columns;
        const float sampled = interpolate(__ldg(above), __ldg(above + 1), __ldg(below),
                                          __ldg(below + 1), spot.across, spot.down);
        blended = fmaf(shares_[1], head.w, fmaf(shares_[0], head.z, blended));
#pragma unroll
        for (int quad = 1; quad < leastQuads; ++quad) {
            const float4 next = __ldg(values + quad);
            const float* shares = shares_ + 4 * quad - 2;
            blended = blended + shares[0] * next.x + shares[1] * next.y + shares[2] * next.z +
                      shares[3] * next.w;
        }
        const Sums own = energy_.at(blended * perShare_, sampled, placement_.scale);
        sums = {sums.misfit + own.misfit, sums.match + own.match, sums.band + own.band,
                sums.overlap + own.overlap, sums.area + own.area};
    }

    const SearchLaunch& launch_;
    ImageView<const float> distance_;
    const float* genes_;
    Placement placement_;
    Energy energy_;
    float perShare_;
    float squaredWeights_;
    float shares_[heldModels];
};

/// Adds a block's tally to its team's, and waits for the whole. The low bits count the blocks that
/// have added theirs, so no fence is needed, which would empty the cache.
__device__ Tally teamTotal(Tally own, Tally* shared, Tally& seen, int teamSize) {
    atomicAdd(shared, own << arrivalBits | 1U);
    Tally gained = 0;
    while (gained % (1U << arrivalBits) != teamSize) {
        gained = *static_cast<volatile Tally*>(shared) - seen;
    }
    seen += gained;
    return gained >> arrivalBits;
}

/// Exact below a million, and a fifth of the work of an integer division.
__device__ int divide(int value, int by) {
    return static_cast<int>(quotient(static_cast<float>(value) + 0.5F, static_cast<float>(by)));
}

template <class Work>
__device__ void forEachInBlock(int count, Work work) {
#pragma unroll 1
    for (int i = static_cast<int>(threadIdx.x); i < count; i += searchThreads) work(i);
    __syncthreads();
}

/// Fills in the energies of a population. Every block of a team gets them all.
template <class Energy>
__device__ void evaluate(const SearchLaunch& launch, const Workspace& space, const Target& target,
                         const float* population, int step, int rank) {
    const int count = launch.strategy.candidates;
    const int shares = launch.shares;
    forEachInBlock(shares * count, [&](int item) {
        const int share = divide(item, count);
        const int candidate = item - share * count;
        const Evaluation<Energy> evaluation(launch, target,
                                            population + candidate * launch.strategy.genes, step);
        if (share == 0) space.candidates[candidate] = evaluation.candidate();
        Tally tallies[sumCount]{};
        for (int run = rank * shares + share; run * runSamples < launch.samples;
             run += launch.teamSize * shares) {
            evaluation.addRun(run, tallies);
        }
#pragma unroll
        for (int k = 0; k < sumCount; ++k) {
            space.tallies[(share * sumCount + k) * count + candidate] = tallies[k];
        }
    });
    const int sums = sumCount * count;
    forEachInBlock(sums, [&](int i) {
        Tally total = 0;
        for (int share = 0; share < shares; ++share) total += space.tallies[share * sums + i];
        if (launch.teamSize > 1) {
            // Steps take the two halves in turn, since a fast block may be one step ahead.
            Tally* ofTeam = launch.teamTallies +
                            divide(static_cast<int>(blockIdx.x), launch.teamSize) * 2 * sums;
            const int place = step % 2 * sums + i;
            total = teamTotal(total, ofTeam + place, space.seen[place], launch.teamSize);
        }
        space.sums[i] = static_cast<float>(total) * tallyUnit;
    });
    forEachInBlock(count, [&](int c) {
        const float* own = space.sums + c;
        space.energies[c] =
            Energy(target, step)
                .total({own[0], own[count], own[2 * count], own[3 * count], own[4 * count]},
                       space.candidates[c].placement, space.candidates[c].squaredWeights);
    });
}

/// A warp counts the candidates that come before one.
__device__ void rankAll(const float* energies, int count, int* order) {
    const int lane = static_cast<int>(threadIdx.x % 32);
    for (int c = static_cast<int>(threadIdx.x / 32); c < count; c += searchThreads / 32) {
        int rank = 0;
#pragma unroll 1
        for (int first = 0; first < count; first += 32) {
            const bool before = first + lane < count && comesBefore(energies, first + lane, c);
            rank += __popc(__ballot_sync(0xFFFFFFFFU, before));
        }
        if (lane == 0) order[rank] = c;
    }
    __syncthreads();
}

template <class Energy, bool inShared>
__global__ void __launch_bounds__(searchThreads, 2)
    searchKernel(const __grid_constant__ SearchLaunch launch) {
    extern __shared__ Tally sharedSpace[];
    const Strategy& strategy = launch.strategy;
    const int index = launch.running[blockIdx.x / launch.teamSize];
    const int rank = static_cast<int>(blockIdx.x) % launch.teamSize;
    const int start = index % strategy.starts;
    const Target& target = gpu::copyToShared(launch.targets[index / strategy.starts]);
    const Workspace space(launch.layout, inShared ? reinterpret_cast<char*>(sharedSpace)
                                                  : launch.workspaces + std::size_t{blockIdx.x} *
                                                                            launch.layout.bytes);

    const int count = strategy.candidates;
    const int floats = strategy.populationFloats();
    float* stored = launch.populations + static_cast<std::size_t>(index) * floats;
    Search search = launch.searches[index];
    const auto population = [&] { return space.populations + search.steps % 2 * floats; };
    forEachInBlock(2 * sumCount * count, [&](int i) { space.seen[i] = 0; });
    forEachInBlock(floats, [&](int i) { population()[i] = stored[i]; });

    for (const int end = search.steps + launch.steps; search.steps < end && !search.ended;) {
        evaluate<Energy>(launch, space, target, population(), search.steps, rank);
        rankAll(space.energies, count, space.order);
        const Generation last{strategy, search, population(), space.energies, space.order};
        judge(search, space.energies[0], space.energies[space.order[0]], strategy);
        forEachInBlock(floats, [&](int i) {
            const int candidate = divide(i, strategy.genes);
            population()[i] = breed(last, target, start, candidate, i - candidate * strategy.genes);
        });
    }

    if (rank != 0) return;
    if (threadIdx.x == 0) launch.searches[index] = search;
    forEachInBlock(floats, [&](int i) {
        stored[i] = population()[i];
        if (i < strategy.genes) launch.best[index * strategy.genes + i] = stored[i];
    });
}

template <class Energy>
auto kernelFor(std::size_t sharedBytes) {
    return sharedBytes > 0 ? searchKernel<Energy, true> : searchKernel<Energy, false>;
}

auto kernelFor(Form form, std::size_t sharedBytes) {
    return form == Form::Published ? kernelFor<PublishedEnergy>(sharedBytes)
                                   : kernelFor<RobustEnergy>(sharedBytes);
}

}  // namespace

int searchCapacity(Form form, std::size_t sharedBytes) {
    return gpu::residentBlocks(kernelFor(form, sharedBytes), searchThreads, sharedBytes);
}

void launchSearches(const SearchLaunch& launch, int searches, std::size_t sharedBytes) {
    const auto kernel = kernelFor(launch.strategy.form, sharedBytes);
    if (launch.teamSize > 1) {
        gpu::launchCooperative(kernel, searches * launch.teamSize, searchThreads, sharedBytes,
                               launch, "fitting shapes");
    } else {
        kernel<<<searches, searchThreads, sharedBytes>>>(launch);
        gpu::checkLaunch("fitting shapes");
    }
}

}  // namespace myofield::shape
