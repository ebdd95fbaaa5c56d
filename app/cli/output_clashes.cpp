#include "app/cli/output_clashes.hpp"

#include <filesystem>
#include <set>

#include "core/base/error.hpp"

namespace myofield::cli {

void refuseOutputClashes(const Arguments& arguments) {
    namespace fs = std::filesystem;
    std::set<fs::path> taken;
    for (const char* flag : {"output", "overlay", "contours", "warped", "predicted", "difference",
                             "jacobian", "save-lattice"}) {
        const std::string output = arguments.text(flag).value_or("");
        if (output.empty()) continue;
        std::error_code problem;  // the writer names it better
        for (const std::string& input : arguments.operands()) {
            if (fs::is_regular_file(input, problem) && fs::equivalent(input, output, problem)) {
                fail("cannot write ", output, ": it is the input, which is never changed");
            }
        }
        const fs::path resolved = fs::weakly_canonical(fs::absolute(output, problem), problem);
        if (!problem && !taken.insert(resolved).second) {
            fail("cannot write ", output, ": two outputs have that name");
        }
    }
}

}  // namespace myofield::cli
