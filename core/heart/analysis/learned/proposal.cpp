#include "core/heart/analysis/learned/proposal.hpp"

#include "core/base/error.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/analysis/learned/cleaning.hpp"

namespace myofield::analysis {

Proposal::Proposal(const Setting& setting, const Place& place)
    : place_(place),
      viewer_(setting, place.window, allSlices(setting.stack), place.guess.fullest),
      threads_(setting.backend.threads()),
      evidence_(setting.stack.pixels.slices(), setting.stack.pixels.phases()),
      phases_(phases()) {}

Proposal::Look Proposal::begin(const Cuttings& cuttings, std::span<const View> views) const {
    return {cuttings.phases, static_cast<int>(views.size()),
            viewer_.predict(cuttings.images, views)};
}

void Proposal::take(Look look) {
    const auto seen = std::make_shared<Prediction>(look.seen.get());
    keepOneHeart(*seen, window(), window().fromStack(place_.lvCentre), threads_);
    const int count = static_cast<int>(look.phases.size());
    for (int i = 0; i < count; ++i) phases_[look.phases[i]] = {seen, i, look.views};
    forEachFrame(slices(), count, threads_, [&](int slice, int i) {
        weighFrame({slice, look.phases[i]});
    });
}

void Proposal::weighFrame(FrameIndex at) {
    for (const StructureInfo& info : structureTable)
        of(info.structure, at) = weigh(frame(at), info.structure, window());
}

std::array<Image<float>, network::classes> probabilitiesIn(
    Region region, const Window& window, ImageView<const network::Shares> shares) {
    std::array<Image<float>, network::classes> planes;
    for (Image<float>& plane : planes) plane = Image<float>(region.columns, region.rows);
    const LinearMap toWindow([&](ImagePoint point) {
        return window.fromStack({region.x + point.x, region.y + point.y});
    });
    const int count = region.columns * region.rows;
    vectorised([&planes, toWindow, shares, count, width = region.columns] {
        for (int first = 0; first < count; first += SampleBlock::size) {
            SampleBlock block;
            std::array<float, SampleBlock::size> inside;
            const auto [top, left] = std::div(first, width);
            for (int i = 0; i < SampleBlock::size; ++i) {
                const auto below = static_cast<int>((static_cast<float>(left + i) + 0.5F) /
                                                    static_cast<float>(width));
                const auto [x, y] = toWindow.single(left + i - below * width, top + below);
                const float within = std::min(static_cast<float>(shares.columns - 1) - x,
                                              static_cast<float>(shares.rows - 1) - y);
                inside[i] = std::min(x, y) >= 0 ? (within > 0 ? 1.0F : 0.0F) : 0.0F;
                block.place(i, x, y, shares.columns, shares.rows);
            }
            const SampledPixels<int> pixels(shares, block);
#pragma GCC unroll 4
            for (int label = 0; label < network::classes; ++label) {
                const auto shareOf = [label](int word) {
                    return static_cast<float>(word >> 8 * label & 255);
                };
                std::array<float, SampleBlock::size> values;
                for (int i = 0; i < SampleBlock::size; ++i) {
                    values[i] = inside[i] * pixels.at(i, shareOf) * (1 / 255.0F) +
                                (label == Background ? 1 - inside[i] : 0);
                }
                // A copy of a known size takes no call.
                if (first + SampleBlock::size <= count) {
                    std::ranges::copy(values, &planes[label][first]);
                } else {
                    std::copy_n(values.begin(), count - first, &planes[label][first]);
                }
            }
        }
    });
    return planes;
}

Volume<float> probabilityOf(const Stack& stack, const network::Model& model, Label label, int phase,
                            const Backend& backend) {
    RunControl control;
    const Setting setting{stack, model, backend, control};
    const std::optional<Place> place = findHeart(setting, std::nullopt);
    if (!place) fail("the model finds no heart in these images");
    Proposal proposal(setting, *place);
    proposal.take(proposal.begin(proposal.cutOut({&phase, 1}), allViews));
    Volume<float> probability(stack.pixels.extent().onePhase());
    const Region whole{0, 0, probability.columns(), probability.rows()};
    for (int slice = 0; slice < probability.slices(); ++slice) {
        probability.setFrame(
            slice, 0,
            probabilitiesIn(whole, place->window, proposal.frame({slice, phase}).shares)[label]);
    }
    return probability;
}

}  // namespace myofield::analysis
