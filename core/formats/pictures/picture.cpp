#include "core/formats/pictures/picture.hpp"

#include <filesystem>

#include "core/base/error.hpp"
#include "core/base/printable.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/mapped_file.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/pictures/picture_codecs.hpp"

namespace myofield::io {
namespace {

enum class Format { Other, Png, Tiff };

Format formatOfName(const std::string& path) {
    if (hasExtension(path, ".png")) return Format::Png;
    return hasExtension(path, ".tif") || hasExtension(path, ".tiff") ? Format::Tiff : Format::Other;
}

Format formatOfContents(std::string_view bytes) {
    using namespace std::string_view_literals;
    if (bytes.starts_with("\x89PNG")) return Format::Png;
    for (const auto magic : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
        if (bytes.starts_with(magic)) return Format::Tiff;
    }
    return Format::Other;
}

Format outputFormat(const std::string& path) {
    const Format format = formatOfName(path);
    if (format == Format::Other) {
        fail("cannot write ", path, ": the name of a picture must end in .png, .tif or .tiff");
    }
    return format;
}

/// Y = 0.299 R + 0.587 G + 0.114 B
Volume<float> luminance(const Raster& picture) {
    Volume<float> grey = picture.toVolume();
    if (picture.colours() == 1) return grey;
    const Volume<float> green = picture.toVolume(1);
    const Volume<float> blue = picture.toVolume(2);
    for (std::size_t i = 0; i < grey.size(); ++i) {
        grey[i] = static_cast<float>(0.299 * grey[i] + 0.587 * green[i] + 0.114 * blue[i]);
    }
    return grey;
}

}  // namespace

bool isPicture(const std::string& path) {
    if (formatOfName(path) != Format::Other) return true;
    try {
        // A DICOM file's preamble may hold a TIFF header.
        const std::string start = readFile(path, 132);
        return formatOfContents(start) != Format::Other && !start.ends_with("DICM");
    } catch (const Error&) {
        return false;
    }
}

Raster readPicture(const std::string& path) {
    const Format format = formatOfContents(readFile(path, 4));
    if (format == Format::Other) fail(path, ": not a PNG or TIFF picture");
    const MappedFile file(path);
    const std::string_view bytes = file.bytes();
    return withContext(path, [&] {
        Raster picture = format == Format::Png ? decodePng(bytes) : decodeTiff(bytes);
        if (picture.type() != SampleType::Float32) return picture;
        for (int channel = 0; channel < picture.channels(); ++channel) {
            requireFinite(picture.toVolume(channel));
        }
        return picture;
    });
}

Stack readPictureStack(const std::string& path) {
    Stack stack;
    stack.pixels = luminance(readPicture(path));
    stack.geometry = Geometry::regular({}, stack.pixels.slices());
    stack.description = printable(std::filesystem::path(path).filename().string());
    stack.warnings.emplace_back("a picture has no pixel size: 1 mm is assumed");
    return stack;
}

void checkPictureOutput(const std::string& path) {
    checkWritable(path);
    outputFormat(path);
}

std::string encodePicture(const std::string& path, const Raster& picture) {
    const Format format = outputFormat(path);
    return withContext("cannot write " + path, [&] {
        if (picture.extent().size() == 0) fail("the picture is empty");
        if (picture.channels() > 4) fail("a picture has at most four channels");
        return format == Format::Png ? encodePng(picture) : encodeTiff(picture);
    });
}

void writePicture(const std::string& path, const Raster& picture) {
    writeFile(path, encodePicture(path, picture));
}

}  // namespace myofield::io
