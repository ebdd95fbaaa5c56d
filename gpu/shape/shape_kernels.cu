#include "core/shape/kernels.hpp"
#include "core/shape/library.hpp"
#include "gpu/runtime/kernel_registry.cuh"
#include "gpu/runtime/memory.cuh"
#include "gpu/runtime/reduce.cuh"

// A step is two launches over all the searches of a batch: one evaluates every candidate, and one
// ranks and breeds. The host reads nothing back until a batch of steps is done.
namespace myofield::shape {
namespace {

constexpr int breedingThreads = 512;

struct DeviceBatch {
    Strategy strategy;
    Samples samples;
    const Target* targets;
    Search* searches;
    float* populations;  ///< two halves, which a search's steps take in turn
    std::size_t half;
    float* energies;
    float* best;

    __device__ float* population(unsigned search, int step) const {
        return populations + step % 2 * half + std::size_t{search} * strategy.populationFloats();
    }
};

__device__ Sums added(const Sums& a, const Sums& b) {
    return {a.misfit + b.misfit, a.match + b.match, a.band + b.band, a.overlap + b.overlap,
            a.area + b.area};
}

/// All five sums behind one barrier. Only the first thread gets the result.
__device__ Sums totalOfBlock(Sums own) {
    __shared__ Sums ofWarps[32];
    own = {gpu::warpReduce(own.misfit), gpu::warpReduce(own.match), gpu::warpReduce(own.band),
           gpu::warpReduce(own.overlap), gpu::warpReduce(own.area)};
    if (threadIdx.x % 32 == 0) ofWarps[threadIdx.x / 32] = own;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (unsigned warp = 1; warp < blockDim.x / 32; ++warp) own = added(own, ofWarps[warp]);
    }
    return own;
}

/// A block for each candidate: x counts the searches and y their candidates.
template <class Energy>
__global__ void __launch_bounds__(1024) evaluateCandidates(const DeviceBatch batch) {
    __shared__ float shares[Library::mostShapes];
    const Search& search = batch.searches[blockIdx.x];
    if (search.ended) return;
    const Samples& samples = batch.samples;
    const Target target = batch.targets[blockIdx.x / batch.strategy.starts];
    const float* genes =
        batch.population(blockIdx.x, search.steps) + blockIdx.y * batch.strategy.genes;
    for (int model = threadIdx.x; model < samples.models; model += blockDim.x) {
        shares[model] = shareOf(genes[PoseGenes + model]);
    }
    const Placement placement(target, genes, batch.strategy.form);
    __syncthreads();
    float total = 0;
    float squares = 0;
    for (int model = 0; model < samples.models; ++model) {
        total += shares[model];
        squares += shares[model] * shares[model];
    }
    const float perShare = 1 / total;

    const Energy energy(target, search.steps);
    Sums sums{};
    for (int i = threadIdx.x; i < samples.count; i += blockDim.x) {
        const float sampled = placement.sample(target.distance, samples.x()[i], samples.y()[i]);
        float blended = 0;
#pragma unroll 12
        for (int model = 0; model < samples.models; ++model) {
            blended += shares[model] * __ldg(samples.distances(model) + i);
        }
        const Sums own = energy.at(blended * perShare, sampled, placement.scale);
        sums = added(sums, own);
    }
    sums = totalOfBlock(sums);
    if (threadIdx.x == 0) {
        batch.energies[blockIdx.x * batch.strategy.candidates + blockIdx.y] =
            energy.total(sums, placement, squares * perShare * perShare);
    }
}

/// A block for each search, and a thread for each gene of the next population.
__global__ void __launch_bounds__(breedingThreads) breedPopulations(const DeviceBatch batch) {
    __shared__ float energies[mostCandidates];
    __shared__ int order[mostCandidates];
    Search search = batch.searches[blockIdx.x];
    if (search.ended) return;
    const Strategy& strategy = batch.strategy;
    const int count = strategy.candidates;

    for (int c = threadIdx.x; c < count; c += breedingThreads) {
        energies[c] = batch.energies[blockIdx.x * count + c];
    }
    __syncthreads();
    for (int c = threadIdx.x; c < count; c += breedingThreads)
        order[rankOf(energies, count, c)] = c;
    __syncthreads();

    const Generation last{strategy, search, batch.population(blockIdx.x, search.steps), energies,
                          order};
    judge(search, energies[0], energies[order[0]], strategy);
    if (threadIdx.x == 0) batch.searches[blockIdx.x] = search;
    float* next = batch.population(blockIdx.x, search.steps);
    const Target& target = batch.targets[blockIdx.x / strategy.starts];
    for (int i = threadIdx.x; i < strategy.populationFloats(); i += breedingThreads) {
        next[i] = breed(last, target, blockIdx.x % strategy.starts, i / strategy.genes,
                        i % strategy.genes);
        if (i < strategy.genes) batch.best[blockIdx.x * strategy.genes + i] = next[i];
    }
}

class GpuShapeKernels : public Kernels {
public:
    void load(const Batch& batch) override {
        const Strategy& strategy = batch.strategy;
        const Samples& samples = batch.samples;
        const std::size_t searches = batch.searches();
        loadTargets(batch.targets);
        samples_ = gpu::DeviceBuffer<float>(std::span(
            samples.values, static_cast<std::size_t>(2 + samples.models) * samples.count));
        searches_ =
            gpu::DeviceBuffer<Search>(std::span<const Search>(std::vector<Search>(searches)));
        populations_ = gpu::DeviceBuffer<float>(2 * batch.populations.size());
        populations_.upload(batch.populations);
        energies_ = gpu::DeviceBuffer<float>(searches * strategy.candidates);
        std::vector<float> best(searches * strategy.genes);
        for (std::size_t s = 0; s < searches; ++s) {
            std::copy_n(&batch.populations[s * strategy.populationFloats()], strategy.genes,
                        &best[s * strategy.genes]);
        }
        best_ = gpu::DeviceBuffer<float>(std::span<const float>(best));
        batch_ = {.strategy = strategy,
                  .samples = {samples.count, samples.models, samples_.data()},
                  .targets = targets_.data(),
                  .searches = searches_.data(),
                  .populations = populations_.data(),
                  .half = batch.populations.size(),
                  .energies = energies_.data(),
                  .best = best_.data()};
    }

