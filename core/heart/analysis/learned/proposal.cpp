#include "core/heart/analysis/learned/proposal.hpp"

#include "core/base/error.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/analysis/learned/cleaning.hpp"

namespace myofield::analysis {

Proposal::Proposal(const Setting& setting, const Place& place)
    : place_(place),
      viewer_(setting, place.window, allSlices(setting.stack), place.guess.fullest),
      threads_(setting.backend.threads()),
      shares_({place.window.columns, place.window.rows, setting.stack.pixels.slices(),
               setting.stack.pixels.phases()}),
      evidence_(slices(), phases()),
      views_(phases()) {}

void Proposal::see(std::span<const int> phases, std::span<const View> views) {
    Volume<network::Shares> seen = viewer_.predict(phases, views);
    parallelFor(seen.phases(), threads_, [&](int i) {
        keepOneHeart(seen, i, window(), window().fromStack(place_.lvCentre));
        views_[phases[i]] = static_cast<int>(views.size());
        for (int slice = 0; slice < slices(); ++slice)
            replace({slice, phases[i]}, seen.frame(slice, i));
    });
}

void Proposal::replace(FrameIndex at, ImageView<const network::Shares> shares) {
    shares_.setFrame(at.slice, at.phase, shares);
    for (const StructureInfo& info : structureTable)
        of(info.structure, at) = weigh(shares, info.structure, window());
}

std::array<float, network::classes> probabilitiesAt(ImageView<const network::Shares> shares,
                                                    ImagePoint point) {
    if (!(point.x >= 0 && point.y >= 0 && point.x < shares.columns - 1 &&
          point.y < shares.rows - 1)) {
        return {1, 0, 0, 0};
    }
    const int x = static_cast<int>(point.x);
    const int y = static_cast<int>(point.y);
    const auto across = static_cast<float>(point.x - x);
    const auto down = static_cast<float>(point.y - y);
    std::array<float, network::classes> probabilities{};
    for (int k = 0; k < network::classes; ++k) {
        const auto row = [&](int at) {
            return (1 - across) * static_cast<float>(shares(x, at)[k]) +
                   across * static_cast<float>(shares(x + 1, at)[k]);
        };
        probabilities[k] = ((1 - down) * row(y) + down * row(y + 1)) * (1 / 255.0F);
    }
    return probabilities;
}

Volume<float> probabilityOf(const Stack& stack, const network::Model& model, Label label, int phase,
                            const Backend& backend) {
    RunControl control;
    const Setting setting{stack, model, backend, control};
    const std::optional<Place> place = findHeart(setting, std::nullopt);
    if (!place) fail("the model finds no heart in these images");
    Proposal proposal(setting, *place);
    proposal.see({&phase, 1}, allViews);
    const LinearMap toWindow([&](ImagePoint point) { return place->window.fromStack(point); });
    Volume<float> probability(stack.pixels.extent().onePhase());
    for (int slice = 0; slice < probability.slices(); ++slice) {
        const auto shares = proposal.shares({slice, phase});
        for (int y = 0; y < probability.rows(); ++y) {
            for (int x = 0; x < probability.columns(); ++x)
                probability(x, y, slice) = probabilitiesAt(shares, toWindow(x, y))[label];
        }
    }
    return probability;
}

}  // namespace myofield::analysis
