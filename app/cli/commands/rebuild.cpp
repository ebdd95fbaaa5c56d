#include "app/cli/field_outputs.hpp"
#include "app/cli/input.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/methods/motion/lattice_file.hpp"

namespace myofield::cli {
namespace {

Reply runRebuild(const Arguments& arguments) {
    const std::string output = arguments.required("output");
    io::checkNiftiOutput(output);
    const std::string& path = arguments.operands()[0];
    const std::string bytes = io::readFile(path);
    const auto fields = withContext(path, [&] { return motion::decodeLattices(bytes); });
    if (fields.size() > 1 && !arguments.has("phase")) {
        throw UsageError(
            concat(path, " holds ", fields.size(), " fields: choose one with --phase"));
    }
    const int phase = arguments.integer("phase").value_or(0);
    if (phase < 0 || phase >= std::ssize(fields))
        fail(path, ": there is no phase ", phase, "; the last is ", fields.size() - 1);

    const motion::Field& field = fields[phase];
    const auto stack = loadStack(arguments, 1);
    if (stack->pixels.extent().onePhase() != field.extent) {
        fail("the field is ", toText(field.extent), " but the image is ",
             toText(stack->pixels.extent()));
    }
    const Spacing& saved = field.lattice.spacing;
    const Spacing& given = stack->geometry.spacing;
    if (std::abs(saved.x / given.x - 1) + std::abs(saved.y / given.y - 1) > 1e-3)
        fail("the field and the image differ in pixel spacing");
    io::writeFile(output, encodeField(output, field, stack->geometry,
                                      Backend::cpu(arguments.threads()).threads()));
    return {Json::object({{"output", output}, {"warnings", stack->warnings}}), "Wrote " + output};
}

const Registry<Command>::Add rebuildCommand({
    .name = "rebuild",
    .summary =
        "Make a displacement field from saved lattice parameters and the fixed image's geometry",
    .operands = {"FILE.lattice", "FIXED"},
    .flags = {{"output", "FIELD.nii.gz", "The displacement field"},
              {"phase", "P", "Which of a tracked cine's fields, zero-based"},
              stackFlag()},
    .run = runRebuild,
});

}  // namespace
}  // namespace myofield::cli
