#include <cstring>
#include <filesystem>

#include "core/base/error.hpp"
#include "core/formats/files/input.hpp"
#include "core/work/cohort/names.hpp"
#include "core/work/cohort/results_folder.hpp"
#include "core/work/cohort/study_files.hpp"

namespace myofield::cohort {
namespace {

namespace fs = std::filesystem;

bool isWholeStudy(const std::string& name) {
    return io::hasExtension(name, ".nii") || io::hasExtension(name, ".nii.gz") ||
           io::hasExtension(name, ".zip");
}

bool isDicomFile(const std::string& path) {
    if (io::hasExtension(path, ".dcm") || io::hasExtension(path, ".ima")) return true;
    constexpr std::size_t preamble = 128;
    try {
        const std::string start = io::readFile(path, preamble + 4);
        return start.size() > preamble && start.substr(preamble) == "DICM";
    } catch (const Error&) {
        return false;
    }
}

/// Whether the folder is only the way to results: those in `output`, or an earlier batch's.
bool leadsToResults(const fs::path& folder, const fs::path& output) {
    std::error_code ignored;
    const std::string within = fs::weakly_canonical(folder, ignored) / "";
    if (holdsResults(folder) || (output / "").string().starts_with(within)) return true;
    const fs::directory_iterator children(folder, ignored);
    return std::any_of(begin(children), end(children),
                       [](const fs::directory_entry& child) { return holdsResults(child.path()); });
}

/// A folder with DICOM files is one study. Without any, each zip and NIfTI file in it is one. A
/// folder with neither counts as a study too, so that the table says what is wrong with it.
std::vector<std::string> studiesIn(const fs::path& folder, const fs::path& output) {
    const std::string name = folder.filename();
    std::vector<std::string> studies;
    bool empty = true;
    bool dicom = false;
    visitStudyFiles(folder, [&](const StudyFile& file) {
        empty = false;
        if (isWholeStudy(file.name)) studies.push_back(name + file.name);
        dicom = isDicomFile(folder.string() + file.name);
        return !dicom;
    });
    if (empty && leadsToResults(folder, output)) return {};
    if (dicom || studies.empty()) return {name};
    return studies;
}

}  // namespace

Cohort readFolder(const std::string& folder, const std::string& output) {
    std::error_code problem;
    const fs::path results =
        output.empty() ? "" : fs::weakly_canonical(fs::absolute(output), problem);
    const fs::directory_iterator children(folder, problem);
    if (problem) fail("cannot read ", folder, ": ", problem.message());

    Cohort cohort;
    std::vector<std::string> studies;
    bool looseDicom = false;
    for (const fs::directory_entry& child : children) {
        const std::string name = child.path().filename();
        if (isLitter(name) || fs::equivalent(child, results, problem)) continue;
        if (child.is_directory(problem)) {
            const std::vector<std::string> found = studiesIn(child, results);
            studies.insert(studies.end(), found.begin(), found.end());
        } else if (isWholeStudy(name) || !child.exists(problem)) {  // a broken link gets its row
            studies.push_back(name);
        } else {
            const bool dicom = isDicomFile(child.path());
            looseDicom = looseDicom || dicom;
            cohort.skipped.push_back({name, dicom ? "a DICOM file outside a study's folder"
                                                  : "not a folder, a zip or a NIfTI file"});
        }
    }
    if (studies.empty()) {
        fail(folder, looseDicom
                         ? ": it is one study's folder: give the folder above it, or use analyze"
                         : ": it holds no folder, zip or NIfTI file to analyse");
    }

    // case2 comes before case10, whatever the locale.
    std::sort(studies.begin(), studies.end(), [](const std::string& a, const std::string& b) {
        return ::strverscmp(a.c_str(), b.c_str()) < 0;
    });
    std::sort(cohort.skipped.begin(), cohort.skipped.end(),
              [](const SkippedFile& a, const SkippedFile& b) { return a.file < b.file; });
    cohort.entries.reserve(studies.size());
    for (const std::string& study : studies) {
        cohort.entries.push_back({.given = study, .input = fs::path(folder) / study});
    }
    deriveIds(cohort.entries);
    nameFiles(cohort.entries);
    return cohort;
}

}  // namespace myofield::cohort
