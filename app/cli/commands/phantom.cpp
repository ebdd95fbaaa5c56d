#include "core/heart/phantom/phantom.hpp"
#include "core/heart/phantom/exam_phantom.hpp"

#include <filesystem>

#include "app/cli/arguments.hpp"
#include "core/formats/dicom/cine_writer.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/measures/measures.hpp"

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
        circumferential.push_back(strain.circumferentialPercent);
        radial.push_back(strain.radialPercent);
    }
    const int es = phantom.heart.esPhase();
    truth["strain"] = Json::object({{"gcs_percent", circumferential[es]},
                                    {"grs_percent", radial[es]},
                                    {"circumferential_percent", circumferential},
                                    {"radial_percent", radial}});
    truth["seeds"] = phantomSeeds(phantom);
    return truth;
}

/// Commits `output` with the images, and returns where they are. The frames of an earlier phantom
/// would mix with the new ones, so they go; anyone else's files stop the command instead.
std::string commitWithImages(io::OutputSet& output, const Study& exam, const std::string& parent) {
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
    dicom::writeCines(exam, staging);
    std::erase_if(stale, [&](const fs::path& old) { return fs::exists(staging / old.filename()); });
    output.commit();
    for (const fs::path& old : stale) fs::remove(old);
    return folder;
}

/// Writes the three outputs, and adds where the images are to `truth`.
std::string writePhantom(const std::string& folder, const Study& exam, const LabelVolume& labels,
                         Json& truth) {
    const Stack& stack = *exam.stacks.front();
    io::OutputSet output;
    output.addFolder(folder);
    const std::string path = folder + "/labels.nii.gz";
    output.add(path, io::encodeNifti(path, labels, stack.geometry, io::phaseStepMs(stack)));
    output.add(folder + "/truth.json", jsonText(truth) + '\n');
    const std::string images = commitWithImages(output, exam, folder);
    truth["images"] = images;
    return concat("Wrote a phantom of ", toText(stack.pixels.extent()),
                  exam.stacks.size() > 1 ? ", with three long-axis views," : "", " to ", images);
}

/// Refuses a value of `given` that is not its default, since that kind of phantom would ignore it.
void refuseUnused(const ParameterSet& given, const std::vector<std::string>& names,
                  const char* when) {
    for (const std::string& name : names) {
        if (given.get(name) != given.find(name)->defaultValue)
            throw UsageError(concat("--", name, " has no effect ", when, " --long-axis on"));
    }
}

Reply runPhantom(const Arguments& arguments) {
    const std::string folder = arguments.required("output");
    const auto& table = study::phantomParameters();
    ParameterSet defaults = table.defaults();
    for (const Parameter& parameter : study::examParameters().defaults().all())
        defaults.add(parameter);
    const ParameterSet values = arguments.parameters(std::move(defaults));
    const auto options = table.toOptions(values);
    const auto exam = study::examParameters().toOptions(values);
    if (exam.longAxis) {
        refuseUnused(values, {"slices", "twist", "akinetic"}, "with");
    } else {
        refuseUnused(values, {"slice-step", "heart-scale", "descent", "breath-shift", "pose"},
                     "without");
    }
    io::checkFolderWritable(folder);
    if (exam.longAxis) {
        const study::ExamPhantom whole = study::makeExamPhantom(options, exam, arguments.threads());
        Reply reply{.fields = toJson(study::measure(*whole.study.stacks.front(), whole.labels))};
        reply.fields["long_axis"] = toJson(whole.truth);
        reply.text = writePhantom(folder, whole.study, whole.labels, reply.fields);
        return reply;
    }
    const study::Phantom phantom = study::makePhantom(options, arguments.threads());
    Reply reply{.fields = phantomTruth(phantom)};
    reply.text =
        concat(writePhantom(folder, {{phantom.stack}}, phantom.labels, reply.fields),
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
            return std::vector<ParameterGroup>{{"Phantom", study::phantomParameters().defaults()},
                                               {"Whole exam", study::examParameters().defaults()}};
        },
    .run = runPhantom,
});

}  // namespace
}  // namespace myofield::cli
