#include "core/compute/host_memory.hpp"
#include "core/methods/network/kernels.hpp"
#include "gpu/network/finest.cuh"
#include "gpu/network/layer.cuh"
#include "gpu/network/viewing.cuh"
#include "gpu/runtime/kernel_registry.cuh"
#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/side_stream.cuh"
#include "gpu/runtime/staging.hpp"

namespace myofield::network::cuda {
namespace {

/// Each mixing layer looks one slice further.
constexpr int sliceReach = levels - firstMixedLevel;
constexpr int smallestBatch = 2 * sliceReach + 2;

/// Batches of at most `capacity` frames: whole stacks if one fits, or else overlapping parts.
std::vector<Batch> planBatches(const Extent& extent, int capacity) {
    const int slices = extent.slices;
    std::vector<Batch> batches;
    if (slices <= capacity) {
        const int count = gpu::blocksFor(extent.phases, capacity / slices);
        const int phases = gpu::blocksFor(extent.phases, count);
        for (int phase = 0; phase < extent.phases; phase += phases) {
            const int frames = std::min(phases, extent.phases - phase) * slices;
            batches.push_back({phase * slices, frames, slices, 0, frames});
        }
        return batches;
    }
    const int kept = capacity - 2 * sliceReach;
    for (int phase = 0; phase < extent.phases; ++phase) {
        for (int slice = 0; slice < slices; slice += kept) {
            const int begin = std::max(0, slice - sliceReach);
            const int end = std::min(slices, slice + kept + sliceReach);
            batches.push_back({phase * slices + begin, end - begin, slices, slice - begin,
                               std::min(slices, slice + kept) - begin});
        }
    }
    return batches;
}

/// Where a batch's features lie in one block of memory.
struct Layout {
    Layout(const Widths& widths, const Extent& extent, int frames, bool finestSpare) {
        for (int l = 0; l < levels; ++l) {
            shapes[l] = {nullptr, Grid(extent.columns >> l, extent.rows >> l, frames),
                         widths[l] / 8};
            starts[l + 1] = starts[l] + size(shapes[l]);
        }
        std::size_t spareSize = finestSpare ? size(shapes[0]) : 0;
        for (int l = 1; l < levels; ++l) {
            spareSize = std::max({spareSize, size(shapes[l]), size(reduced(nullptr, l - 1))});
        }
        octets = starts[levels] + spareSize;
    }

    static std::size_t size(const Features& shape) { return shape.planes * shape.grid.planeSize(); }

    Features skip(Octet* memory, int l) const {
        return {memory + starts[l], shapes[l].grid, shapes[l].planes};
    }
    /// All levels share this memory, for what lives only from one layer to the next.
    Features spare(Octet* memory, int l) const {
        return {memory + starts[levels], shapes[l].grid, shapes[l].planes};
    }
    /// The spare memory, with the width of level `l` and the pixels of the next.
    Features reduced(Octet* memory, int l) const {
        return {memory + starts[levels], shapes[l + 1].grid, shapes[l].planes};
    }

    std::array<Features, levels> shapes;
    std::array<std::size_t, levels + 1> starts{};
    std::size_t octets = 0;
};

/// A prediction that the card is working on.
struct Underway {
    Extent extent;
    gpu::DeviceBuffer<Octet> memory;
    gpu::DeviceBuffer<float> in;
    gpu::DeviceBuffer<Shares> out;
    gpu::DeviceBuffer<float> unturned;  ///< this and `mean` are empty for the plain view
    gpu::DeviceBuffer<Shares> mean;
    std::vector<std::size_t>
        ready;  ///< how much of the result is complete at each of the stream's marks
    gpu::SideStream stream;

    void markReady(std::size_t pixels) {
        ready.push_back(pixels);
        stream.mark();
    }

    Volume<Shares> collect(int threads) const {
        // The host maps this memory while the card works.
        auto shares = Volume<Shares>::unset(extent);
        touchPages(shares.data(), shares.size() * sizeof(Shares), threads);
        const Shares* result = mean.size() > 0 ? mean.data() : out.data();
        for (std::size_t i = 0, done = 0; i < ready.size(); done = ready[i++]) {
            stream.await(i);
            gpu::downloadStaged(shares.data() + done, result + done,
                                (ready[i] - done) * sizeof(Shares), threads);
        }
        return shares;
    }
};

class GpuPredictor final : public Predictor {
public:
    GpuPredictor(const Weights& weights, bool portable, std::size_t budgetBytes)
        : budgetBytes_(budgetBytes),
          finest_(weights.width(0) == fusedWidth ? fusedFinestLevel(weights, portable)
                                                 : layeredFinestLevel(weights, portable)) {
        for (int l = 0; l < levels; ++l) {
            widths_[l] = weights.width(l);
            Level& level = at_[l];
            if (l < levels - 1) level.reduce = {weights.up[l].reduce, Kind::Point, portable};
            if (l == 0) continue;
            level.downFirst = {weights.down[l].first, Kind::Strided, portable};
            level.downSecond = {weights.down[l].second, Kind::Square, portable};
            if (l >= firstMixedLevel) level.mix = {weights.down[l].mix, Kind::Mix, portable};
            if (l == levels - 1) continue;
            level.upFirst = {weights.up[l].first, Kind::Square, portable};
            level.upSecond = {weights.up[l].second, Kind::Square, portable};
        }
        gpu::synchronize();  // other threads have other streams
    }

