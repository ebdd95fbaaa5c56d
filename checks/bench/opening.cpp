
#include <cstdlib>
#include <filesystem>

#include "checks/bench/bench.hpp"
#include "core/base/error.hpp"
#include "core/formats/dicom/cine_writer.hpp"
#include "core/formats/load.hpp"
#include "core/heart/phantom/phantom.hpp"

namespace myofield::bench {
namespace {

/// A new folder under TMPDIR, which goes with this.
struct ScratchFolder {
    std::string path = std::filesystem::temp_directory_path() / "myofield-bench-XXXXXX";

    ScratchFolder() {
        if (::mkdtemp(path.data()) == nullptr) fail("cannot make a folder like ", path);
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }
};

void timeOpening(const Run& run) {
    if (run.backend().gpu() != nullptr) return;
    for (const int side : run.sizes({128, 256})) {
        const study::Phantom phantom = study::makePhantom({.size = side});
        const Volume<float>& written = phantom.stack->pixels;
        const ScratchFolder folder;
        dicom::writeCine(*phantom.stack, folder.path);

        const auto time = [&](const Run& on, const std::string& variant) {
            const double seconds = on.time([&] {
                const Study study = load::loadStudy(folder.path, {}, on.backend().threads());
                if (study.stacks.at(0)->pixels.extent() != written.extent())
                    fail("the study read is not the one written");
            });
            on.record(variant,
                      concat(side, "x", side, "x", written.slices(), "x", written.phases()),
                      seconds, Json::object({{"files", written.slices() * written.phases()}}));
        };
        time(run, "dicom-folder");
        if (run.backend().threads() > 1) time(run.on(Backend::cpu(1)), "dicom-folder-1-thread");
    }
}

const Add openStudy({"open-study", "Opening the phantom's 240 DICOM files, from the system's cache",
                     timeOpening, true});

}  // namespace
}  // namespace myofield::bench
