#include <algorithm>

#include "app/cli/arguments.hpp"
#include "core/base/masks.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/load.hpp"
#include "core/methods/shape/library.hpp"

namespace myofield::cli {
namespace {

/// The frames of a file of masks that the flags ask for.
struct FrameChoice {
    std::optional<int> label;
    std::optional<int> slice;
    std::optional<int> phase;
};

Mask chosenPixels(ImageView<const float> frame, std::optional<int> label) {
    Mask mask(frame.columns, frame.rows);
    std::transform(frame.begin(), frame.end(), mask.begin(), [&](float value) {
        return label ? value == static_cast<float>(*label) : value != 0;
    });
    return mask;
}

/// A frame that does not match the library is passed over with a warning, but a file must give
/// at least one shape.
void addShapesOfFile(const std::string& path, const FrameChoice& choice, shape::Library& library,
                     std::vector<std::string>& warnings) {
    const std::shared_ptr<const Stack> stack = load::loadStudy(path).stacks.front();
    const Volume<float>& pixels = stack->pixels;
    if (std::any_of(pixels.begin(), pixels.end(), [](float v) { return v != std::round(v); })) {
        fail(path, ": this is not a mask: it holds values other than whole numbers");
    }
    const int before = library.size();
    std::vector<std::string> refusals;
    for (int frame = 0; frame < pixels.slices() * pixels.phases(); ++frame) {
        const int slice = frame % pixels.slices();
        const int phase = frame / pixels.slices();
        if (choice.slice.value_or(slice) != slice || choice.phase.value_or(phase) != phase)
            continue;
        const Mask mask = chosenPixels(pixels.frame(slice, phase), choice.label);
        if (countInside(mask) == 0) continue;
        if (library.size() == shape::Library::mostShapes) {
            fail("a shape library holds at most ", library.size(),
                 " shapes: choose fewer with --slice or --phase");
        }
        std::string name = path.substr(path.find_last_of('/') + 1);
        if (pixels.slices() > 1) name += concat(", slice ", slice);
        if (pixels.phases() > 1) name += concat(", phase ", phase);
        try {
            library.add(shape::shapeOfMask(name, mask, stack->geometry.spacing));
        } catch (const Error& error) {
            refusals.emplace_back(error.what());
        }
    }
    if (library.size() == before) {
        fail(refusals.empty() ? path + ": the chosen frames and label hold no shape"
                              : refusals.front());
    }
    warnings.insert(warnings.end(), refusals.begin(), refusals.end());
}

Reply runShapes(const Arguments& arguments) {
    const std::string output = arguments.required("output");
    const FrameChoice choice{arguments.integer("label"), arguments.integer("slice"),
                             arguments.integer("phase")};
    if (arguments.operands().empty()) throw UsageError("shapes needs at least one file of masks");
    io::checkWritable(output);
    const std::optional<std::string> base = arguments.text("extend");
    shape::Library library = base ? shape::readLibrary(*base) : shape::Library();
    const int before = library.size();
    std::vector<std::string> warnings;
    for (const std::string& path : arguments.operands())
        addShapesOfFile(path, choice, library, warnings);
    io::writeFile(output, shape::encodeLibrary(library));

    Json names = Json::array();
    for (const shape::Shape& shape : library.shapes()) names.push_back(shape.name);
    const int added = library.size() - before;
    return {Json::object({{"shapes", names}, {"added", added}, {"warnings", warnings}}),
            concat("Wrote ", output, ": ", added, " added, ", library.size(), " in all")};
}

const Registry<Command>::Add shapesCommand({
    .name = "shapes",
    .summary = "Build a library of aligned shapes from masks, for segment --shapes",
    .operands = {"MASK..."},
    .flags = {{"output", "LIBRARY.myoshapes", "The library to write"},
              {"extend", "LIBRARY", "Start from this library's shapes; it may be the output"},
              {"label", "N", "Only the pixels of that value; by default all that are not 0"},
              {"slice", "N", "Only that slice, zero-based; by default each one that has a shape"},
              {"phase", "P", "Only that phase, zero-based"}},
    .run = runShapes,
});

}  // namespace
}  // namespace myofield::cli
