#include "core/formats/dicom/reader.hpp"

#include <dcmtk/dcmdata/dcdatset.h>
#include <dcmtk/dcmdata/dcfilefo.h>

#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "core/base/error.hpp"
#include "core/compute/parallel.hpp"
#include "core/formats/dicom/container.hpp"
#include "core/formats/dicom/exams.hpp"
#include "core/formats/dicom/grouping.hpp"
#include "core/formats/dicom/header.hpp"
#include "core/formats/dicom/limits.hpp"
#include "core/formats/dicom/scans.hpp"
#include "core/formats/dicom/tags.hpp"
#include "core/formats/dicom/takes.hpp"
#include "core/formats/dicom/toolkit.hpp"
#include "core/formats/dicom/views.hpp"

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

Outcome notDicom(const Container::Entry& entry, std::string_view start) {
    if (looksLikeZip(start)) return {.problem = "it is a zip, which has to be opened by itself"};
    // A file that is cut within its preamble has only its name to show what it was.
    const bool cut = start.size() < signatureBytes && lowerCase(entry.name).ends_with(".dcm");
    if (start.empty()) return {.problem = "it is empty", .damaged = cut};
    return {.problem = cut ? "it is truncated" : "it is not a DICOM file", .damaged = cut};
}

/// Decodes the file's images only if they fit the allowance.
Outcome readEntry(const Container& container, const Container::Entry& entry, Allowance& allowance) {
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
        if (!allowance.add(layout.extent)) return {};
        return {framesOf(dataset, container.root() + entry.name, decodePixels(dataset, layout))};
    } catch (const Error& error) {
        return {.problem = error.what(),
                .damaged = true,
                .seriesUid = textOf(*file.getDataset(), DCM_SeriesInstanceUID)};
    }
}

/// Adds the images that the file's opening claims, if the file could hold them.
void countEntry(const Container& container, const Container::Entry& entry, Allowance& allowance) {
    constexpr std::uint64_t openingBytes = 64 << 10;
    try {
        const std::string start = container.read(entry, std::min(entry.bytes, openingBytes));
        if (!looksLikeDicom(start)) return;
        DcmFileFormat file;
        parseOpening(start, file);
        if (otherContent(*file.getDataset())) return;
        const Extent claim = claimedExtent(*file.getDataset());
        if (claim.size() <= expansionLimit(entry.bytes)) allowance.add(claim);
    } catch (const Error&) {
        return;  // reading it will say why
    }
}

void report(const LoadProgress& progress, double share) {
    if (progress && !progress(share)) fail("loading was cancelled");
}

std::vector<Outcome> readEntries(const Container& container, const LoadProgress& progress,
                                 int threads) {
    const int count = static_cast<int>(container.entries().size());
    std::vector<Outcome> outcomes(count);
    Allowance decoded;
    std::atomic<bool> abandoned = false;
    std::mutex reporting;
    int done = 0;
    const auto advance = [&](int files) {
        const std::lock_guard lock(reporting);
        done += files;
        if (progress && !abandoned) abandoned = !progress(shareOfReading * done / count);
    };
    const auto read = [&](int i) {
        if (abandoned || decoded.beyond()) return;
        outcomes[i] = readEntry(container, container.entries()[i], decoded);
        advance(1);
    };
    // The rest of a very large input is counted first, so that a refusal is quick and small.
    std::vector<char> postponed(count);
    Allowance claimed;
    parallelFor(count, threads, [&](int i) {
        if (!decoded.beyond(8)) return read(i);
        postponed[i] = 1;
        if (abandoned || claimed.beyond()) return;
        countEntry(container, container.entries()[i], claimed);
        advance(0);
    });
    claimed.add(decoded);
    claimed.check();
    parallelFor(count, threads, [&](int i) {
        if (postponed[i] != 0) read(i);
    });
    decoded.check();
    if (abandoned) fail("loading was cancelled");
    return outcomes;
}

[[noreturn]] void failWithoutImages(const std::string& path, const Container& container,
                                    const std::vector<SkippedFile>& skipped) {
    if (skipped.empty()) fail("it is empty: there are no DICOM images to open");
    const SkippedFile& first = skipped.front();
    if (container.root() + first.file == path) fail(first.reason);
    fail("no DICOM image could be read (the first file: ", first.reason,
         skipped.size() > 1 ? concat("; ", skipped.size() - 1, " more skipped") : "", ")");
}

/// Warns the stacks of each damaged file's series; all of them if there is no telling which it was.
/// Files are often named after the patient, and warnings reach reports, so they are only counted.
void warnOfDamage(std::vector<Candidate>& stacks, const std::vector<Outcome>& outcomes) {
    std::map<std::string, int> damaged;
    int untraced = 0;
    for (const Outcome& outcome : outcomes) {
        if (!outcome.damaged) continue;
        ++damaged[outcome.seriesUid];
        ++untraced;
    }
    if (damaged.empty()) return;
    std::vector<int> counts(stacks.size());
    std::set<std::string> traced;
    for (std::size_t i = 0; i < stacks.size(); ++i) {
        std::set<std::string> series;
        for (const FrameSource& source : stacks[i].stack.sources) series.insert(source.seriesUid);
        for (const std::string& uid : series) {
            const auto found = damaged.find(uid);
            if (found == damaged.end()) continue;
            counts[i] += found->second;
            if (traced.insert(uid).second) untraced -= found->second;
        }
    }
    for (std::size_t i = 0; i < stacks.size(); ++i) {
        const int count = counts[i] + untraced;
        if (count == 0) continue;
        stacks[i].stack.warnings.push_back(concat("Skipped ", count,
                                                  count == 1 ? " damaged file" : " damaged files",
                                                  ", which the list of skipped files names."));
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

    repairPlacements(frames);
    const std::vector<Group> groups = groupFrames(frames);
    std::vector<Candidate> stacks;
    Allowance built;
    for (double done = 0; const Group& group : groups) {
        std::ranges::move(stacksOf(group, built, threads), std::back_inserter(stacks));
        checkStackCount(stacks.size());
        const double left = 1 - ++done / static_cast<double>(groups.size());
        report(progress, 1 - (1 - shareOfReading) * left);
    }
    warnOfDamage(stacks, outcomes);
    classifyAndOrder(stacks);
    numberExams(stacks);
    for (Candidate& found : stacks) {
        study.stacks.push_back(std::make_shared<Stack>(std::move(found.stack)));
    }
    return study;
}

}  // namespace myofield::dicom