    Standings advance(int steps) override {
        const bool published = batch_.strategy.form == Form::Published;
        const auto evaluate =
            published ? evaluateCandidates<PublishedEnergy> : evaluateCandidates<RobustEnergy>;
        const int threads = published ? 1024 : 256;
        const dim3 grid(searches_.size(), batch_.strategy.candidates);
        for (int step = 0; step < steps && grid.x > 0; ++step) {
            evaluate<<<grid, threads>>>(batch_);
            breedPopulations<<<grid.x, breedingThreads>>>(batch_);
            gpu::checkLaunch("fitting shapes");
        }
        return {searches_.download(), best_.download()};
    }

private:
    void loadTargets(std::vector<Target> targets) {
        std::size_t pixels = 0;
        for (const Target& target : targets) pixels += target.distance.size();
        distances_ = gpu::DeviceBuffer<float>(pixels);
        std::size_t first = 0;
        for (Target& target : targets) {
            distances_.upload(target.distance.values(), first);
            target.distance.data = distances_.data() + first;
            first += target.distance.size();
        }
        targets_ = gpu::DeviceBuffer<Target>(std::span<const Target>(targets));
    }

    gpu::DeviceBuffer<float> distances_;
    gpu::DeviceBuffer<Target> targets_;
    gpu::DeviceBuffer<float> samples_;
    gpu::DeviceBuffer<Search> searches_;
    gpu::DeviceBuffer<float> populations_;
    gpu::DeviceBuffer<float> energies_;
    gpu::DeviceBuffer<float> best_;
    DeviceBatch batch_{};
};

const gpu::Provide<GpuShapeKernels> provided;

}  // namespace
}  // namespace myofield::shape
