#include "core/heart/analysis/learned/proposal.hpp"

#include "core/base/error.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/analysis/learned/cleaning.hpp"
#include "core/heart/analysis/learned/probabilities.hpp"

namespace myofield::analysis {

Proposal::Proposal(const Setting& setting, const Place& place)
    : place_(place),
      viewer_(setting, place.window, allSlices(setting.stack), place.guess.fullest),
      threads_(setting.backend.threads()),
      evidence_(setting.stack.pixels.slices(), setting.stack.pixels.phases()),
      phases_(phases()) {}

Proposal::Look Proposal::begin(Cuttings cuttings, network::Views views) const {
    return {std::move(cuttings.phases), views.count(),
            viewer_.predict(std::move(cuttings.images), views)};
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

Volume<float> probabilityOf(const Stack& stack, const network::Model& model, Label label, int phase,
                            const Backend& backend) {
    RunControl control;
    const Setting setting{stack, model, backend, control};
    const std::optional<Place> place = findHeart(setting, std::nullopt);
    if (!place) fail("the model finds no heart in these images");
    Proposal proposal(setting, *place);
    proposal.take(proposal.begin(proposal.cutOut({&phase, 1}), network::Views::all()));
    Volume<float> probability(stack.pixels.extent().onePhase());
    const Region whole{0, 0, probability.columns(), probability.rows()};
    for (int slice = 0; slice < probability.slices(); ++slice) {
        probability.setFrame(
            slice, 0,
            mapProbabilities(whole, place->window, proposal.frame({slice, phase}).shares,
                             [label](const Probabilities& p) { return p[label]; }));
    }
    return probability;
}

}  // namespace myofield::analysis
