#include "app/cli/arguments.hpp"
#include "app/cli/label_names.hpp"
#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/formats/files/guard.hpp"
#include "core/formats/files/output.hpp"
#include "core/work/exports/exports.hpp"
#include "core/work/project/project.hpp"

namespace myofield::cli {
namespace {

using exports::Format;

/// A flag that would change nothing is refused, so that nobody trusts in it.
void refuseIdleFlags(const Arguments& arguments, const Format& format) {
    for (const auto& [flag, choice] : {std::pair{"phase", Format::Phase},
                                       {"label", Format::OneLabel},
                                       {"slice", Format::Slice},
                                       {"fps", Format::Rate},
                                       {"no-strain", Format::Strain},
                                       {"reader", Format::Signed},
                                       {"comments", Format::Signed}}) {
        if (!arguments.has(flag) || (format.choices & choice) != 0) continue;
        throw UsageError(concat("--", flag, " does not apply to --format ", format.name));
    }
}

std::optional<exports::Content> layerToExport(const Arguments& arguments) {
    const std::optional<std::string> layer = arguments.text("layer");
    if (!layer) return std::nullopt;
    if (layer == "labels") return exports::Content::Heart;
    if (layer == "mask") return exports::Content::Mask;
    throw UsageError(concat("--layer is labels or mask, not '", *layer, "'"));
}

/// All but the phases that have names, which the labels decide.
void applyExportFlags(const Arguments& arguments, exports::Request& request) {
    const std::optional<std::string> phase = arguments.text("phase");
    if (phase != "ed" && phase != "es") request.phase = arguments.integer("phase");
    request.allSlices = arguments.text("slice") == "all";
    if (!request.allSlices) request.slice = arguments.integer("slice");
    if (const auto name = arguments.text("label")) request.label = labelNamed(*name);
    if (const auto text = arguments.text("fps")) {
        const double rate = parseNumber(*text).value_or(0);
        if (!(rate >= 1 && rate <= 100)) {
            throw UsageError(concat("--fps must be from 1 to 100, not '", *text, "'"));
        }
        request.framesPerSecond = rate;
    }
    request.withStrain = !arguments.has("no-strain");
}

int namedPhase(const exports::Request& request, const std::string& name) {
    if (request.content == exports::Content::Mask) fail("a mask has no ED or ES: give a number");
    const study::Measures measures = measure(request.work).measures;
    if (name == "ed") return measures.edPhase;
    if (measures.esPhase == measures.edPhase) fail("there is no ES: only one phase is labelled");
    return measures.esPhase;
}

Reply runExport(const Arguments& arguments) {
    const Format& format = exports::formatNamed(arguments.required("format"));
    const std::string output = arguments.required("output");
    refuseIdleFlags(arguments, format);
    exports::Request request;
    applyExportFlags(arguments, request);  // a malformed flag is refused before anything is read
    const std::optional<exports::Content> layer = layerToExport(arguments);
    io::checkWritable(output);

    work::Exam exam =
        project::openProject(arguments.operands().at(0), arguments.text("images").value_or(""));
    request.work = std::move(chosenStack(exam, arguments.integer("stack")));
    request.work.reader = arguments.text("reader").value_or(request.work.reader);
    request.work.comments = arguments.text("comments").value_or(request.work.comments);
    const bool onlyMask = countInside(request.work.labels) == 0 && !request.work.mask.empty();
    request.content = layer.value_or(onlyMask ? exports::Content::Mask : exports::Content::Heart);
    io::programGuard()->addInput(exam.input);
    if (const auto name = arguments.text("phase"); name && !request.phase) {
        request.phase = namedPhase(request, *name);
    }
    Reply reply{Json::object({{"output", output}, {"format", format.name}}), "Wrote " + output};
    if ((format.choices & Format::Strain) != 0 && request.withStrain) {
        reply.fields["backend"] = request.backend.emplace(arguments.backend()).name();
    }
    reply.fields["warnings"] = exports::write(format, request, output);
    return reply;
}

const Registry<Command>::Add exportCommand({
    .name = "export",
    .summary = "Write a project's report, or its labels as NIfTI, DICOM, surfaces or a movie",
    .operands = {"STUDY.myofield"},
    .flags = {{"format", "pdf|json|dicom-pdf|sr|nifti|seg|rtstruct|contours|stl|csv|png|gif|mp4",
               "The kind of file"},
              {"output", "OUT", "The file to write"},
              {"phase", "N|ed|es", "Only this phase; rtstruct, stl and png take ED by default"},
              {"label", "rv|myocardium|lv", "For stl, only this surface"},
              {"slice", "N|all", "For png, gif and mp4; by default the middle labelled slice"},
              {"fps", "N", "Frames a second for gif and mp4; by default as the heart beat"},
              {"no-strain", "", "For reports and csv, leave out motion tracking and strain"},
              {"reader", "NAME", "For pdf, dicom-pdf and sr, in place of the project's reader"},
              {"comments", "TEXT", "For the same, in place of the project's comments"},
              {"layer", "labels|mask", "The whole heart, the default, or the Segment tab's mask"},
              {"stack", "N", "The stack, as info numbers them; by default the first with labels"},
              {"images", "INPUT", "Where the project's images are, if it cannot find them"}},
    .run = runExport,
});

}  // namespace
}  // namespace myofield::cli
