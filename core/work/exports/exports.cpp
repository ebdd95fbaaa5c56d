#include "core/work/exports/exports.hpp"

#include <filesystem>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/formats/csv/csv.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/formats/nifti/nifti_geometry.hpp"
#include "core/work/exports/encoders.hpp"

namespace myofield::exports {
namespace {

const LabelVolume& layerOf(const Request& request) {
    return request.content == Content::Mask ? request.work.mask : request.work.labels;
}

std::size_t labelledInPhase(const LabelVolume& labels, int phase) {
    return countInside({labels.frame(0, phase).data, labels.extent().onePhase().size()});
}

File makeNifti(const Request& request, const std::string& path) {
    if (!io::hasExtension(path, ".nii") && !io::hasExtension(path, ".nii.gz")) {
        fail("cannot write ", path, ": a NIfTI file's name must end in .nii or .nii.gz");
    }
    LabelVolume labels = finalLabels(request);
    if (request.phase) labels = labels.copyOfPhase(chosenPhase(request));
    const Stack& stack = *request.work.stack;
    File file{io::encodeNifti(path, labels, stack.geometry, io::phaseStepMs(stack))};
    if (!stack.geometry.nifti && !io::slicePositionsComment(stack.geometry).empty()) {
        file.warnings.emplace_back(
            "the slices are uneven, and other programs will space them evenly: a SEG is exact");
    }
    return file;
}

/// The borders as they were drawn, so without the papillary muscles.
File makeContours(const Request& request, const std::string&) {
    const work::Work& work = request.work;
    std::vector<io::FrameContours> frames =
        request.content == Content::Mask
            ? io::maskContours(work.mask)
            : io::heartContours(countedLabels(work, measure(work).measures));
    if (request.phase) {
        std::erase_if(frames, [phase = chosenPhase(request)](const io::FrameContours& frame) {
            return frame.phase != phase;
        });
    }
    return {io::contoursCsv(frames, request.work.stack->geometry)};
}

constexpr int onePhase = Format::Phase | Format::OnePhase;
constexpr int wholeReport = Format::Strain | Format::HeartOnly;
constexpr Format allFormats[] = {
    {"pdf", "Report", "PDF", ".pdf", wholeReport | Format::Signed, makePdf},
    {"json", "Report", "JSON", ".json", wholeReport, makeJson},
    {"dicom-pdf", "Report", "DICOM PDF", ".dcm", wholeReport | Format::Signed, makeDicomPdf},
    {"sr", "Report", "DICOM SR", ".dcm", wholeReport | Format::Signed, makeStructuredReport},
    {"nifti", "Labels", "NIfTI", ".nii.gz", Format::Phase, makeNifti},
    {"seg", "Labels", "DICOM SEG", ".dcm", Format::Phase, makeSeg},
    {"rtstruct", "Contours", "DICOM RTSTRUCT", ".dcm", onePhase, makeRtstruct},
    {"contours", "Contours", "CSV", ".csv", Format::Phase, makeContours},
    {"stl", "Surfaces", "STL", ".stl", onePhase | Format::OneLabel, makeStl},
    {"csv", "Measures", "CSV", ".csv", Format::Strain, makeMeasures},
    {"png", "Overlay", "PNG", ".png", onePhase | Format::Slice, makeOverlay},
    {"gif", "Movie", "GIF", ".gif", Format::Slice | Format::Rate, makeGif},
    {"mp4", "Movie", "MP4", ".mp4", Format::Slice | Format::Rate, makeMp4}};

void checkRequest(const Format& format, const Request& request) {
    const Extent& extent = request.work.stack->pixels.extent();
    const bool mask = request.content == Content::Mask;
    if (mask && (format.choices & Format::HeartOnly) != 0) fail("a mask has no report");
    if (countInside(layerOf(request)) == 0) {
        fail("there is nothing to export: the project holds no ", mask ? "mask" : "labels");
    }
    const auto check = [](const char* name, std::optional<int> index, int count) {
        if (!index || (*index >= 0 && *index < count)) return;
        fail("there is no ", name, " ", *index, "; they run from 0 to ", count - 1);
    };
    check("phase", request.phase, extent.phases);
    check("slice", request.slice, extent.slices);
}

void refuseOverwritingImages(const Stack& stack, const std::string& path) {
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored)) return;
    for (const FrameSource& source : stack.sources) {
        if (!std::filesystem::equivalent(source.file, path, ignored)) continue;
        fail("cannot write ", path, ": it is one of the images, which are never changed");
    }
}

}  // namespace

LabelVolume finalLabels(const Request& request) {
    const work::Work& work = request.work;
    if (request.content == Content::Heart) return measuredLabels(work, measure(work).measures);
    LabelVolume mask = work.mask;
    for (std::uint8_t& value : mask) value = value != 0;
    return mask;
}

int chosenPhase(const Request& request) {
    const LabelVolume& labels = layerOf(request);
    std::optional<int> phase = request.phase;
    if (!phase && request.content == Content::Heart) {
        const study::Measures measures = measure(request.work).measures;
        if (measures.lv.edvMl > 0) phase = measures.edPhase;
    }
    if (phase) {
        if (labelledInPhase(labels, *phase) == 0) fail("nothing is labelled in phase ", *phase);
        return *phase;
    }
    std::vector<std::size_t> sizes(labels.phases());
    for (int i = 0; i < labels.phases(); ++i) sizes[i] = labelledInPhase(labels, i);
    return static_cast<int>(std::ranges::max_element(sizes) - sizes.begin());
}

std::span<const Format> formats() {
    return allFormats;
}

const Format& formatNamed(std::string_view name) {
    std::vector<std::string> names;
    names.reserve(formats().size());
    for (const Format& format : formats()) {
        if (format.name == name) return format;
        names.emplace_back(format.name);
    }
    throw UsageError(concat("there is no format '", name, "': choose from ", join(names, ", ")));
}

File encode(const Format& format, const Request& request, const std::string& path) {
    checkRequest(format, request);
    return format.make(request, path.empty() ? concat("export", format.suffix) : path);
}

std::vector<std::string> write(const Format& format, const Request& request,
                               const std::string& path) {
    io::checkWritable(path);
    refuseOverwritingImages(*request.work.stack, path);
    File file = encode(format, request, path);
    io::writeFile(path, file.bytes);
    return std::move(file.warnings);
}

}  // namespace myofield::exports
