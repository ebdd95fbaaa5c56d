#include <functional>

#include "core/methods/network/cpu/layers.hpp"
#include "core/methods/network/cpu/viewing.hpp"
#include "core/methods/network/kernels.hpp"

namespace myofield::network {
namespace cpu {
namespace {

struct PreparedLayers {
    struct Level {
        Layer strided;
        Layer downSecond;
        Layer mix;
        Layer reduce;
        Layer upFirst;
        Layer upSecond;
    };

    PreparedLayers(const Weights& weights, int threads)
        : outer(weights.down[0].first, weights.head) {
        std::vector<std::function<void()>> jobs;
        const auto add = [&](Layer& layer, Layer (*make)(const Convolution&),
                             const Convolution& from) {
            jobs.emplace_back([&layer, make, &from] { layer = make(from); });
        };
        // The largest come first, so that the threads finish together.
        for (int l = levels - 1; l >= 0; --l) {
            widths[l] = weights.width(l);
            add(at[l].downSecond, winogradLayer, weights.down[l].second);
            if (l > 0) add(at[l].strided, directLayer, weights.down[l].first);
            if (l >= firstMixedLevel) add(at[l].mix, directLayer, weights.down[l].mix);
            if (l == levels - 1) continue;
            add(at[l].reduce, directLayer, weights.up[l].reduce);
            add(at[l].upFirst, winogradLayer, weights.up[l].first);
            add(at[l].upSecond, winogradLayer, weights.up[l].second);
        }
        parallelFor(static_cast<int>(jobs.size()), threads, [&](int job) { jobs[job](); });
    }

    Widths widths{};
    OuterLayers outer;
    std::array<Level, levels> at;
};

/// One prediction. Frames stream through the network a batch at a time, so the memory does not grow
/// with the stack. A mixing layer needs the next slice, and so runs one frame behind its input.
class Stream {
public:
    Stream(const PreparedLayers& layers, const Volume<float>& images, int threads)
        : layers_(layers),
          images_(images),
          frames_(images.slices() * images.phases()),
          workers_(threads) {
        batch_ = batchSize();
        // The fine levels take few frames at a time, which then stay in the cache between layers.
        fineBatch_ = std::min(batch_, std::max(4, threads));
        // The last batch also finishes the frames that lag, and mixing needs the one before those.
        const int held = std::min(frames_, batch_ + lag + 1);
        for (int l = 0; l < levels; ++l) {
            const auto features = [&](int frames) {
                return Features(images.columns() >> l, images.rows() >> l, layers.widths[l],
                                frames);
            };
            skips_[l] = features(held);
            between_[l] = features(l < firstMixedLevel ? fineBatch_ : held);
            if (l >= firstMixedLevel) unmixed_[l] = features(held);
        }
    }

    Volume<Shares> run(const RunControl& control) {
        auto shares = Volume<Shares>::unset(images_.extent());
        std::array<int, levels> mixed{};
        for (int read = 0; read < frames_; read += batch_) {
            FrameRange range{read, std::min(frames_, read + batch_)};
            inFineBatches(range, control, [&](FrameRange few) {
                for (int l = 0; l < firstMixedLevel; ++l) descend(l, few);
            });
            for (int l = firstMixedLevel; l < levels; ++l) {
                if (control.cancelled()) return {};
                descend(l, range);
                range = {mixed[l], range.end == frames_ ? frames_ : std::max(0, range.end - 1)};
                mixed[l] = range.end;
                mixSlices(workers_, layers_.at[l].mix, range, images_.slices(), unmixed_[l],
                          skips_[l]);
            }
            for (int l = levels - 2; l >= firstMixedLevel; --l) ascend(l, range);
            inFineBatches(range, control, [&](FrameRange few) {
                for (int l = firstMixedLevel - 1; l >= 0; --l) ascend(l, few);
                layers_.outer.classify(workers_.threads(), few, skips_[0], shares);
            });
        }
        if (control.cancelled()) return {};
        return shares;
    }

private:
    static constexpr int lag = levels - firstMixedLevel;

    /// Enough frames to give every thread work at the coarsest level, if the memory allows.
    int batchSize() const {
        constexpr std::size_t budgetBytes = std::size_t{200} << 20;
        std::size_t frameBytes = 0;
        for (int l = 0; l < levels; ++l) {
            frameBytes += (l < firstMixedLevel ? 2 : 3) * sizeof(float) * layers_.widths[l] *
                          (images_.columns() >> l) * (images_.rows() >> l);
        }
        const int affordable = static_cast<int>(budgetBytes / frameBytes) - lag;
        return std::clamp(std::min(affordable, std::max(12, 2 * workers_.threads())), 1, frames_);
    }

    template <class Work>
    void inFineBatches(FrameRange range, const RunControl& control, const Work& work) const {
        for (int begin = range.begin; begin < range.end && !control.cancelled();
             begin += fineBatch_) {
            work(FrameRange{begin, std::min(range.end, begin + fineBatch_)});
        }
    }

    void descend(int l, FrameRange range) {
        if (l == 0) {
            layers_.outer.readImages(workers_.threads(), range, images_, between_[0]);
        } else {
            convolveStrided(workers_, layers_.at[l].strided, range, skips_[l - 1], between_[l]);
        }
        convolve(workers_, layers_.at[l].downSecond, range, between_[l],
                 l < firstMixedLevel ? skips_[l] : unmixed_[l]);
    }

    /// The level's result takes the place of its skip.
    void ascend(int l, FrameRange range) {
        addUpsampled(workers_, layers_.at[l].reduce, range, skips_[l + 1], skips_[l]);
        convolve(workers_, layers_.at[l].upFirst, range, skips_[l], between_[l]);
        convolve(workers_, layers_.at[l].upSecond, range, between_[l], skips_[l]);
    }

    const PreparedLayers& layers_;
    const Volume<float>& images_;
    int frames_;
    Workers workers_;
    int batch_ = 0;
    int fineBatch_ = 0;
    std::array<Features, levels> skips_;
    std::array<Features, levels> between_;  ///< a level's two 3 x 3 convolutions
    std::array<Features, levels> unmixed_;
};

class CpuPredictor final : public Predictor {
public:
    CpuPredictor(const Weights& weights, int threads) : layers_(weights, threads) {}

    std::future<Volume<Shares>> begin(const Volume<float>& images, Views views, int threads,
                                      const RunControl& control) const override {
        return std::async(
            std::launch::deferred, [this, &images, views, threads, &control]() -> Volume<Shares> {
                if (control.cancelled()) return {};
                if (views.plain()) return Stream(layers_, images, threads).run(control);
                const Volume<Shares> seen =
                    Stream(layers_, shownIn(views, images, threads), threads).run(control);
                return seen.empty() ? seen : meanOver(views, seen, threads);
            });
    }

private:
    PreparedLayers layers_;
};

class CpuKernels final : public Kernels {
public:
    explicit CpuKernels(int threads) : threads_(threads) {}

    std::unique_ptr<Predictor> prepare(const Weights& weights) const override {
        return std::make_unique<CpuPredictor>(weights, threads_);
    }

private:
    int threads_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Kernels> Kernels::cpu(int threads) {
    return std::make_unique<cpu::CpuKernels>(threads);
}

}  // namespace myofield::network
