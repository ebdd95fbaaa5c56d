#include "core/heart/phantom/phantom.hpp"

#include <numbers>

#include "core/compute/parallel.hpp"
#include "core/heart/phantom/phantom_tissue.hpp"

namespace myofield::study {
namespace {

constexpr double phantomRateBpm = 64;
constexpr double edgePixels = 2;

/// What all slices share: each pixel's place about the LV's axis, and the coil's gain there.
struct PixelGrid {
    Image<Polar> polar;
    Image<float> xMm;
    Image<float> yMm;
    Image<float> gain;

    PixelGrid(const PhantomHeart& heart, const PhantomOptions& options)
        : polar(options.size, options.size), xMm(options.size, options.size), yMm(xMm), gain(xMm) {
        for (int y = 0; y < options.size; ++y) {
            for (int x = 0; x < options.size; ++x) {
                const Polar at = polar(x, y) = heart.toPolar({1.0 * x, 1.0 * y});
                xMm(x, y) = static_cast<float>(at.radius * std::cos(at.angle));
                yMm(x, y) = static_cast<float>(at.radius * std::sin(at.angle));
                gain(x, y) = coilGain(xMm(x, y), yMm(x, y), options.shading);
            }
        }
    }
};

/// The tissue that moves, at half-pixel steps, so that resampling it adds no blur.
class RestingTissue {
public:
    RestingTissue(const PhantomSlice& slice, double pixelMm)
        : stepMm_(pixelMm / 2),
          middle_(static_cast<int>(slice.reachMm() / stepMm_) + 2),
          signal_(2 * middle_ + 1, 2 * middle_ + 1) {
        for (int y = -middle_; y <= middle_; ++y) {
            for (int x = -middle_; x <= middle_; ++x) {
                if (x * x + y * y > middle_ * middle_) continue;
                signal_(middle_ + x, middle_ + y) = static_cast<float>(
                    tissueSignal(slice, x * stepMm_, y * stepMm_, edgePixels * pixelMm));
            }
        }
    }

    float at(Polar rest) const {
        const auto steps = static_cast<float>(rest.radius / stepMm_);
        const auto angle = static_cast<float>(rest.angle);
        const auto middle = static_cast<float>(middle_);
        return sampleLinear(signal_, middle + steps * std::cos(angle),
                            middle + steps * std::sin(angle));
    }

private:
    double stepMm_;
    int middle_;
    Image<float> signal_;
};

void renderSlice(const PhantomHeart& heart, const PhantomOptions& options, const PixelGrid& grid,
                 int slice, Volume<float>& pixels, LabelVolume& labels) {
    const PhantomSlice& model = heart.slice(slice);
    const double pixelMm = heart.geometry().spacing.x;
    const double reachMm = model.reachMm();
    const RestingTissue tissue(model, pixelMm);
    Image<float> still(options.size, options.size);
    std::vector<std::size_t> moving;
    for (std::size_t i = 0; i < still.size(); ++i) {
        if (grid.polar[i].radius < reachMm) {
            moving.push_back(i);
        } else {
            still[i] = static_cast<float>(
                tissueSignal(model, grid.xMm[i], grid.yMm[i], edgePixels * pixelMm));
        }
    }
    for (int phase = 0; phase < options.phases; ++phase) {
        pixels.setFrame(slice, phase, still);
        const ImageView<float> frame = pixels.frame(slice, phase);
        const ImageView<std::uint8_t> truth = labels.frame(slice, phase);
        const double contraction = heart.contraction(phase);
        for (const std::size_t i : moving) {
            const Polar rest = model.atRest(grid.polar[i], contraction);
            frame.data[i] = tissue.at(rest);
            truth.data[i] = model.labelAt(rest);
        }
        shadeAndAddNoise(frame, grid.gain, static_cast<float>(options.noise * bloodSignal),
                         scrambled(options.seed) + pixels.extent().index(0, 0, slice, phase));
    }
}

}  // namespace

Stack emptyStack(const PhantomHeart& heart, const PhantomOptions& options) {
    Stack stack;
    stack.pixels =
        Volume<float>(checkedExtent(options.size, options.size, options.slices, options.phases));
    stack.geometry = heart.geometry();
    stack.description = "Phantom short-axis cine";
    stack.view = CardiacView::ShortAxis;
    stack.heartRateBpm = phantomRateBpm;
    stack.phaseTimesMs.resize(options.phases);
    for (int phase = 0; phase < options.phases; ++phase) {
        stack.phaseTimesMs[phase] = 60000 / phantomRateBpm * phase / options.phases;
    }
    stack.subject = {
        .patientName = "Phantom", .patientId = phantomPatientId, .heightCm = 175, .weightKg = 72};
    return stack;
}

Phantom makePhantom(const PhantomOptions& options, int threads) {
    Phantom phantom{.heart = PhantomHeart(options)};
    const PhantomHeart& heart = phantom.heart;
    Stack stack = emptyStack(heart, options);
    phantom.labels = LabelVolume(stack.pixels.extent());
    const PixelGrid grid(heart, options);
    parallelFor(options.slices, threads > 0 ? threads : availableThreads(), [&](int slice) {
        renderSlice(heart, options, grid, slice, stack.pixels, phantom.labels);
    });
    phantom.stack = std::make_shared<const Stack>(std::move(stack));

    const int first = heart.slice(0).kind == PhantomSlice::Kind::Ventricles ? 0 : 1;
    const int last = options.slices - 1 - first;
    phantom.baseSlice = options.baseFirst ? first : last;
    phantom.apexSlice = options.baseFirst ? last : first;
    phantom.seedSlice = (options.slices - (options.baseFirst ? 1 : 0)) / 2;
    const PhantomSlice& middle = heart.slice(phantom.seedSlice);
    const auto click = [&](Polar at) {
        const ImagePoint point = heart.toImage(at);
        return ImagePoint{std::round(point.x), std::round(point.y)};
    };
    phantom.lvSeed = click({});
    phantom.rvSeed =
        click({middle.outerMm + middle.rvWidthMm(std::numbers::pi) / 2, std::numbers::pi});
    return phantom;
}

}  // namespace myofield::study
