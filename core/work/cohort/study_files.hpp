#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace myofield::cohort {

struct StudyFile {
    std::string name;  ///< what follows the study's path: empty, or a slash and more
    std::uint64_t bytes = 0;
    std::string version;  ///< its inode and the times of its last changes
};

/// What file managers and file systems leave lying about, such as .DS_Store and lost+found.
bool isLitter(const std::string& name);

/// Shows `visit` the file at `path`, or those below it in the order of their names, until it
/// returns false. Litter, the results of a batch and whatever cannot be read are left out.
void visitStudyFiles(const std::string& path, const std::function<bool(const StudyFile&)>& visit);

}  // namespace myofield::cohort
