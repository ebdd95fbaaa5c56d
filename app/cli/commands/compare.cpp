#include <fmt/format.h>

#include "app/cli/arguments.hpp"
#include "core/compute/parallel.hpp"
#include "core/work/compare/comparison.hpp"

namespace myofield::cli {
namespace {

std::string alignedText(const compare::Table& table) {
    std::string text;
    for (const auto& [title, first, second, third] : table) {
        text += fmt::format("{:<18}{:>12}{:>12}{:>12}\n", title, first, second, third);
    }
    return text;
}

std::string comparisonText(const compare::Comparison& comparison) {
    const std::string agreement = alignedText(agreementTable(comparison));
    return alignedText(changesTable(comparison)) + '\n' +
           (agreement.empty()
                ? "A and B are of different images, so their contours are not compared."
                : agreement);
}

Reply runCompare(const Arguments& arguments) {
    const compare::Pair pair =
        compare::openPair({arguments.operands().at(0), arguments.operands().at(1)},
                          arguments.text("images").value_or(""), arguments.integer("stack"));
    const compare::Comparison comparison = compare::comparePair(
        pair, arguments.threads() > 0 ? arguments.threads() : availableThreads());
    return {toJson(comparison), comparisonText(comparison)};
}

const Registry<Command>::Add compareCommand({
    .name = "compare",
    .summary = "Set two projects or label files side by side: two readers, or two visits",
    .operands = {"A", "B"},
    .flags = {{"images", "INPUT",
               "The images that both were drawn on; labels on another grid are resampled"},
              {"stack", "N", "The stack, as info numbers them; by default the first with labels"}},
    .run = runCompare,
});

}  // namespace
}  // namespace myofield::cli
