#include <dcmtk/dcmdata/dcuid.h>

#include <algorithm>
#include <map>

#include "core/base/text.hpp"
#include "core/formats/dicom/character_sets.hpp"
#include "core/formats/dicom/reports.hpp"
#include "core/formats/dicom/result_header.hpp"
#include "core/formats/dicom/tags.hpp"
#include "core/formats/dicom/writing.hpp"

// The templates are those of PS3.16: TID 1500 for the report, and TID 1501 for each group. DCMTK's
// dcmsr is not used, since it refuses a source's invalid values and cannot keep its names' bytes.
namespace myofield::dicom {
namespace {

constexpr const char* containsRelation = "CONTAINS";
constexpr const char* modifierRelation = "HAS CONCEPT MOD";
constexpr const char* contextRelation = "HAS OBS CONTEXT";

/// Names this program as an observer. It is a random UID, drawn once.
constexpr const char* observerUid = "2.25.246309569991166879383978901716940636996";

void putCode(DcmItem& item, const DcmTagKey& sequence, const Code& code) {
    addCode(item, sequence, code.scheme, code.value, code.meaning);
}

DcmItem& addContent(DcmItem& parent, const char* relation, const char* type, const Code& name,
                    Attributes attributes = {}) {
    DcmItem& item = addItem(parent, DCM_ContentSequence, attributes);
    putAll(item, {{DCM_RelationshipType, relation}, {DCM_ValueType, type}});
    putCode(item, DCM_ConceptNameCodeSequence, name);
    return item;
}

DcmItem& addContainer(DcmItem& parent, const Code& name) {
    return addContent(parent, containsRelation, "CONTAINER", name,
                      {{DCM_ContinuityOfContent, "SEPARATE"}});
}

void addCodedContent(DcmItem& parent, const char* relation, const Code& name, const Code& value) {
    putCode(addContent(parent, relation, "CODE", name), DCM_ConceptCodeSequence, value);
}

void nameTemplate(DcmItem& container, const char* number) {
    addItem(container, DCM_ContentTemplateSequence,
            {{DCM_MappingResource, "DCMR"}, {DCM_TemplateIdentifier, number}});
}

/// What a person typed, without what a DICOM name cannot hold.
std::string asPersonName(std::string typed) {
    constexpr std::size_t mostBytes = 64;
    std::ranges::replace_if(
        typed, [](char letter) { return letter == '\\' || letter == '='; }, ' ');
    std::size_t end = std::min(typed.size(), mostBytes - 1);
    while (end < typed.size() && (typed[end] & 0xC0) == 0x80) --end;  // within a letter
    typed.resize(end);
    return typed.empty() || typed.find('^') != std::string::npos ? typed : typed + '^';
}

/// Brings the reader's words into the character set of the patient's name, so that this keeps its
/// bytes. Only where that set lacks some of their letters does the whole object become UTF-8.
void agreeOnCharacterSet(DcmItem& document, std::vector<std::string>& texts) {
    const std::string declared = textOf(document, DCM_SpecificCharacterSet);
    std::vector<std::string> converted;
    for (const std::string& text : texts) {
        const std::optional<std::string> own = fromUtf8(text, declared);
        if (!own) return convertHeaderToUtf8(document);
        converted.push_back(*own);
    }
    texts = std::move(converted);
}

void addObservers(DcmItem& document, const std::string& reader) {
    const Code type{"DCM", "121005", "Observer Type"};
    if (!reader.empty()) {
        addCodedContent(document, contextRelation, type, {"DCM", "121006", "Person"});
        addContent(document, contextRelation, "PNAME", {"DCM", "121008", "Person Observer Name"},
                   {{DCM_PersonName, reader}});
    }
    addCodedContent(document, contextRelation, type, {"DCM", "121007", "Device"});
    addContent(document, contextRelation, "UIDREF", {"DCM", "121012", "Device Observer UID"},
               {{DCM_UID, observerUid}});
    addContent(document, contextRelation, "TEXT", {"DCM", "121013", "Device Observer Name"},
               {{DCM_TextValue, "Myofield"}});
}

/// The standard wants the images named twice: in the content, and by study and series.
void addImageLibrary(DcmItem& document, const SourceImages& images,
                     const std::vector<int>& phases) {
    DcmItem& library = addContainer(document, {"DCM", "111028", "Image Library"});
    std::map<std::string, std::map<std::string, std::vector<const FrameSource*>>> studies;
    for (const int phase : phases) {
        DcmItem* group = nullptr;
        for (const auto& series : images.bySeries(phase, phase)) {
            if (group == nullptr) {
                group = &addContainer(library, {"DCM", "126200", "Image Library Group"});
            }
            for (const FrameSource* frame : series) {
                DcmItem& entry =
                    addItem(*group, DCM_ContentSequence,
                            {{DCM_RelationshipType, containsRelation}, {DCM_ValueType, "IMAGE"}});
                images.refer(entry, DCM_ReferencedSOPSequence, *frame);
                const std::string study = frame->studyUid.empty()
                                              ? textOf(document, DCM_StudyInstanceUID)
                                              : frame->studyUid;
                studies[study][frame->seriesUid].push_back(frame);
            }
        }
    }
    for (const auto& [studyUid, allSeries] : studies) {
        DcmItem& study = addItem(document, DCM_CurrentRequestedProcedureEvidenceSequence,
                                 {{DCM_StudyInstanceUID, studyUid}});
        for (const auto& [seriesUid, frames] : allSeries) {
            addInstances(
                addItem(study, DCM_ReferencedSeriesSequence, {{DCM_SeriesInstanceUID, seriesUid}}),
                DCM_ReferencedSOPSequence, frames);
        }
    }
}

void addMeasurementGroup(DcmItem& parent, const MeasurementGroup& group) {
    DcmItem& container = addContainer(parent, {"DCM", "125007", "Measurement Group"});
    nameTemplate(container, "1501");
    addContent(container, contextRelation, "TEXT", {"DCM", "112039", "Tracking Identifier"},
               {{DCM_TextValue, group.title}});
    addContent(container, contextRelation, "UIDREF",
               {"DCM", "112040", "Tracking Unique Identifier"}, {{DCM_UID, newUid()}});
    if (group.site) {
        addCodedContent(container, modifierRelation, {"SCT", "363698007", "Finding Site"},
                        *group.site);
    }
    for (const Measurement& measurement : group.measurements) {
        DcmItem& item = addContent(container, containsRelation, "NUM", measurement.name);
        DcmItem& value = addItem(item, DCM_MeasuredValueSequence,
                                 {{DCM_NumericValue, toText(measurement.value)}});
        addCode(value, DCM_MeasurementUnitsCodeSequence, "UCUM", measurement.unit,
                measurement.unit);
        for (const auto& [name, code] : measurement.modifiers) {
            addCodedContent(item, modifierRelation, name, code);
        }
    }
}

}  // namespace

std::string encodeStructuredReport(const Stack& stack, const MeasurementReport& report) {
    SourceImages images(stack);
    DcmFileFormat file;
    DcmItem& document = *file.getDataset();
    images.describeDocument(document);
    // A verified report needs an organisation that answers for it, which research software lacks.
    putAll(document, {{DCM_SOPClassUID, UID_EnhancedSRStorage},
                      {DCM_Modality, "SR"},
                      {DCM_SeriesNumber, "9004"},
                      {DCM_SeriesDescription, "Myofield measurements"},
                      {DCM_PreliminaryFlag, report.reviewed ? "FINAL" : "PRELIMINARY"},
                      {DCM_CompletionFlag, "COMPLETE"},
                      {DCM_VerificationFlag, "UNVERIFIED"},
                      {DCM_ValueType, "CONTAINER"},
                      {DCM_ContinuityOfContent, "SEPARATE"}});
    document.insertEmptyElement(DCM_ReferencedPerformedProcedureStepSequence);
    document.insertEmptyElement(DCM_PerformedProcedureCodeSequence);
    putCode(document, DCM_ConceptNameCodeSequence, {"DCM", "126000", "Imaging Measurement Report"});
    nameTemplate(document, "1500");

    std::vector<std::string> texts = report.comments;
    texts.push_back(asPersonName(report.reader));
    agreeOnCharacterSet(document, texts);
    const std::string reader = std::move(texts.back());
    texts.pop_back();

    addCodedContent(document, modifierRelation,
                    {"DCM", "121049", "Language of Content Item and Descendants"},
                    {"RFC5646", "en", "English"});
    addObservers(document, reader);
    addCodedContent(document, modifierRelation, {"DCM", "121058", "Procedure reported"},
                    {"SCT", "241620005", "Cardiac MRI"});
    addImageLibrary(document, images, report.phases);
    DcmItem& measurements = addContainer(document, {"DCM", "126010", "Imaging Measurements"});
    for (const MeasurementGroup& group : report.groups) {
        if (!group.measurements.empty()) addMeasurementGroup(measurements, group);
    }
    DcmItem& remarks = addContainer(document, {"UMLS", "C0034375", "Qualitative Evaluations"});
    for (const std::string& text : texts) {
        addContent(remarks, containsRelation, "TEXT", {"DCM", "121106", "Comment"},
                   {{DCM_TextValue, text}});
    }
    return encodeFile(file, EXS_LittleEndianExplicit);
}

}  // namespace myofield::dicom
