#include "core/base/stack.hpp"

#include <set>

namespace myofield {

std::vector<int> defaultStacks(const Study& study) {
    std::vector<int> defaults;
    std::set<int> exams;
    std::set<std::pair<std::string, std::string>> patientsWithCine;
    for (int index = 0; index < std::ssize(study.stacks); ++index) {
        const Stack& stack = *study.stacks[index];
        if (!exams.insert(stack.exam).second) continue;
        const std::pair patient(stack.subject.patientId, stack.subject.patientName);
        if (stack.pixels.phases() > 1) {
            patientsWithCine.insert(patient);
        } else if (patientsWithCine.contains(patient)) {
            continue;  // a visit of stills, such as a localiser, is no rival to a cine
        }
        defaults.push_back(index);
    }
    return defaults;
}

}  // namespace myofield
