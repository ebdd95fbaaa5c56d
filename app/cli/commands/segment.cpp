#include "app/cli/input.hpp"
#include "app/cli/report_flags.hpp"
#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/base/structures.hpp"
#include "core/formats/csv/csv.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/formats/pictures/overlay.hpp"
#include "core/formats/pictures/picture.hpp"
#include "core/heart/analysis/learned/proposal.hpp"
#include "core/methods/network/model.hpp"
#include "core/methods/segment/proposal.hpp"

namespace myofield::cli {
namespace {

/// A start or a prior may cover the whole cine, as `analyze` writes its labels.
template <class T>
Volume<T> forPhase(Volume<T> volume, const Extent& cine, int phase) {
    const bool wholeCine = volume.extent() == cine && phase >= 0 && phase < cine.phases;
    return wholeCine ? volume.copyOfPhase(phase) : std::move(volume);
}

SegmentationRequest segmentationRequest(const Arguments& arguments) {
    SegmentationRequest request;
    request.phase = arguments.integer("phase").value_or(0);
    request.stack = loadStack(arguments);
    for (const SlicePoint& seed : pointsOn(*request.stack, arguments, "seed")) {
        request.marks.push_back({Mark::Kind::Seed, seed.slice, request.phase, {seed.point}});
    }
    request.shapeLibrary = arguments.text("shapes").value_or("");
    const int sliceAxis = request.stack->geometry.sliceAxis();
    const Extent cine = request.stack->pixels.extent();
    if (const auto path = arguments.text("init")) {
        request.start = forPhase(io::readNiftiLabels(*path, sliceAxis), cine, request.phase);
    }
    if (const auto path = arguments.text("prior")) {
        request.probability = forPhase(io::readNifti(*path, sliceAxis).pixels, cine, request.phase);
    }
    return request;
}

/// The label whose probability the network is to give as the prior, if any.
std::optional<Label> proposedLabel(const Arguments& arguments) {
    const std::optional<std::string> key = arguments.text("structure");
    if (!key) return std::nullopt;
    if (arguments.has("prior")) throw UsageError("give --structure or --prior, not both");
    if (arguments.text("model") == "none") throw UsageError("--structure needs a model");
    for (const LabelInfo& info : labelTable) {
        if (*key == info.key) return info.label;
    }
    throw UsageError(concat("--structure must be lv, myocardium or rv, not '", *key, "'"));
}

/// A file is read even where it is not needed, so that a damaged one never passes unnoticed.
std::shared_ptr<const network::Model> segmentModel(const Arguments& arguments, bool needed) {
    const std::string choice = modelChoice(arguments).value_or("auto");
    if (!needed && choice == "auto") return nullptr;
    auto model = network::chooseModel(choice);
    if (needed && !model) fail("this build has no model for --structure: give --model FILE");
    return model;
}

void checkSegmentOutputs(const Arguments& arguments) {
    io::checkNiftiOutput(arguments.required("output"));
    if (const auto path = arguments.text("overlay")) io::checkPictureOutput(*path);
    if (const auto path = arguments.text("contours")) io::checkWritable(*path);
}

Image<io::Rgb> overlayOfSlices(const SegmentationRequest& request, const SegmentationFrame& frame) {
    constexpr std::size_t mostShown = 30;
    const std::size_t stride = (frame.slices.size() + mostShown - 1) / mostShown;
    std::vector<io::Overlay> overlays;
    std::vector<Image<float>> fields;  // which the overlays refer to
    fields.reserve(mostShown);
    for (std::size_t i = 0; i < frame.slices.size(); i += stride) {
        const int slice = frame.slices[i];
        overlays.push_back(io::Overlay::of(*request.stack, slice, request.phase));
        overlays.back().field = fields.emplace_back(frame.field.frame(slice));
        overlays.back().seeds = hintsFor(request, slice).seeds;
    }
    return overlays.size() == 1 ? renderOverlay(overlays.front()) : renderContactSheet(overlays);
}

void writeSegmentation(const Arguments& arguments, const SegmentationRequest& request,
                       const SegmentationFrame& frame, const LabelVolume& mask) {
    const Geometry& geometry = request.stack->geometry;
    io::OutputSet outputs;
    const std::string output = arguments.required("output");
    outputs.add(output, io::encodeNifti(output, mask, geometry));
    if (const auto path = arguments.text("overlay")) {
        outputs.add(*path, io::encodeOverlay(*path, overlayOfSlices(request, frame)));
    }
    if (const auto path = arguments.text("contours")) {
        std::vector<io::FrameContours> contours;
        contours.reserve(frame.slices.size());
        for (const int slice : frame.slices) {
            contours.push_back(
                {"mask", slice, request.phase, traceContours(frame.field.frame(slice))});
        }
        outputs.add(*path, io::contoursCsv(contours, geometry));
    }
    outputs.commit();
}

Reply runSegment(const Arguments& arguments) {
    const SegmentationMethod& method =
        segmentationMethod(arguments.text("method").value_or("phase-field"));
    const std::optional<Label> label = proposedLabel(arguments);
    const ParameterSet parameters =
        arguments.parameters(label ? withShapesFor(*label, method.parameters) : method.parameters);
    if (arguments.points("seed").empty() && !arguments.has("init") && !label) {
        throw UsageError("segment needs --seed X,Y,SLICE, --init MASK.nii.gz or --structure");
    }
    if (arguments.has("shapes") && method.name != "shape-prior") {
        throw UsageError("--shapes does not apply to this method");
    }
    checkSegmentOutputs(arguments);
    const auto model = segmentModel(arguments, label.has_value());
    SegmentationRequest request = segmentationRequest(arguments);
    label ? validateParts(request) : validate(request);

    const Backend backend = arguments.backend();
    const Stopwatch watch;
    if (label) {
        Volume<float> probability =
            analysis::probabilityOf(*request.stack, *model, *label, request.phase, backend);
        request = withProposal(std::move(request), *label, std::move(probability));
    }
    const double proposalSeconds = watch.seconds();
    RunControl control;
    SegmentationResult result = method.solve(request, parameters, backend, control, {});
    Summary& summary = result.summary;
    summary.seconds += proposalSeconds;
    if (model && !label) summary.warnings.emplace_back("the model is used only with --structure");
    if (summary.outcome == Outcome::Diverged) {
        fail(
            "the solver diverged after ", summary.steps, " steps",
            summary.warnings.empty() ? "; try gentler parameters" : ": " + summary.warnings.back());
    }
    if (summary.outcome == Outcome::LimitReached && summary.warnings.empty()) {
        summary.warnings.emplace_back("the solver reached its step limit before it converged");
    }
    const std::vector<std::string>& ofInput = request.stack->warnings;
    summary.warnings.insert(summary.warnings.begin(), ofInput.begin(), ofInput.end());

    const LabelVolume mask = threshold(result.frame.field);
    writeSegmentation(arguments, request, result.frame, mask);

    double volumeMl = 0;
    for (const int slice : result.frame.slices) {
        volumeMl += static_cast<double>(countInside(mask.frame(slice))) *
                    request.stack->geometry.voxelMl(slice);
    }
    Json fields = summary.toJson();
    fields["method"] = method.name;
    fields["parameters"] = parameters.toJson();
    fields["structure"] = label ? Json(infoOf(*label).key) : Json();
    fields["model"] = label ? model->name() : "none";
    fields["phase"] = request.phase;
    fields["slices"] = result.frame.slices;
    fields["voxels"] = countInside(mask);
    fields["volume_ml"] = volumeMl;
    fields.update(result.details);
    return {fields, concat("Wrote ", arguments.required("output"), ": ", fixed(volumeMl, 1),
                           " ml, ", toText(summary.outcome), " in ",
                           fixed(summary.seconds * 1000, 1), " ms on ", summary.device)};
}

std::vector<ParameterGroup> methodParameters() {
    std::vector<ParameterGroup> groups;
    for (const SegmentationMethod& method : Registry<SegmentationMethod>::all()) {
        groups.push_back({"For --method " + method.name, method.parameters});
    }
    return groups;
}

const Registry<Command>::Add segmentCommand({
    .name = "segment",
    .summary = "Grow a mask from seeds, in one phase",
    .operands = {"INPUT"},
    .flags = {{"output", "MASK.nii.gz", "The mask, 0 and 1, as [x, y, slice]"},
              {"method", "phase-field|level-set|shape-prior", "The solver; phase-field by default"},
              {"seed", "X,Y,SLICE", "A point inside the object, zero-based; repeat for more"},
              {"phase", "P", "The phase, zero-based; 0 by default"},
              {"init", "MASK.nii.gz", "A mask to start from"},
              {"prior", "MAP.nii.gz", "Each voxel's probability of lying inside; 0.5 says nothing"},
              {"structure", "lv|myocardium|rv",
               "Take the model's view of it as the prior; needs no seed"},
              modelFlag(),
              {"shapes", "LIBRARY", "Your own shapes, for the shape prior"},
              {"overlay", "PICTURE.png", "Also draw the result on the solved slices"},
              {"contours", "FILE.csv", "Also write the sub-pixel contours"},
              stackFlag()},
    .parameters = methodParameters,
    .run = runSegment,
});

}  // namespace
}  // namespace myofield::cli
