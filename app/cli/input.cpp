#include "app/cli/input.hpp"

#include "core/base/error.hpp"
#include "core/formats/load.hpp"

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
    return load::pickStack(load::loadStudy(path, {}, arguments.threads()), index, path);
}

}  // namespace myofield::cli
