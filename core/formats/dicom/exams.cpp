#include "core/formats/dicom/exams.hpp"

#include <algorithm>
#include <set>

namespace myofield::dicom {
namespace {

struct Visit {
    int exam = 0;
    std::string date;
    std::set<std::string> studyUids;
};

/// Scanners and anonymisers may give part of a visit a study UID of its own. Such a part is
/// another visit only on another day, or if it has a cine stack of its own.
Visit* visitOf(const Candidate& found, std::vector<Visit>& visits) {
    const Stack& stack = found.stack;
    const bool standsAlone = found.isCineStack() && !found.lead->file->protocol.copy;
    Visit* likely = nullptr;
    for (Visit& visit : visits) {
        const bool sameUid = visit.studyUids.contains(stack.subject.studyUid);
        const bool sameDay = visit.date == stack.date || visit.date.empty() || stack.date.empty();
        if (sameUid && sameDay) return &visit;
        if (!standsAlone && (sameUid || sameDay) && likely == nullptr) likely = &visit;
    }
    return likely;
}

}  // namespace

void numberExams(std::vector<Candidate>& stacks) {
    std::map<std::pair<std::string, std::string>, std::vector<Visit>> patients;
    int exams = 0;
    for (Candidate& found : stacks) {
        Stack& stack = found.stack;
        std::vector<Visit>& visits = patients[{stack.subject.patientId, stack.subject.patientName}];
        Visit* visit = visitOf(found, visits);
        if (visit == nullptr) visit = &visits.emplace_back(Visit{exams++, stack.date});
        stack.exam = visit->exam;
        visit->studyUids.insert(stack.subject.studyUid);
        for (const FrameSource& source : stack.sources) visit->studyUids.insert(source.studyUid);
    }
    if (exams == 1) return;
    const std::string held = patients.size() > 1 ? concat(patients.size(), " patients")
                                                 : concat(exams, " visits of one patient");
    for (Candidate& found : stacks) {
        found.stack.warnings.push_back(
            concat("The input holds ", held, ": check that this stack is the right one's."));
    }
}

}  // namespace myofield::dicom
