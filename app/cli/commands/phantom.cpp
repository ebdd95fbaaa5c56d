#include "core/study/phantom.hpp"

#include <filesystem>

#include "app/cli/arguments.hpp"
#include "core/io/input.hpp"
#include "core/io/nifti.hpp"
#include "core/io/output.hpp"
#include "core/study/measures.hpp"
#ifdef MYOFIELD_WITH_DICOM
#include "core/dicom/cine_writer.hpp"
#endif

namespace myofield::cli {
namespace {

Json phantomSeeds(const study::Phantom& phantom) {
    const auto seed = [&](ImagePoint at) { return Json::array({at.x, at.y, phantom.seedSlice}); };
    return Json::object({{"lv", seed(phantom.lvSeed)}, {"rv", seed(phantom.rvSeed)}});
}

Json phantomTruth(const study::Phantom& phantom) {
    Json truth = toJson(study::measure(*phantom.stack, phantom.labels));
    Json circumferential;
    Json radial;
    for (int phase = 0; phase < phantom.labels.phases(); ++phase) {
        const study::TrueStrain strain = phantom.heart.strain(phase);
        circumferential.push(strain.circumferentialPercent);
        radial.push(strain.radialPercent);
    }
    const int es = phantom.heart.esPhase();
    truth.set("strain", Json::object({{"gcs_percent", circumferential.items()[es]},
                                      {"grs_percent", radial.items()[es]},
                                      {"circumferential_percent", circumferential},
                                      {"radial_percent", radial}}));
    truth.set("seeds", phantomSeeds(phantom));
    return truth;
}

#ifdef MYOFIELD_WITH_DICOM

/// Commits `output` with the images, and returns where they are. The frames of an earlier phantom
/// would mix with the new ones, so they go; anyone else's files stop the command instead.
std::string commitWithImages(io::OutputSet& output, const Stack& stack, const std::string& parent) {
    namespace fs = std::filesystem;
    std::string folder = fs::path(parent) / "dicom";
    output.addFolder(folder);
    std::vector<fs::path> stale;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (entry.path().filename().string().starts_with('.')) continue;
        if (!entry.is_regular_file() ||
            io::readFile(entry.path(), 4096).find(study::phantomPatientId) == std::string::npos) {
            fail("cannot write ", folder, ": it holds ", entry.path().filename().string(),
                 ", which is not part of an earlier phantom");
        }
        stale.push_back(entry.path());
    }
    const fs::path staging = output.stageFolder(folder);
    dicom::writeCine(stack, staging);
    std::erase_if(stale, [&](const fs::path& old) { return fs::exists(staging / old.filename()); });
    output.commit();
    for (const fs::path& old : stale) fs::remove(old);
    return folder;
}

#else

std::string commitWithImages(io::OutputSet& output, const Stack& stack, const std::string& parent) {
    std::string path = std::filesystem::path(parent) / "cine.nii.gz";
    output.add(path, io::encodeNifti(path, stack.pixels, stack.geometry, io::phaseStepMs(stack)));
    output.commit();
    return path;
}

#endif

Reply runPhantom(const Arguments& arguments) {
    const std::string folder = arguments.required("output");
    const auto& table = study::phantomParameters();
    const auto options = table.toOptions(arguments.parameters(table.defaults()));
    io::checkFolderWritable(folder);
    const study::Phantom phantom = study::makePhantom(options, arguments.threads());
    const Stack& stack = *phantom.stack;

    Reply reply{.fields = phantomTruth(phantom)};
    io::OutputSet output;
    output.addFolder(folder);
    const std::string labels = folder + "/labels.nii.gz";
    output.add(labels,
               io::encodeNifti(labels, phantom.labels, stack.geometry, io::phaseStepMs(stack)));
    output.add(folder + "/truth.json", reply.fields.dump() + '\n');
    const std::string images = commitWithImages(output, stack, folder);

    reply.fields.set("images", images);
    reply.text =
        concat("Wrote a phantom of ", toText(stack.pixels.extent()), " to ", images,
               "\nClicks: --lv ", phantom.lvSeed.x, ",", phantom.lvSeed.y, ",", phantom.seedSlice,
               " --rv ", phantom.rvSeed.x, ",", phantom.rvSeed.y, ",", phantom.seedSlice);
    return reply;
}

const Registry<Command>::Add phantomCommand({
    .name = "phantom",
    .summary = "Generate a beating heart with known labels, volumes and strain",
    .flags = {{"output", "DIR", "The folder for dicom/, labels.nii.gz and truth.json"}},
    .parameters =
        [] {
            return std::vector<ParameterGroup>{{"Phantom", study::phantomParameters().defaults()}};
        },
    .run = runPhantom,
});

}  // namespace
}  // namespace myofield::cli
