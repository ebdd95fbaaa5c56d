#include "core/dicom/reader.hpp"

#include <dcmtk/dcmdata/dcdatset.h>
#include <dcmtk/dcmdata/dcfilefo.h>

#include <atomic>
#include <mutex>
#include <set>

#include "core/base/error.hpp"
#include "core/compute/parallel.hpp"
#include "core/dicom/container.hpp"
#include "core/dicom/grouping.hpp"
#include "core/dicom/header.hpp"
#include "core/dicom/limits.hpp"
#include "core/dicom/stack_builder.hpp"
#include "core/dicom/tags.hpp"
#include "core/dicom/toolkit.hpp"
#include "core/dicom/views.hpp"

namespace myofield::dicom {
namespace {

constexpr double shareOfReading = 0.85;  // of a load; the rest builds the stacks

/// What became of one file.
struct Outcome {
    std::vector<Frame> frames;
    std::string problem;   ///< why it has none
    bool damaged = false;  ///< it may have been an image
    std::string seriesUid;
};

std::string baseName(const std::string& path) {
    return path.substr(path.rfind('/') + 1);
}

Outcome notDicom(const Container::Entry& entry, std::string_view start) {
    if (looksLikeZip(start)) return {.problem = "it is a zip, which has to be opened by itself"};
    // A file that is cut within its preamble has only its name to show what it was.
    const bool cut = start.size() < signatureBytes && lowerCase(entry.name).ends_with(".dcm");
    if (start.empty()) return {.problem = "it is empty", .damaged = cut};
    return {.problem = cut ? "it is truncated" : "it is not a DICOM file", .damaged = cut};
}

/// Adds the file's pixels to `pixelCount`, and decodes them only if that stays within the limit.
Outcome readEntry(const Container& container, const Container::Entry& entry,
                  std::atomic<std::int64_t>& pixelCount) {
    DcmFileFormat file;
    try {
        const std::string start = container.read(entry, signatureBytes);
        if (!looksLikeDicom(start)) return notDicom(entry, start);
        if (entry.bytes > maxFileBytes) fail("it is larger than ", maxFileBytes >> 30, " GiB");
        parseFile(container.read(entry, entry.bytes), file);
        DcmDataset& dataset = *file.getDataset();
        if (const std::optional<std::string> content = otherContent(dataset)) {
            return {.problem = concat("it is ", *content, ", not an image")};
        }
        const PixelLayout layout = checkedLayout(dataset);
        if ((pixelCount += static_cast<std::int64_t>(layout.extent.size())) > maxVoxels) return {};
        return {framesOf(dataset, container.root() + entry.name, decodePixels(dataset, layout))};
    } catch (const Error& error) {
        return {.problem = error.what(),
                .damaged = true,
                .seriesUid = textOf(*file.getDataset(), DCM_SeriesInstanceUID)};
    }
}

void report(const LoadProgress& progress, double share) {
    if (progress && !progress(share)) fail("loading was cancelled");
}

std::vector<Outcome> readEntries(const Container& container, const LoadProgress& progress,
                                 int threads) {
    const int count = static_cast<int>(container.entries().size());
    std::vector<Outcome> outcomes(count);
    std::atomic<std::int64_t> pixelCount = 0;
    std::atomic<bool> abandoned = false;
    std::mutex reporting;
    int done = 0;
    parallelFor(count, threads, [&](int i) {
        if (abandoned || pixelCount > maxVoxels) return;
        outcomes[i] = readEntry(container, container.entries()[i], pixelCount);
        const std::lock_guard lock(reporting);
        if (progress && !abandoned) abandoned = !progress(shareOfReading * ++done / count);
    });
    if (abandoned) fail("loading was cancelled");
    if (pixelCount > maxVoxels) {
        fail("it holds more than ", maxVoxels, " pixels: open a part of it");
    }
    return outcomes;
}

[[noreturn]] void failWithoutImages(const std::string& path, const Container& container,
                                    const std::vector<SkippedFile>& skipped) {
    if (skipped.empty()) fail("it is empty: there are no DICOM images to open");
    const SkippedFile& first = skipped.front();
    if (container.root() + first.file == path) fail(first.reason);
    fail("no DICOM image could be read (", first.file, ": ", first.reason,
         skipped.size() > 1 ? concat("; ", skipped.size() - 1, " more skipped") : "", ")");
}

/// Warns the stacks of the file's series; all of them if there is no telling which it was.
void warnOfDamage(std::vector<Stack>& stacks, const std::string& name, const Outcome& outcome) {
    const auto sameSeries = [&](const Stack& stack) {
        return std::any_of(
            stack.sources.begin(), stack.sources.end(),
            [&](const FrameSource& source) { return source.seriesUid == outcome.seriesUid; });
    };
    const bool traced = std::any_of(stacks.begin(), stacks.end(), sameSeries);
    for (Stack& stack : stacks) {
        // Folders are often named after the patient, and warnings reach reports.
        if (!traced || sameSeries(stack)) {
            stack.warnings.push_back(
                concat("Skipped ", baseName(name), ": ", outcome.problem, "."));
        }
    }
}

void warnOfOtherPatients(std::vector<Stack>& stacks) {
    std::set<std::pair<std::string, std::string>> patients;
    for (const Stack& stack : stacks) {
        patients.emplace(stack.subject.patientId, stack.subject.patientName);
    }
    if (patients.size() == 1) return;
    for (Stack& stack : stacks) {
        stack.warnings.push_back(concat("The input holds ", patients.size(),
                                        " patients: check that this stack is the right one's."));
    }
}

}  // namespace

Study readStudy(const std::string& path, const LoadProgress& progress, int threads) {
    prepareToolkit();
    const std::unique_ptr<Container> container = openContainer(path);
    std::vector<Outcome> outcomes = readEntries(*container, progress, threads);

    Study study{.skipped = container->skipped()};
    std::vector<Frame> frames;
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
        Outcome& outcome = outcomes[i];
        std::move(outcome.frames.begin(), outcome.frames.end(), std::back_inserter(frames));
        if (!outcome.problem.empty()) {
            study.skipped.push_back({container->entries()[i].name, outcome.problem});
        }
    }
    if (frames.empty()) failWithoutImages(path, *container, study.skipped);

    const std::vector<FrameList> groups = groupFrames(frames);
    std::vector<Stack> stacks;
    stacks.reserve(groups.size());
    for (const FrameList& group : groups) {
        stacks.push_back(buildStack(group, threads));
        const double left = 1 - static_cast<double>(stacks.size()) / std::ssize(groups);
        report(progress, 1 - (1 - shareOfReading) * left);
    }
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
        if (outcomes[i].damaged) warnOfDamage(stacks, container->entries()[i].name, outcomes[i]);
    }
    warnOfOtherPatients(stacks);
    classifyAndOrder(stacks);
    for (Stack& stack : stacks) study.stacks.push_back(std::make_shared<Stack>(std::move(stack)));
    return study;
}

}  // namespace myofield::dicom
