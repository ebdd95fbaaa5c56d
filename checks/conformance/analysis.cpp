#include "core/heart/analysis/analysis.hpp"
#include "checks/conformance/conformance.hpp"
#include "core/base/masks.hpp"
#include "core/heart/phantom/phantom.hpp"

namespace myofield::conformance {
namespace {

void expectPhantomLabels(const char* model, double agreement, const Backend& backend) {
    const study::Phantom phantom = study::makePhantom({.size = 96, .slices = 5, .phases = 2});
    const analysis::Request request{.stack = phantom.stack,
                                    .lv = analysis::Click{phantom.lvSeed, phantom.seedSlice},
                                    .rv = analysis::Click{phantom.rvSeed, phantom.seedSlice},
                                    .model = model};
    RunControl control;
    const LabelVolume labels = analyze(request, {}, backend, control).labels;
    const LabelVolume onCpu = analyze(request, {}, Backend::cpu(1), control).labels;
    for (const Label label : {RvCavity, LvMyocardium, LvCavity}) {
        const std::string name = concat("Dice of label ", static_cast<int>(label));
        expectAtLeast(dice(labels, phantom.labels, label), 0.85, name + " with the truth");
        expectAtLeast(dice(labels, onCpu, label), agreement, name + " with one CPU thread");
    }
}

const Add learned({"analysis/labels-the-phantom",
                   [](const Backend& backend) { expectPhantomLabels("auto", 0.998, backend); }});

const Add untrained({"analysis/labels-the-phantom-untrained",
                     [](const Backend& backend) { expectPhantomLabels("none", 0.99, backend); }});

}  // namespace
}  // namespace myofield::conformance
