#include "app/cli/field_outputs.hpp"

#include "core/formats/nifti/nifti.hpp"
#include "core/methods/motion/options.hpp"

namespace myofield::cli {

std::vector<ParameterGroup> motionParameters() {
    return {{"Solver", motion::parameters().defaults()}};
}

std::string encodeField(const std::string& path, const motion::Field& field,
                        const Geometry& geometry, int threads) {
    const motion::DenseField dense = field.dense(threads);
    return io::encodeDisplacement(path, dense.x, dense.y, dense.z, geometry);
}

int phaseFlag(const Arguments& arguments, const std::string& flag, const Stack& stack) {
    const int phase = arguments.integer(flag).value_or(0);
    if (phase < 0 || phase >= stack.pixels.phases()) {
        fail("--", flag, ": there is no phase ", phase, "; the phases are 0 to ",
             stack.pixels.phases() - 1);
    }
    return phase;
}

LabelVolume readLabelsOfCine(const std::string& path, const Stack& stack) {
    LabelVolume labels = io::readNiftiLabels(path, stack.geometry.sliceAxis());
    const Extent& extent = stack.pixels.extent();
    if (labels.extent() != extent && labels.extent() != extent.onePhase()) {
        fail(path, ": the labels are ", toText(labels.extent()), " but the image is ",
             toText(extent));
    }
    return labels;
}

LabelVolume readLabelsOfPhase(const std::string& path, const Stack& stack, int phase) {
    const LabelVolume labels = readLabelsOfCine(path, stack);
    return labels.copyOfPhase(labels.phases() > 1 ? phase : 0);
}

}  // namespace myofield::cli
