#include "app/cli/field_outputs.hpp"
#include "app/cli/input.hpp"
#include "core/compute/parallel.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/methods/motion/compensation.hpp"
#include "core/methods/motion/estimate.hpp"
#include "core/methods/motion/lattice_file.hpp"
#include "core/methods/motion/maps.hpp"
#include "core/methods/motion/warp.hpp"

namespace myofield::cli {
namespace {

void checkMotionOutputs(const Arguments& arguments) {
    const std::string output = arguments.required("output");
    if (arguments.has("warp") != arguments.has("warped"))
        throw UsageError("--warp and --warped go together");
    io::checkNiftiOutput(output);
    for (const char* flag : {"warped", "predicted", "difference", "jacobian"}) {
        if (const auto path = arguments.text(flag)) io::checkNiftiOutput(*path);
    }
    if (const auto path = arguments.text("save-lattice")) io::checkWritable(*path);
}

/// Voxels are matched by their index, so a field in patient space needs both on one grid.
void requireOneGrid(const Stack& fixedStack, const Stack& movingStack) {
    const Extent extent = fixedStack.pixels.extent().onePhase();
    const Extent other = movingStack.pixels.extent().onePhase();
    if (extent != other)
        fail("the fixed image is ", toText(extent), " but the moving one is ", toText(other));
    const Geometry& a = fixedStack.geometry;
    const Geometry& b = movingStack.geometry;
    const auto differs = [](double first, double second) {
        return std::abs(first / second - 1) > 1e-3;
    };
    if (differs(a.spacing.x, b.spacing.x) || differs(a.spacing.y, b.spacing.y) ||
        (extent.slices > 1 && differs(a.spacing.z, b.spacing.z))) {
        fail("the fixed and the moving image differ in voxel spacing: resample one onto the other");
    }
    if (!a.oriented || !b.oriented) return;
    for (const int slice : {0, extent.slices - 1}) {
        for (const ImagePoint corner :
             {ImagePoint{}, {extent.columns - 1.0, 0}, {0, extent.rows - 1.0}}) {
            if (length(a.toPatient(corner, slice) - b.toPatient(corner, slice)) > a.spacing.x / 2) {
                fail(
                    "the fixed and the moving image lie in different places: resample one onto the "
                    "other");
            }
        }
    }
}

/// Throws an Error if the field could not make the images alike, since it then means nothing.
void judgeMatch(std::optional<double> likeness, std::vector<std::string>& warnings) {
    // Two phases of one heart reach 0.9, and different hearts stay under 0.6.
    constexpr double unrelated = 0.6;
    constexpr double doubtful = 0.75;
    if (!likeness || *likeness >= doubtful) return;
    const std::string figure = concat("their detail correlates by ", fixed(*likeness, 2));
    if (*likeness < unrelated) {
        fail("the registration failed: the images do not match after it (", figure,
             "). They must show the same anatomy with the same contrast");
    }
    warnings.push_back(concat("the images match poorly (", figure, "), so the field is doubtful"));
}

Json compareWithBlocks(const motion::Field& field, const Volume<float>& target,
                       const Volume<float>& source, int threads) {
    using motion::Compensation;
    std::vector<Compensation> slices(target.slices());
    parallelFor(target.slices(), threads,
                [&](int slice) { slices[slice] = compensate(field, target, source, slice); });
    const auto [low, high] = std::ranges::minmax(target);
    const auto fidelity = [&, range = static_cast<double>(high) - low](
                              motion::Fidelity Compensation::*which, int parameters) {
        double mse = 0;
        for (const Compensation& slice : slices) mse += (slice.*which).mse / target.slices();
        return Json::object({{"mse", mse},
                             {"psnr_db", 10 * std::log10(range * range / mse)},
                             {"parameters_per_slice", parameters}});
    };
    return Json::object({{"still", fidelity(&Compensation::still, 0)},
                         {"field", fidelity(&Compensation::field, slices[0].parameters)},
                         {"blocks", fidelity(&Compensation::blocks, slices[0].blockParameters)}});
}

std::string comparisonText(const Json& comparison) {
    std::string text;
    for (const auto& [name, row] : comparison.items()) {
        text += concat("\n", name, ": MSE ", row.at("mse").get<double>(), ", PSNR ",
                       fixed(row.at("psnr_db").get<double>(), 2), " dB, ",
                       wholeNumber(row.at("parameters_per_slice")), " parameters a slice");
    }
    return text;
}

void addMotionPictures(const Arguments& arguments, const motion::Field& field,
                       const Volume<float>& target, Volume<float> predicted,
                       const Geometry& geometry, int threads, io::OutputSet& outputs) {
    const auto add = [&](const char* flag, const Volume<float>& volume) {
        if (const auto path = arguments.text(flag))
            outputs.add(*path, io::encodeNifti(*path, volume, geometry));
    };
    add("predicted", predicted);
    if (arguments.has("difference")) {
        for (std::size_t i = 0; i < target.size(); ++i) predicted[i] = target[i] - predicted[i];
        add("difference", predicted);
    }
    if (arguments.has("jacobian")) {
        Volume<float> volume(field.extent);
        parallelFor(volume.slices(), threads,
                    [&](int slice) { volume.setFrame(slice, 0, jacobianMap(field, slice)); });
        add("jacobian", volume);
    }
}

Reply runMotion(const Arguments& arguments) {
    const ParameterSet parameters = arguments.parameters(motion::parameters().defaults());
    checkMotionOutputs(arguments);
    const Backend backend = arguments.backend();
    const int threads = backend.threads();
    const auto fixedStack = loadStack(arguments, 0);
    const auto movingStack =
        arguments.operands()[0] == arguments.operands()[1] ? fixedStack : loadStack(arguments, 1);
    requireOneGrid(*fixedStack, *movingStack);
    const int movingPhase = phaseFlag(arguments, "moving-phase", *movingStack);
    const Volume<float> target =
        fixedStack->pixels.copyOfPhase(phaseFlag(arguments, "fixed-phase", *fixedStack));
    const Volume<float> source = movingStack->pixels.copyOfPhase(movingPhase);
    const Geometry& geometry = fixedStack->geometry;
    LabelVolume labels;
    if (const auto path = arguments.text("warp"))
        labels = readLabelsOfPhase(*path, *movingStack, movingPhase);

    RunControl control;
    auto [field, errorCurve, summary] =
        motion::estimate(target, source, geometry.spacing,
                         motion::parameters().toOptions(parameters), backend, control);
    std::vector<std::string>& warnings = summary.warnings;
    warnings.insert(warnings.end(), fixedStack->warnings.begin(), fixedStack->warnings.end());
    for (const std::string& warning : movingStack->warnings) {
        if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
    Volume<float> predicted = warp(field, source, threads);
    const std::optional<double> likeness = motion::likeness(target, predicted, threads);
    judgeMatch(likeness, warnings);
    const double foldedPercent = 100 * foldedShare(field, nullptr, threads);
    if (foldedPercent > 1)
        warnings.push_back(
            concat("the field folds in ", fixed(foldedPercent, 1), "% of the voxels"));
    Json fields = summary.toJson();
    fields["parameters"] = parameters.toJson();
    fields["dimensions"] = field.lattice.dimensions;
    fields["error_curve"] = errorCurve;
    fields["folded_percent"] = foldedPercent;
    fields["likeness"] = likeness ? Json(*likeness) : Json();

    const std::string output = arguments.required("output");
    std::string text = concat("Wrote ", output, ": ", summary.steps, " iterations in ",
                              fixed(summary.seconds * 1000, 1), " ms on ", summary.device);
    io::OutputSet outputs;
    outputs.add(output, encodeField(output, field, geometry, threads));
    if (const auto path = arguments.text("warped")) {
        const LabelVolume warped = warpLabels(field, labels, threads);
        outputs.add(*path, io::encodeNifti(*path, warped, geometry));
        fields["folded_in_labels_percent"] = 100 * foldedShare(field, &warped, threads);
    }
    addMotionPictures(arguments, field, target, std::move(predicted), geometry, threads, outputs);
    if (const auto path = arguments.text("save-lattice"))
        outputs.add(*path, motion::encodeLattices({&field, 1}));
    if (arguments.has("compare")) {
        fields["compensation"] = compareWithBlocks(field, target, source, threads);
        text += comparisonText(fields.at("compensation"));
    }
    outputs.commit();
    return {fields, text};
}

const Registry<Command>::Add motionCommand({
    .name = "motion",
    .summary = "Estimate the field that brings one image onto another",
    .operands = {"FIXED", "MOVING"},
    .flags = {{"output", "FIELD.nii.gz", "The displacement field, on the grid of FIXED"},
              {"warp", "LABELS.nii.gz", "Labels of MOVING to bring onto FIXED"},
              {"warped", "OUT.nii.gz", "Where those labels go"},
              {"predicted", "OUT.nii.gz", "Also write MOVING brought onto FIXED"},
              {"difference", "OUT.nii.gz", "Also write FIXED minus that prediction"},
              {"jacobian", "OUT.nii.gz", "Also write the Jacobian determinant"},
              {"save-lattice", "FILE.lattice", "Also write the parameters alone; see rebuild"},
              {"compare", "", "Give the prediction's MSE and PSNR beside block matching's"},
              {"fixed-phase", "P", "The phase of FIXED, zero-based; 0 by default"},
              {"moving-phase", "P", "The phase of MOVING"},
              stackFlag()},
    .parameters = motionParameters,
    .run = runMotion,
});

}  // namespace
}  // namespace myofield::cli