    std::future<Volume<Shares>> begin(const Volume<float>& images, Views views, int threads,
                                      const RunControl& control) const override {
        auto work = std::make_unique<Underway>();
        work->extent = images.extent();
        const Extent extent = views.shown(images.extent());
        const std::size_t frameBytes = layout(extent, 1).octets * sizeof(Octet);
        const std::vector<Batch> batches =
            planBatches(extent, std::max<int>(smallestBatch, budgetBytes_ / frameBytes));
        const int largest = std::ranges::max(batches, {}, &Batch::count).count;
        work->memory = gpu::DeviceBuffer<Octet>(layout(extent, largest).octets);
        work->in = gpu::DeviceBuffer<float>(extent.size());
        work->out = gpu::DeviceBuffer<Shares>(extent.size());
        const cudaStream_t stream = work->stream.get();
        if (!views.plain()) {
            work->unturned = gpu::DeviceBuffer<float>(images.size());
            work->mean = gpu::DeviceBuffer<Shares>(images.size());
            gpu::uploadStaged(work->unturned.data(), images.data(), work->unturned.bytes(),
                              threads);
            showIn(views, images.extent(), work->unturned.data(), work->in.data(), stream);
        }
        std::size_t sent = 0;
        for (Batch batch : batches) {
            if (control.cancelled())
                return std::async(std::launch::deferred, [] { return Volume<Shares>(); });
            const std::size_t first = extent.index(0, 0, batch.first);
            const std::size_t end = extent.index(0, 0, batch.first + batch.count);
            // In the plain view, one batch crosses the bus while the card works on another.
            if (views.plain())
                gpu::uploadStaged(work->in.data() + sent, images.data() + sent,
                                  (end - sent) * sizeof(float), threads);
            sent = end;
            batch.stream = stream;
            run(batch, layout(extent, batch.count), work->memory.data(), work->in.data() + first,
                work->out.data() + first);
            if (views.plain()) work->markReady(extent.index(0, 0, batch.first + batch.keptEnd));
        }
        if (!views.plain()) {
            takeMean(views, images.extent(), work->out.data(), work->mean.data(), stream);
            work->markReady(images.size());
        }
        return std::async(std::launch::deferred, [own = std::move(work), threads]() mutable {
            return std::exchange(own, nullptr)->collect(threads);
        });
    }

private:
    struct Level {
        Layer downFirst;
        Layer downSecond;
        Layer mix;
        Layer reduce;
        Layer upFirst;
        Layer upSecond;
    };

    Layout layout(const Extent& extent, int frames) const {
        return {widths_, extent, frames, finest_->needsSpare()};
    }

    void run(const Batch& batch, const Layout& places, Octet* memory, const float* images,
             Shares* shares) const {
        const auto skip = [&](int l) { return places.skip(memory, l); };
        const auto spare = [&](int l) { return places.spare(memory, l); };
        finest_->enter(images, skip(0), spare(0), batch);
        for (int l = 1; l < levels; ++l) {
            // Each layer writes where the one before it read, and the last must write the skip.
            const bool mixes = l >= firstMixedLevel;
            const Features first = mixes ? skip(l) : spare(l);
            const Features second = mixes ? spare(l) : skip(l);
            at_[l].downFirst.run(skip(l - 1), first, batch);
            at_[l].downSecond.run(first, second, batch);
            if (mixes) at_[l].mix.run(second, first, batch);
        }
        // A level's result takes the place of its skip.
        for (int l = levels - 2; l > 0; --l) {
            at_[l].reduce.run(skip(l + 1), places.reduced(memory, l), batch);
            addUpsampled(places.reduced(memory, l), skip(l), batch);
            at_[l].upFirst.run(skip(l), spare(l), batch);
            at_[l].upSecond.run(spare(l), skip(l), batch);
        }
        at_[0].reduce.run(skip(1), places.reduced(memory, 0), batch);
        finest_->leave(places.reduced(memory, 0), skip(0), spare(0), batch, shares);
    }

    std::size_t budgetBytes_;
    Widths widths_{};
    std::unique_ptr<FinestLevel> finest_;
    std::array<Level, levels> at_;
};

class GpuKernels final : public Kernels {
public:
    std::unique_ptr<Predictor> prepare(const Weights& weights) const override {
        const cudaDeviceProp& card = gpu::deviceProperties();
        // A batch may run 16 studies at once.
        const std::size_t budgetBytes = std::min(card.totalGlobalMem / 64, std::size_t{400} << 20);
        return std::make_unique<GpuPredictor>(weights, card.major < 8, budgetBytes);
    }
};

const gpu::Provide<GpuKernels> provided;

}  // namespace
}  // namespace myofield::network::cuda
