#include "core/work/cohort/exams.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/error.hpp"
#include "core/work/pipeline.hpp"
#include "core/work/project/project.hpp"

namespace myofield::cohort {
namespace {

/// The stacks by patient, and each patient's by date.
std::vector<std::vector<int>> visitsByPatient(const Study& study) {
    std::map<std::pair<std::string, std::string>, std::vector<int>> patients;
    for (const int index : defaultStacks(study)) {
        const Subject& subject = study.stacks[index]->subject;
        patients[{subject.patientId, subject.patientName}].push_back(index);
    }
    std::vector<std::vector<int>> all;
    for (auto& [patient, visits] : patients) {
        std::ranges::sort(visits, {}, [&](int index) {
            return std::pair(study.stacks[index]->date, study.stacks[index]->exam);
        });
        all.push_back(visits);
    }
    return all;
}

/// The number of the exam whose images a kept project has labelled, if any.
std::optional<int> examOfProject(const std::string& path, const Study& study) {
    if (std::error_code absent; !std::filesystem::exists(path, absent)) return std::nullopt;
    work::Exam kept = project::readProject(path);
    if (!attachImages(kept, study, "")) return std::nullopt;
    return kept.stacks[pipeline::usualStack(kept)].stack->exam;
}

}  // namespace

std::vector<Exam> examsToSplit(const Entry& entry, const Study& study, const std::string& project) {
    const std::vector<int> stacks = defaultStacks(study);
    if (entry.stack || stacks.size() < 2) return {};
    const std::vector<std::vector<int>> patients = visitsByPatient(study);

    study::Settings perExam = entry.settings;
    if (patients.size() == 1) perExam.heightCm = perExam.weightKg = std::nullopt;
    if (entry.lv || entry.rv || !entry.labels.empty() || perExam != study::Settings()) {
        fail("it holds ", stacks.size(), " exams, and its row's choices can fit only one: ",
             "give each a row, with the stack that info shows for it");
    }

    const std::optional<int> kept = examOfProject(project, study);
    std::vector<Exam> exams;
    for (std::size_t patient = 0; patient < patients.size(); ++patient) {
        const std::vector<int>& visits = patients[patient];
        for (std::size_t visit = 0; visit < visits.size(); ++visit) {
            std::vector<std::string> words;
            if (patients.size() > 1) words.push_back(concat("patient ", patient + 1));
            if (visits.size() > 1) words.push_back(concat("visit ", visit + 1));
            exams.push_back(
                {visits[visit], join(words, " "), kept == study.stacks[visits[visit]]->exam});
        }
    }
    return exams;
}

}  // namespace myofield::cohort
