#include "core/heart/analysis/learned/proposal.hpp"

#include "core/base/error.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/analysis/learned/cleaning.hpp"

namespace myofield::analysis {

Proposal::Proposal(const Setting& setting, const Place& place)
    : place_(place),
      viewer_(setting, place.window, allSlices(setting.stack), place.guess.fullest),
      threads_(setting.backend.threads()),
      shares_(Volume<network::Shares>::unset({place.window.columns, place.window.rows,
                                              setting.stack.pixels.slices(),
                                              setting.stack.pixels.phases()})),
      evidence_(slices(), phases()),
      views_(phases()) {}

void Proposal::see(std::span<const int> phases, std::span<const View> views) {
    Volume<network::Shares> seen = viewer_.predict(phases, views);
    keepOneHeart(seen, window(), window().fromStack(place_.lvCentre), threads_);
    for (const int phase : phases) views_[phase] = static_cast<int>(views.size());
    parallelFor(slices() * seen.phases(), threads_, [&](int i) {
        replace({i % slices(), phases[i / slices()]}, seen.frame(i % slices(), i / slices()));
    });
}

void Proposal::replace(FrameIndex at, ImageView<const network::Shares> shares) {
    shares_.setFrame(at.slice, at.phase, shares);
    for (const StructureInfo& info : structureTable)
        of(info.structure, at) = weigh(shares, info.structure, window());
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
