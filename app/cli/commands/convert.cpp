#include "app/cli/input.hpp"
#include "core/base/text.hpp"
#include "core/formats/nifti/nifti.hpp"

namespace myofield::cli {
namespace {

Reply runConvert(const Arguments& arguments) {
    const std::string output = arguments.required("output");
    io::checkNiftiOutput(output);
    const std::shared_ptr<const Stack> stack = loadStack(arguments);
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
