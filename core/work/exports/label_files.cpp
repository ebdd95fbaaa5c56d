#include <algorithm>
#include <cctype>

#include "core/base/error.hpp"
#include "core/formats/dicom/limits.hpp"
#include "core/formats/dicom/seg_reader.hpp"
#include "core/formats/dicom/toolkit.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/work/exports/label_import.hpp"

namespace myofield::exports {
namespace {

/// More than any atlas has, and fewer than the greys of an image.
constexpr std::size_t mostForeignLabels = 128;

std::uint16_t wholeLabel(float value) {
    // Writers that scale to fill an integer type leave labels slightly off.
    const float whole = std::nearbyint(value);
    if (whole < 0 || whole > UINT16_MAX || std::abs(value - whole) > 0.02F) {
        fail("labels must be whole numbers from 0 to 65535, but one is ", value);
    }
    return static_cast<std::uint16_t>(whole);
}

ForeignLabels labelsOfArray(const Stack& array) {
    const Geometry& geometry = array.geometry;
    ForeignLabels file{array.pixels.extent(), geometry};
    Image<std::uint16_t> frame(file.extent.columns, file.extent.rows);
    for (int phase = 0; phase < file.extent.phases; ++phase) {
        for (int slice = 0; slice < file.extent.slices; ++slice) {
            std::ranges::transform(array.pixels.frame(slice, phase), frame.begin(), wholeLabel);
            file.add({.located = geometry.oriented,
                      .origin = geometry.origins[slice],
                      .xStep = geometry.spacing.x * geometry.xDirection,
                      .yStep = geometry.spacing.y * geometry.yDirection,
                      .slice = slice,
                      .phase = phase},
                     frame);
        }
    }
    return file;
}

ForeignLabels labelsOfSeg([[maybe_unused]] const std::string& path) {
    if (!dicom::looksLikeDicom(io::readFile(path, dicom::signatureBytes))) {
        fail("it is neither NIfTI nor a DICOM SEG");
    }
    if (io::readableSize(path) > dicom::maxFileBytes) {
        fail("it is larger than ", dicom::maxFileBytes >> 30, " GiB");
    }
    return dicom::readSegmentation(io::readFile(path));
}

std::optional<Label> labelCalled(const std::string& name) {
    std::string words = ' ' + lowerCase(name) + ' ';
    for (char& letter : words) {
        if (std::isalpha(static_cast<unsigned char>(letter)) == 0) letter = ' ';
    }
    const auto says = [&](std::string_view text) { return words.find(text) != std::string::npos; };
    const bool right = says(" rv") || says("right ventric");
    // An epicardial segment holds the cavity too, which lies over it.
    if (says("myo") || says("epi ") || says("epicard") || says("wall")) {
        return right ? std::nullopt : std::optional(LvMyocardium);
    }
    if (right) return RvCavity;
    if (says(" lv") || says("left ventric")) return LvCavity;
    return std::nullopt;
}

}  // namespace

ForeignLabels readForeignLabels(const std::string& path) {
    io::readableSize(path);
    const std::optional<Stack> array =
        io::isNifti(path) ? std::optional(io::readNifti(path)) : std::nullopt;
    return withContext(path, [&] {
        ForeignLabels file = array ? labelsOfArray(*array) : labelsOfSeg(path);
        if (file.names.empty()) fail("nothing is labelled in it");
        if (file.names.size() > mostForeignLabels) {
            fail("it holds ", file.names.size(), " values, so it is an image rather than labels");
        }
        return file;
    });
}

LabelMapping guessMapping(const ForeignLabels& file) {
    LabelMapping mapping;
    for (const auto& [value, name] : file.names) {
        // Some programs give every segment the same code, which follows its name in brackets.
        std::optional<Label> label = labelCalled(name.substr(0, name.find('(')));
        if (!label) label = labelCalled(name);
        if (label) mapping[value] = *label;
    }
    if (!mapping.empty()) return mapping;
    for (const Label label : {RvCavity, LvMyocardium, LvCavity}) {
        if (file.names.contains(label)) mapping[label] = label;
    }
    return mapping;
}

}  // namespace myofield::exports
