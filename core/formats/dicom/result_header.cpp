#include "core/formats/dicom/result_header.hpp"

#include <dcmtk/dcmdata/dcvrda.h>
#include <dcmtk/dcmdata/dcvrtm.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <set>

#include "core/base/error.hpp"
#include "core/formats/dicom/container.hpp"
#include "core/formats/dicom/results.hpp"
#include "core/formats/dicom/tags.hpp"
#include "core/formats/dicom/toolkit.hpp"
#include "core/formats/dicom/writing.hpp"

namespace myofield::dicom {
namespace {

/// A part of `path` may be a zip.
std::string readAgain(const std::string& path) {
    std::string place = path;
    struct stat status = {};
    while (stat(place.c_str(), &status) != 0 && place.find('/') != std::string::npos) {
        place.resize(place.rfind('/'));
    }
    if (S_ISREG(status.st_mode)) {
        const auto container = place == path ? openSingleFile(path) : openZip(place);
        for (const Container::Entry& entry : container->entries()) {
            if (container->root() + entry.name == path) return container->read(entry, entry.bytes);
        }
    }
    fail("it has moved, and a DICOM export needs its header: open the images again");
}

std::string validDate(const std::string& text) {
    OFDate date;
    if (DcmDate::getOFDateFromString(text.c_str(), date).bad()) return {};
    const auto day = std::chrono::year(static_cast<int>(date.getYear())) /
                     std::chrono::month(date.getMonth()) / std::chrono::day(date.getDay());
    OFString written;
    if (day.ok() && date.getYear() >= 1000) DcmDate::getDicomDateFromOFDate(date, written);
    return written.c_str();
}

std::string validTime(std::string text) {
    std::erase(text, ':');
    return DcmTime::checkStringValue(text.c_str(), "1").good() ? text : "";
}

/// Text keeps its bytes and its character set: a PACS that finds a name changed may file the result
/// under another patient. Our own text is ASCII, which every set includes.
void copyPatientAndStudy(DcmItem& source, DcmItem& result) {
    const auto copy = [&](const DcmTagKey& tag) {
        return source.tagExistsWithValue(tag) &&
               source.findAndInsertCopyOfElement(tag, &result).good();
    };
    for (const DcmTagKey& tag : {DCM_PatientName, DCM_PatientID, DCM_StudyID, DCM_AccessionNumber,
                                 DCM_ReferringPhysicianName, DCM_PositionReferenceIndicator}) {
        if (!copy(tag)) put(result, tag, "");
    }
    for (const DcmTagKey& tag :
         {DCM_SpecificCharacterSet, DCM_IssuerOfPatientID, DCM_StudyDescription}) {
        copy(tag);
    }
    const std::string sex = textOf(source, DCM_PatientSex);
    putAll(result, {{DCM_PatientSex, sex == "F" || sex == "M" || sex == "O" ? sex : ""},
                    {DCM_PatientBirthDate, validDate(textOf(source, DCM_PatientBirthDate))},
                    {DCM_StudyDate, validDate(textOf(source, DCM_StudyDate))},
                    {DCM_StudyTime, validTime(textOf(source, DCM_StudyTime))}});
}

}  // namespace

std::string phaseTitle(int phase, int phases) {
    return concat("phase ", phase + 1, " of ", phases);
}

SourceImages::SourceImages(const Stack& stack) : stack_(stack) {
    prepareToolkit();
    requireDictionary();
    if (stack.sources.empty()) return;
    const auto own =
        std::ranges::find(stack.sources, stack.subject.studyUid, &FrameSource::studyUid);
    const FrameSource& source = own != stack.sources.end() ? *own : stack.sources.front();
    withContext(source.file, [&] {
        parseFile(readAgain(source.file), first_);
        if (textOf(header(), DCM_SOPInstanceUID) != source.sopInstanceUid) {
            fail("it is no longer the image that was opened: open the images again");
        }
    });
    multiFrame_ = numberOf(header(), DCM_NumberOfFrames).value_or(1) > 1;
}

void SourceImages::describeResult(DcmItem& result) {
    copyPatientAndStudy(header(), result);
    // The last digits are those that writeCine() would give the same stack.
    const auto inherit = [&](const DcmTagKey& tag, char digit) {
        const std::string uid = textOf(header(), tag);
        put(result, tag, uid.empty() ? uidRootOf(stack_) + digit : uid);
    };
    inherit(DCM_StudyInstanceUID, '1');
    inherit(DCM_FrameOfReferenceUID, '3');
    OFString date;
    OFString time;
    DcmDate::getCurrentDate(date);
    DcmTime::getCurrentTime(time);
    putAll(result, {{DCM_SeriesInstanceUID, newUid()},
                    {DCM_SOPInstanceUID, newUid()},
                    {DCM_InstanceNumber, "1"},
                    {DCM_SeriesDate, date.c_str()},
                    {DCM_SeriesTime, time.c_str()},
                    {DCM_Manufacturer, "Myofield"},
                    {DCM_ManufacturerModelName, "Myofield"},
                    {DCM_DeviceSerialNumber, "0"},
                    {DCM_SoftwareVersions, MYOFIELD_VERSION}});
}

void SourceImages::describeDocument(DcmItem& document) {
    describeResult(document);
    document.findAndDeleteElement(DCM_FrameOfReferenceUID);
    document.findAndDeleteElement(DCM_PositionReferenceIndicator);
    putAll(document, {{DCM_ContentDate, textOf(document, DCM_SeriesDate)},
                      {DCM_ContentTime, textOf(document, DCM_SeriesTime)}});
}

const FrameSource* SourceImages::at(int slice, int phase) const {
    if (stack_.sources.empty()) return nullptr;
    const FrameSource& source = stack_.sources.at(phase * stack_.pixels.slices() + slice);
    const bool named =
        !source.sopInstanceUid.empty() && !source.sopClassUid.empty() && !source.seriesUid.empty();
    return named ? &source : nullptr;
}

std::vector<std::vector<const FrameSource*>> SourceImages::bySeries(int first, int last) const {
    std::vector<std::vector<const FrameSource*>> series;
    std::map<std::string_view, std::size_t> places;
    std::set<std::pair<std::string_view, int>> seen;
    for (int phase = first; phase <= last; ++phase) {
        for (int slice = 0; slice < stack_.pixels.slices(); ++slice) {
            const FrameSource* source = at(slice, phase);
            if (source == nullptr || !seen.emplace(source->sopInstanceUid, source->frame).second) {
                continue;
            }
            const auto [place, isNew] = places.emplace(source->seriesUid, series.size());
            if (isNew) series.emplace_back();
            series[place->second].push_back(source);
        }
    }
    // OHIF shows a result on the first series alone.
    std::ranges::stable_sort(series, std::greater(), [](const auto& one) { return one.size(); });
    return series;
}

bool SourceImages::inOtherStudy(const FrameSource& source) {
    return !source.studyUid.empty() && source.studyUid != textOf(header(), DCM_StudyInstanceUID);
}

DcmItem& SourceImages::refer(DcmItem& parent, const DcmTagKey& sequence,
                             const FrameSource& source) const {
    DcmItem& item = addItem(parent, sequence,
                            {{DCM_ReferencedSOPClassUID, source.sopClassUid},
                             {DCM_ReferencedSOPInstanceUID, source.sopInstanceUid}});
    if (multiFrame_ || source.frame > 0) {
        put(item, DCM_ReferencedFrameNumber, concat(source.frame + 1));
    }
    return item;
}

void addInstances(DcmItem& parent, const DcmTagKey& sequence,
                  const std::vector<const FrameSource*>& frames) {
    std::set<std::string_view> listed;
    for (const FrameSource* frame : frames) {
        if (!listed.insert(frame->sopInstanceUid).second) continue;
        addItem(parent, sequence,
                {{DCM_ReferencedSOPClassUID, frame->sopClassUid},
                 {DCM_ReferencedSOPInstanceUID, frame->sopInstanceUid}});
    }
}

void convertHeaderToUtf8(DcmItem& result) {
    for (DcmObject* element = nullptr; (element = result.nextInContainer(element)) != nullptr;) {
        if (!element->isLeaf() || !element->isAffectedBySpecificCharacterSet()) continue;
        const DcmTagKey tag = element->getTag();
        static_cast<DcmElement*>(element)->putString(unicodeOf(result, tag).c_str());
    }
    put(result, DCM_SpecificCharacterSet, "ISO_IR 192");
}

}  // namespace myofield::dicom
