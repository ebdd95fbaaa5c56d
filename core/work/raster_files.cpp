#include "core/work/raster_files.hpp"

#include <cstring>

#include "core/base/error.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/formats/pictures/picture.hpp"
#include "core/methods/filters/planes.hpp"

namespace myofield::rasterio {
namespace {

void writeAsNifti(const std::string& path, const filters::Source& source) {
    const Raster& image = source.image;
    if (image.channels() > 1) {
        fail("cannot write ", path, ": NIfTI takes grey images, so name a .png or .tif file");
    }
    const auto [geometry, phaseStepMs] =
        source.placement.value_or(filters::Placement{Geometry::regular({}, image.extent().slices)});
    if (image.type() == SampleType::UInt8) {
        Volume<std::uint8_t> bytes(image.extent());
        std::memcpy(bytes.data(), image.planes().data, bytes.size());
        io::writeNifti(path, bytes, geometry, phaseStepMs);
    } else {
        io::writeNifti(path, image.toVolume(), geometry, phaseStepMs);
    }
}

Raster stretchedTo16Bits(const Raster& image, std::vector<std::string>& warnings) {
    const float* samples = image.planes().samples<float>();
    const auto [low, high] = std::minmax_element(samples, samples + image.planes().size());
    const filters::Levels levels{std::min(*low, 0.0F), *high};
    warnings.push_back(concat("PNG holds no floats: values from ", levels.low, " to ", levels.high,
                              " were scaled to 16 bits"));
    return image.converted(SampleType::UInt16, levels.low, 65535 / levels.span());
}

}  // namespace

filters::Source sourceOf(const Stack& stack, SampleType type) {
    return {Raster(stack.pixels, type), filters::Placement{stack.geometry, io::phaseStepMs(stack)}};
}

Format checkOutput(const std::string& path) {
    io::checkWritable(path);
    const auto ends = [&](std::string_view extension) { return io::hasExtension(path, extension); };
    if (ends(".nii") || ends(".nii.gz")) return Format::Nifti;
    if (ends(".tif") || ends(".tiff")) return Format::Tiff;
    if (ends(".png")) return Format::Png;
    fail("cannot write ", path, ": the name must end in .png, .tif, .tiff, .nii or .nii.gz");
}

std::vector<std::string> writeRaster(const std::string& path, const filters::Source& source) {
    std::vector<std::string> warnings;
    const Format format = checkOutput(path);
    if (format == Format::Nifti) {
        writeAsNifti(path, source);
        return warnings;
    }
    Raster image = source.image;
    if (format == Format::Png && image.frames() > 1) {
        fail("cannot write ", path, ": a PNG holds one image, and there are ", image.frames(),
             "; name a .nii.gz or .tif file");
    }
    if (format == Format::Png && image.type() == SampleType::Float32) {
        image = stretchedTo16Bits(image, warnings);
    }
    io::writePicture(path, image);
    return warnings;
}

}  // namespace myofield::rasterio
