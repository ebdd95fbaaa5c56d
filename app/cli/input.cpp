#include "app/cli/input.hpp"

#include "core/base/error.hpp"
#include "core/formats/load.hpp"
#include "core/formats/nifti/nifti_axes.hpp"

namespace myofield::cli {

Flag stackFlag() {
    return {"stack", "N",
            "The stack, as info numbers them; 0, the default, is the short-axis cine"};
}

int stackIndex(const Arguments& arguments) {
    const int index = arguments.integer("stack").value_or(0);
    if (index < 0) throw UsageError(concat("--stack must be 0 or more, not ", index));
    return index;
}

std::shared_ptr<const Stack> loadStack(const Arguments& arguments, std::size_t operand) {
    const int index = stackIndex(arguments);
    const std::string& path = arguments.operands().at(operand);
    const Study study = load::loadStudy(path, {}, arguments.threads());
    if (!arguments.has("stack")) load::requireOneExam(study, path);
    return load::pickStack(study, index, path);
}

std::vector<SlicePoint> pointsOn(const Stack& stack, const Arguments& arguments,
                                 std::string_view flag) {
    std::vector<SlicePoint> points = arguments.points(flag);
    if (stack.geometry.sliceAxis() == 2) return points;
    const auto inside = [&](double x, double y, double slice) {
        const Extent& extent = stack.pixels.extent();
        return std::min({x, y, slice}) >= -0.5 && x < extent.columns - 0.5 &&
               y < extent.rows - 0.5 && slice < extent.slices - 0.5;
    };
    const auto [x, y, slice] = io::fileAxes(stack.geometry.sliceAxis());
    for (SlicePoint& point : points) {
        const std::array given{point.point.x, point.point.y, static_cast<double>(point.slice)};
        // What lies outside the file's array can only have been meant as X,Y,SLICE.
        if (!inside(given[x], given[y], given[slice])) continue;
        point = {{given[x], given[y]}, static_cast<int>(std::floor(given[slice] + 0.5))};
    }
    return points;
}

Json pointNumbers(const Stack& stack, ImagePoint point, int slice) {
    const std::array<Json, 3> numbers{point.x, point.y, slice};
    const auto [first, second, third] = io::memoryAxes(stack.geometry.sliceAxis());
    return Json::array({numbers[first], numbers[second], numbers[third]});
}

}  // namespace myofield::cli
