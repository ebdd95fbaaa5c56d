#include "checks/bench/bench.hpp"
#include "checks/conformance/network_fixtures.hpp"

namespace myofield::bench {
namespace {

void timeNetwork(const Run& run, const network::Model& model, int side) {
    const Volume<float> images = conformance::randomStacks({side, side, 12, 20}, 1);
    RunControl control;
    model.predictor(run.backend());
    run.record("every frame", toText(images.extent()),
               run.time([&] { network::predict(model, images, run.backend(), control); }),
               Json::object({{"frames", images.slices() * images.phases()}}));
}

const Add networkBenchmark({
    .name = "network",
    .help = "The U-Net on 12 slices of 20 phases, from images to probabilities",
    .run =
        [](const Run& run) {
            // The time depends on the widths alone, so a build without the model can measure it.
            auto model = network::chooseModel("auto");
            if (!model) model = conformance::randomModel({16, 48, 96, 160, 224}, 1);
            for (const int side : run.sizes({48, 144})) timeNetwork(run, *model, side);
        },
    .inSuite = true,
});

}  // namespace
}  // namespace myofield::bench
