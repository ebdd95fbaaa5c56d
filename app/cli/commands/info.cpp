#include "app/cli/input.hpp"
#include "core/base/printable.hpp"
#include "core/base/text.hpp"
#include "core/formats/load.hpp"

namespace myofield::cli {
namespace {

const char* viewName(CardiacView view) {
    if (view == CardiacView::Unknown) return "unknown";
    return view == CardiacView::ShortAxis ? "short-axis" : "long-axis";
}

Json stackFields(const Stack& stack, int index) {
    const Spacing& spacing = stack.geometry.spacing;
    return Json::object({{"index", index},
                         {"columns", stack.pixels.columns()},
                         {"rows", stack.pixels.rows()},
                         {"slices", stack.pixels.slices()},
                         {"phases", stack.pixels.phases()},
                         {"spacing_mm", Json::array({spacing.x, spacing.y, spacing.z})},
                         {"description", stack.description},
                         {"exam", stack.exam},
                         {"date", stack.date.empty() ? Json() : Json(stack.date)},
                         {"slice_axis", stack.geometry.sliceAxis()},
                         {"view", viewName(stack.view)},
                         {"phase_times_ms", stack.phaseTimesMs},
                         {"heart_rate_bpm", orNull(stack.heartRateBpm)},
                         {"usable", stack.unusable.empty()},
                         {"unusable", stack.unusable},
                         {"warnings", stack.warnings}});
}

std::string stackLines(const Stack& stack, int index) {
    const Extent& extent = stack.pixels.extent();
    const Spacing& spacing = stack.geometry.spacing;
    std::string text = concat("Stack ", index, ": ", printable(stack.description), "\n  ",
                              extent.columns, " x ", extent.rows, " pixels, ", extent.slices,
                              extent.slices == 1 ? " slice, " : " slices, ", extent.phases,
                              extent.phases == 1 ? " phase, " : " phases, ", fixed(spacing.x, 2),
                              " x ", fixed(spacing.y, 2), " x ", fixed(spacing.z, 2), " mm");
    if (stack.view != CardiacView::Unknown) text += concat(", ", viewName(stack.view));
    if (stack.heartRateBpm) text += concat(", ", fixed(*stack.heartRateBpm, 0), " bpm");
    if (!stack.date.empty()) text += concat(", ", stack.date);
    if (const int axis = stack.geometry.sliceAxis(); axis != 2) {
        text +=
            concat("\n  The slices lie on the file's ", axis == 0 ? "first" : "second", " axis.");
    }
    for (const std::string& cause : stack.unusable) text += "\n  Cannot be measured: " + cause;
    for (const std::string& warning : stack.warnings) text += "\n  Warning: " + printable(warning);
    return text + '\n';
}

Reply runInfo(const Arguments& arguments) {
    const int first = stackIndex(arguments);
    const std::string& path = arguments.operands().front();
    const Study study = load::loadStudy(path, {}, arguments.threads());
    const int end = arguments.has("stack") ? first + 1 : static_cast<int>(study.stacks.size());

    Json stacks = Json::array();
    std::string text;
    for (int index = first; index < end; ++index) {
        const std::shared_ptr<const Stack> stack = load::pickStack(study, index, path);
        stacks.push_back(stackFields(*stack, index));
        text += stackLines(*stack, index);
    }
    Json skipped = Json::array();
    for (const auto& [file, reason] : study.skipped) {
        skipped.push_back(Json::object({{"file", file}, {"reason", reason}}));
        text += concat("Skipped ", printable(file), ": ", reason, '\n');
    }
    return {Json::object({{"stacks", stacks}, {"skipped", skipped}}), text};
}

const Registry<Command>::Add infoCommand({
    .name = "info",
    .summary =
        "List the stacks in an input, the default one first, and the files that were skipped",
    .operands = {"INPUT"},
    .flags = {{"stack", "N", "List only this stack"}},
    .run = runInfo,
});

}  // namespace
}  // namespace myofield::cli
