#include "checks/bench/bench.hpp"
#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/heart/analysis/analysis.hpp"
#include "core/heart/measures/measures.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/methods/segment/slice_update.hpp"

// The calls that the window makes between the end of a stroke and the new contour.
namespace myofield::bench {
namespace {

/// It keeps the structure out of a band across the cavity's lateral edge.
Mark lateralStroke(const study::Phantom& phantom) {
    const Region cavity =
        boundingRegion(maskOfLabel(phantom.labels.frame(phantom.seedSlice), LvCavity));
    const double x = cavity.x + cavity.columns - 3;
    const double y = phantom.lvSeed.y;
    return {Mark::Kind::KeepOut, phantom.seedSlice, 0, {{x, y - 6}, {x, y + 6}}, 3};
}

Json changeOf(MaskView before, MaskView after) {
    int changed = 0;
    for (std::size_t i = 0; i < before.size(); ++i) changed += before.data[i] != after.data[i];
    return Json::object({{"changed_pixels", changed}});
}

void timeAnalyseStroke(const Run& run, const study::Phantom& phantom) {
    const analysis::Request request{.stack = phantom.stack,
                                    .strokes = {{LvCavity, lateralStroke(phantom)}}};
    const MaskView before = phantom.labels.frame(phantom.seedSlice);
    LabelVolume labels = phantom.labels;
    const double seconds = run.time([&] {
        labels.setFrame(phantom.seedSlice, 0,
                        resolveFrame(request, {Structure::Lv, {phantom.seedSlice, 0}}, before,
                                     Backend::cpu(1)));
        study::measure(*phantom.stack, labels, {}, run.backend().threads());
        traceContours(toField(maskOfLabel(labels.frame(phantom.seedSlice), LvCavity)));
    });
    run.record("analyse", toText(labels.extent()), seconds,
               changeOf(before, labels.frame(phantom.seedSlice)));
}

void timeSegmentStroke(const Run& run, const study::Phantom& phantom, const char* name) {
    const SegmentationMethod& method = segmentationMethod(name);
    const auto solve = [&](const SegmentationRequest& request) {
        RunControl control;
        return method.solve(request, method.parameters, run.backend(), control, {});
    };
    SegmentationRequest request{phantom.stack};
    for (int slice = phantom.seedSlice - 2; slice <= phantom.seedSlice + 2; ++slice) {
        request.marks.push_back({.slice = slice, .points = {phantom.lvSeed}});
    }
    const SegmentationResult earlier = solve(request);
    request.marks.push_back(lateralStroke(phantom));
    Mask after;
    const double seconds = run.time([&] {
        SegmentationResult update = solve(onlySlices(request, {phantom.seedSlice}));
        keepOtherSlices(earlier, update);
        after = threshold(update.frame.field.frame(phantom.seedSlice));
        traceContours(update.frame.field.frame(phantom.seedSlice));
    });
    run.record(name, toText(phantom.labels.extent()), seconds,
               changeOf(threshold(earlier.frame.field.frame(phantom.seedSlice)), after));
}

void timeStrokes(const Run& run) {
    for (const int side : run.sizes({256})) {
        const study::Phantom phantom = study::makePhantom({.size = side}, run.backend().threads());
        // The Analyse tab solves its one frame on the host, whichever back end is chosen.
        if (run.backend().gpu() == nullptr) timeAnalyseStroke(run, phantom);
        for (const char* method : {"phase-field", "shape-prior"}) {
            timeSegmentStroke(run, phantom, method);
        }
    }
}

const Add strokeBenchmark(
    {"stroke", "From a prior stroke to the new contour, in the Analyse and Segment tabs",
     timeStrokes, true});

}  // namespace
}  // namespace myofield::bench
