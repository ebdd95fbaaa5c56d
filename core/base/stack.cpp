#include "core/base/stack.hpp"

#include <set>

namespace myofield {

std::vector<int> defaultStacks(const Study& study) {
    std::vector<int> defaults;
    std::set<int> exams;
    for (int index = 0; index < std::ssize(study.stacks); ++index) {
        if (exams.insert(study.stacks[index]->exam).second) defaults.push_back(index);
    }
    return defaults;
}

}  // namespace myofield
