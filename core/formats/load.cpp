#include "core/formats/load.hpp"

#include <sys/stat.h>

#include "core/base/error.hpp"
#include "core/base/printable.hpp"
#include "core/compute/parallel.hpp"
#include "core/formats/dicom/reader.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/formats/pictures/picture.hpp"
#include "core/formats/usability.hpp"

namespace myofield::load {
namespace {

/// Asked first, since a DICOM file's preamble may also be a TIFF header.
bool hasDicomMark(const std::string& path) {
    constexpr std::size_t preamble = 128;
    const std::string start = io::readFile(path, preamble + 4);
    return start.size() > preamble && start.substr(preamble) == "DICM";
}

Study studyOf(Stack stack, const LoadProgress& progress) {
    judgeUsability(stack);
    if (progress && !progress(1)) fail("loading was cancelled");
    return {{std::make_shared<Stack>(std::move(stack))}, {}};
}

}  // namespace

Study loadStudy(const std::string& path, const LoadProgress& progress,
                [[maybe_unused]] int threads) {
    struct stat status = {};
    const bool folder = stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
    if (!folder && !hasDicomMark(path)) {
        if (io::isNifti(path)) return studyOf(io::readNifti(path), progress);
        if (io::isPicture(path)) return studyOf(io::readPictureStack(path), progress);
    }
    return withContext(path, [&] {
        return dicom::readStudy(path, progress, threads > 0 ? threads : availableThreads());
    });
}

std::shared_ptr<const Stack> pickStack(const Study& study, int index, const std::string& path) {
    if (index < 0 || index >= std::ssize(study.stacks)) {
        fail(path, ": there is no stack ", index, "; the last is ", study.stacks.size() - 1);
    }
    return study.stacks[index];
}

void requireOneExam(const Study& study, const std::string& path) {
    constexpr std::size_t mostNamed = 6;
    const std::vector<int> defaults = defaultStacks(study);
    if (defaults.size() < 2) return;
    std::vector<std::string> exams;
    for (std::size_t i = 0; i < std::min(defaults.size(), mostNamed); ++i) {
        const Stack& stack = *study.stacks[defaults[i]];
        const Subject& subject = stack.subject;
        const std::string patient =
            subject.patientId.empty() ? subject.patientName : subject.patientId;
        exams.push_back(concat("--stack ", defaults[i], " for ",
                               patient.empty() ? "an unnamed patient" : "patient " + patient,
                               stack.date.empty() ? ", undated" : " on " + stack.date, " (",
                               stack.description, ")"));
    }
    if (defaults.size() > mostNamed) exams.emplace_back("one of the others that info lists");
    fail(path, ": it holds ", defaults.size(), " exams, so choose ",
         printable(join(exams, ", or ")));
}

}  // namespace myofield::load
