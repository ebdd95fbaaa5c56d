#include "app/cli/input.hpp"
#include "core/base/text.hpp"
#include "core/formats/load.hpp"
#include "core/formats/nifti/nifti.hpp"

namespace myofield::cli {
namespace {

Reply runConvert(const Arguments& arguments) {
    const std::string output = arguments.required("output");
    io::checkNiftiOutput(output);
    // Nothing is measured here, so of several exams the default stack will do, with its warning.
    const int index = stackIndex(arguments);
    const std::string& input = arguments.operands().front();
    const auto stack =
        load::pickStack(load::loadStudy(input, {}, arguments.threads()), index, input);
    io::writeNifti(output, stack->pixels, stack->geometry, io::phaseStepMs(*stack));
    const Extent& extent = stack->pixels.extent();
    return {Json::object({{"output", output},
                          {"columns", extent.columns},
                          {"rows", extent.rows},
                          {"slices", extent.slices},
                          {"phases", extent.phases},
                          {"warnings", stack->warnings}}),
            concat("Wrote ", output, " (", toText(extent), ")")};
}

const Registry<Command>::Add convertCommand({
    .name = "convert",
    .summary = "Write a stack as NIfTI, after rescale",
    .operands = {"INPUT"},
    .flags = {{"output", "OUT.nii.gz", "The file to write"}, stackFlag()},
    .run = runConvert,
});

}  // namespace
}  // namespace myofield::cli
