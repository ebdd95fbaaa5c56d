#include "core/work/exports/sending.hpp"

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/formats/dicom/source_volumes.hpp"
#include "core/work/exports/encoders.hpp"

namespace myofield::exports {
namespace {

std::set<int> phasesToSend(const std::vector<std::string>& names, const study::Measures& measures,
                           int count) {
    std::set<int> phases;
    for (const std::string& name : names) {
        const double number = parseNumber(name).value_or(-1);
        if (name == "all") {
            for (int phase = 0; phase < count; ++phase) phases.insert(phase);
        } else if (name == "ed") {
            phases.insert(measures.edPhase);
        } else if (name == "es") {
            if (measures.esPhase != measures.edPhase) phases.insert(measures.esPhase);
        } else if (number >= 0 && number < count && number == std::floor(number)) {
            phases.insert(static_cast<int>(number));
        } else {
            throw UsageError(concat("a phase is ed, es, all or a number from 0 to ", count - 1,
                                    ", not '", name, "'"));
        }
    }
    if (phases.empty()) fail("there is no ES: only one phase is labelled");
    return phases;
}

/// "ES, phase 9 of 25, slices 1-3", as a viewer lists it.
std::string titleOfVolume(const dicom::SourceVolume& volume, int phase,
                          const study::Measures& measures, const Extent& extent) {
    std::string title = phase == measures.edPhase   ? "ED, "
                        : phase == measures.esPhase ? "ES, "
                                                    : "";
    title += dicom::phaseTitle(phase, extent.phases);
    if (volume.labels.slices() == extent.slices) return title;
    if (volume.firstSlice == volume.lastSlice)
        return concat(title, ", slice ", volume.firstSlice + 1);
    return concat(title, ", slices ", volume.firstSlice + 1, '-', volume.lastSlice + 1);
}

std::vector<std::string> labelObjects(const work::Work& work, bool asContours,
                                      const std::vector<std::string>& phases,
                                      const dicom::net::Observer& observer) {
    const study::Measures measures = measure(work).measures;
    const LabelVolume labels = measuredLabels(work, measures);
    const std::vector<dicom::Structure> structures = structuresOf(Content::Heart);
    std::vector<std::string> objects;
    for (const int phase : phasesToSend(phases, measures, labels.phases())) {
        if (observer.cancelled && observer.cancelled()) fail("cancelled");
        for (const dicom::SourceVolume& volume : dicom::sourceVolumes(*work.stack, labels, phase)) {
            const std::string title = titleOfVolume(volume, phase, measures, labels.extent());
            objects.push_back(
                asContours
                    ? dicom::encodeStructureSet(volume.stack, volume.labels, structures, 0, title)
                    : dicom::encodeSegmentation(volume.stack, volume.labels, structures, 0, title));
        }
    }
    if (objects.empty()) fail("there is nothing to send: nothing is labelled in those phases");
    return objects;
}

}  // namespace

dicom::net::Transfer sendResults(const Request& request, const std::string& format,
                                 const std::vector<std::string>& phases,
                                 const dicom::net::Server& server,
                                 const dicom::net::Observer& observer) {
    server.check();
    const work::Work& work = request.work;
    if (work.stack->sources.empty()) {
        fail("the images are not DICOM, so there is no study to send the result to");
    }
    if (countInside(work.labels) == 0) fail("there is nothing to send: nothing is labelled");
    if (format == "seg" || format == "rtstruct") {
        return dicom::net::storeObjects(
            server, labelObjects(work, format == "rtstruct", phases, observer), observer);
    }
    const File file = encode(formatNamed(format), request);
    dicom::net::Transfer sent = dicom::net::storeObjects(server, {file.bytes}, observer);
    sent.warnings.insert(sent.warnings.end(), file.warnings.begin(), file.warnings.end());
    return sent;
}

}  // namespace myofield::exports
