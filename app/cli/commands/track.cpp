#include <filesystem>

#include "app/cli/field_outputs.hpp"
#include "app/cli/input.hpp"
#include "app/cli/report_flags.hpp"
#include "core/compute/parallel.hpp"
#include "core/formats/files/guard.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/strain/wall_tracking.hpp"
#include "core/methods/motion/lattice_file.hpp"
#include "core/methods/network/model.hpp"

namespace myofield::cli {
namespace {

std::string fieldFileName(int phase) {
    return concat("field_", phase < 10 ? "0" : "", phase, ".nii.gz");
}

/// Files that this run does not replace could pass for its results, so they go. Those that may be
/// a person's stay, with a warning.
void retireEarlierFiles(const std::string& folder, int fieldFiles, bool withStrain,
                        io::OutputSet& outputs, std::vector<std::string>& warnings) {
    std::vector<std::string> staying;
    const auto retire = [&](const std::string& name) {
        const std::string path = concat(folder, '/', name);
        if (std::error_code absent; !std::filesystem::exists(path, absent)) return false;
        io::programGuard()->isOwnOutput(path) ? outputs.remove(path) : staying.push_back(name);
        return true;
    };
    while (retire(fieldFileName(fieldFiles))) ++fieldFiles;
    for (const char* name : {"strain.json", "strain.csv", "tracked_labels.nii.gz"}) {
        if (!withStrain) retire(name);
    }
    if (staying.empty()) return;
    warnings.push_back(
        concat(folder, " still holds files of an earlier run: ", join(staying, ", ")));
}

/// Compressing takes longer than tracking, so each thread takes a phase.
void addFieldFiles(const std::string& folder, const std::vector<motion::Field>& fields,
                   const Geometry& geometry, int threads, io::OutputSet& outputs) {
    const auto pathOf = [&](int phase) { return concat(folder, "/", fieldFileName(phase)); };
    const auto phases = static_cast<int>(fields.size());
    for (int first = 0; first < phases; first += threads) {
        std::vector<std::string> files(std::min(threads, phases - first));
        const auto count = static_cast<int>(files.size());
        parallelFor(count, threads, [&](int i) {
            files[i] = encodeField(pathOf(first + i), fields[first + i], geometry, 1);
        });
        for (int i = 0; i < count; ++i) outputs.add(pathOf(first + i), files[i]);
    }
}

std::shared_ptr<const Stack> stackToTrack(const Arguments& arguments) {
    const std::string view = arguments.text("view").value_or("auto");
    if (view != "auto" && view != "short-axis" && view != "long-axis") {
        throw UsageError(concat("--view must be auto, short-axis or long-axis, not '", view, "'"));
    }
    auto stack = loadStack(arguments);
    if (view == "auto") return stack;
    auto viewed = std::make_shared<Stack>(*stack);
    viewed->view = view == "long-axis" ? CardiacView::LongAxis : CardiacView::ShortAxis;
    return viewed;
}

std::string peaksText(const strain::Strain& measured) {
    if (measured.empty()) return "\nThere is no strain";
    if (!measured.longitudinal.percent.empty())
        return concat("\nPeak longitudinal strain ", fixed(measured.longitudinal.peak, 1), "%");
    return concat("\nPeak strain: circumferential ", fixed(measured.circumferential.peak, 1),
                  "%, radial ", fixed(measured.radial.peak, 1), "%");
}

/// The model's labels of every phase. If it finds no heart they are empty, with a warning.
LabelVolume labelsToGuide(const std::shared_ptr<const Stack>& stack, const std::string& model,
                          const Backend& backend, std::vector<std::string>& warnings) {
    network::chooseModel(model);  // A damaged model is an error, not a reason to do without it.
    RunControl control;
    try {
        return analysis::analyze({.stack = stack, .model = model}, {}, backend, control).labels;
    } catch (const Error& error) {
        warnings.push_back(
            concat("the image alone guides the fields, since the other phases "
                   "could not be labelled: ",
                   error.what()));
        return {};
    }
}

strain::TrackedStrain trackLabels(const Arguments& arguments,
                                  const std::shared_ptr<const Stack>& stack, int reference,
                                  const motion::Options& options, const Backend& backend) {
    const std::string path = arguments.required("labels");
    const std::string model = modelChoice(arguments).value_or("auto");
    motion::checkReference(stack->pixels.extent(), reference);
    LabelVolume labels = readLabelsOfCine(path, *stack);
    strain::Request request{.reference = reference,
                            .wall = labels.copyOfPhase(labels.phases() > 1 ? reference : 0),
                            .excludedSlices = noStrainSlices(arguments).value_or(std::set<int>()),
                            .wholeFrames = !arguments.has("heart-only")};
    study::validate({.noStrainSlices = request.excludedSlices}, stack->pixels.extent());
    withContext(path, [&] { strain::checkLabels(*stack, request.wall); });
    std::vector<std::string> warnings;
    if (model != "none" && options.form != motion::Form::Published &&
        stack->view != CardiacView::LongAxis && !strain::coversEveryPhase(*stack, labels)) {
        labels = labelsToGuide(stack, model, backend, warnings);
    }
    RunControl control;
    strain::TrackedStrain tracked =
        strain::trackAndMeasure(*stack, labels, std::move(request), options, backend, control);
    std::ranges::move(warnings, std::back_inserter(tracked.strain.warnings));
    return tracked;
}

Reply runTrack(const Arguments& arguments) {
    const ParameterSet parameters = arguments.parameters(motion::parameters().defaults());
    const motion::Options options = motion::parameters().toOptions(parameters);
    const std::string folder = arguments.required("output");
    const bool labelled = arguments.has("labels");
    for (const char* flag : {"heart-only", "no-strain-slices"}) {
        if (arguments.has(flag) && !labelled)
            throw UsageError(concat("--", flag, " needs --labels"));
    }
    io::checkFolderWritable(folder);
    const Backend backend = arguments.backend();
    const auto stack = stackToTrack(arguments);
    const Geometry& geometry = stack->geometry;
    const int reference = phaseFlag(arguments, "from", *stack);

    RunControl control;
    const RunTimer timer(backend, control);
    const auto [tracking, labels, measured] =
        labelled ? trackLabels(arguments, stack, reference, options, backend)
                 : strain::TrackedStrain{motion::track(stack->pixels, geometry.spacing, {reference},
                                                       options, backend, control)};
    Summary summary = tracking.summary;
    timer.stamp(summary);
    summary.warnings.insert(summary.warnings.begin(), stack->warnings.begin(),
                            stack->warnings.end());
    std::string text = concat("Wrote ", folder, ": ", tracking.fields.size(), " phases tracked in ",
                              fixed(summary.seconds * 1000, 1), " ms on ", summary.device);

    io::OutputSet outputs;
    outputs.addFolder(folder);
    outputs.add(folder + "/fields.lattice", motion::encodeLattices(tracking.fields));
    if (!arguments.has("lattice-only"))
        addFieldFiles(folder, tracking.fields, geometry, backend.threads(), outputs);
    Json strainFields;
    if (labelled) {
        strainFields = toJson(measured);
        outputs.add(folder + "/strain.json", jsonText(strainFields) + '\n');
        outputs.add(folder + "/strain.csv", toCsv(measured, stack->phaseTimesMs));
        const std::string path = folder + "/tracked_labels.nii.gz";
        outputs.add(path, io::encodeNifti(
                              path, trackedLabels(tracking, labels, measured, backend.threads()),
                              geometry, io::phaseStepMs(*stack)));
        summary.warnings.insert(summary.warnings.end(), measured.warnings.begin(),
                                measured.warnings.end());
        text += peaksText(measured);
    }
    retireEarlierFiles(folder, arguments.has("lattice-only") ? 0 : stack->pixels.phases(), labelled,
                       outputs, summary.warnings);
    outputs.commit();

    Json fields = summary.toJson();
    fields["parameters"] = parameters.toJson();
    fields["reference_phase"] = reference;
    fields["phases"] = tracking.fields.size();
    if (labelled) {
        for (const char* key :
             {"gcs_percent", "grs_percent", "gls_percent", "tracked_percent", "guided_by_labels",
              "cycle_error_pixels", "open_cycle_error_pixels"})
            fields[key] = strainFields.at(key);
    }
    return {fields, text};
}

const Registry<Command>::Add trackCommand({
    .name = "track",
    .summary = "Follow a cine from one phase to all others, and measure strain",
    .operands = {"INPUT"},
    .flags =
        {{"output", "DIR", "The folder for the fields and the strain"},
         {"labels", "LABELS.nii.gz", "Labels of the reference phase, or of the whole cine"},
         {"model", "auto|none|FILE",
          "What labels the other phases, to guide the fields; with none, the image alone guides"},
         {"from", "P", "The reference phase, zero-based; 0 by default"},
         {"view", "auto|short-axis|long-axis", "Which strain to give; auto asks the DICOM files"},
         {"heart-only", "", "Track only the labelled slices, within 20 mm of the labels"},
         {"lattice-only", "", "Leave out the NIfTI fields, which rebuild can make later"},
         noStrainSlicesFlag(),
         stackFlag()},
    .parameters = motionParameters,
    .run = runTrack,
});

}  // namespace
}  // namespace myofield::cli
