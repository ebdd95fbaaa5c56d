#include "app/cli/arguments.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/methods/levelset/brain_volume.hpp"

namespace myofield::cli {
namespace {

Reply runBrainPhantom(const Arguments& arguments) {
    constexpr int smallest = 32;
    constexpr int largest = 512;
    const std::string folder = arguments.required("output");
    const int side = arguments.integer("size").value_or(256);
    if (side < smallest || side > largest) {
        throw UsageError(concat("--size must be from ", smallest, " to ", largest));
    }
    io::checkFolderWritable(folder);
    const levelset::BrainVolume brain =
        levelset::generateBrain({.extent = {side, side, side}}, arguments.threads());
    const Geometry geometry = Geometry::regular(brain.spacing, side);

    const std::string image = folder + "/image.nii";  // noise does not compress
    const std::string truth = folder + "/truth.nii.gz";
    io::OutputSet output;
    output.addFolder(folder);
    output.add(image, io::encodeNifti(image, brain.image, geometry));
    output.add(truth, io::encodeNifti(truth, brain.truth, geometry));
    output.commit();

    const levelset::Voxel seed = brain.seed;
    return {
        Json::object(
            {{"image", image}, {"truth", truth}, {"seed", Json::array({seed.x, seed.y, seed.z})}}),
        concat("Wrote ", image, " and ", truth, "\nSeed: --seed ", seed.x, ",", seed.y, ",",
               seed.z)};
}

const Registry<Command>::Add brainPhantomCommand({
    .name = "brain-phantom",
    .summary = "Generate a noisy, shaded volume with a folded object, for trying the level set",
    .flags = {{"output", "DIR", "The folder for image.nii and truth.nii.gz"},
              {"size", "N", "Voxels a side, from 32 to 512; 256 by default"}},
    .run = runBrainPhantom,
});

}  // namespace
}  // namespace myofield::cli
