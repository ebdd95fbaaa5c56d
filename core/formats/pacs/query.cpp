#include "core/formats/pacs/query.hpp"

#include <dcmtk/dcmdata/dcfilefo.h>

#include <algorithm>
#include <chrono>
#include <tuple>

#include "core/base/error.hpp"
#include "core/formats/dicom/limits.hpp"
#include "core/formats/dicom/tags.hpp"
#include "core/formats/dicom/toolkit.hpp"

namespace myofield::dicom::net {
namespace {

bool isEightDigits(const std::string& text) {
    return text.size() == 8 && text.find_first_not_of("0123456789") == std::string::npos;
}

std::string dateKey(const std::string& given) {
    std::string digits = given;
    if (given.size() == 10 && given[4] == '-' && given[7] == '-') std::erase(digits, '-');
    if (given.empty()) return {};
    const int number = isEightDigits(digits) ? std::stoi(digits) : 0;
    if (!(std::chrono::year(number / 10000) / (number / 100 % 100) / (number % 100)).ok()) {
        throw UsageError(concat("a date is written YYYY-MM-DD, and '", given, "' is not one"));
    }
    return digits;
}

std::string dateRange(const Query& query) {
    const std::string first = dateKey(query.firstDate);
    const std::string last = dateKey(query.lastDate);
    if (!last.empty() && first > last) throw UsageError("the first date lies after the last");
    return first == last ? first : concat(first, '-', last);
}

std::optional<int> countOf(DcmItem& item, const DcmTagKey& tag) {
    const std::optional<double> value = numberOf(item, tag);
    if (!value || *value < 0 || *value > INT32_MAX) return std::nullopt;
    return static_cast<int>(*value);
}

using QueryKeys = std::vector<std::pair<DcmTagKey, std::string>>;

/// Servers answer in any order, so the latest studies are known only once all have been heard. A
/// search of a whole archive is broken off after this many, which take some seconds.
constexpr std::size_t mostMatchesRead = 20000;

/// Gives `take` each match, up to `most`. Returns why there may be others, or nothing.
std::optional<std::string> forEachMatch(Association& association, const QueryKeys& keys,
                                        std::size_t most,
                                        const std::function<void(DcmDataset&)>& take) {
    DcmDataset identifier;
    for (const auto& [tag, value] : keys) identifier.putAndInsertString(tag, value.c_str());
    if (identifier.containsExtendedCharacters()) {
        identifier.putAndInsertString(DCM_SpecificCharacterSet, "ISO_IR 192");
    }
    T_DIMSE_Message request{DIMSE_C_FIND_RQ};
    association.address(request.msg.CFindRQ, findService);
    association.send(association.requireContext(findService, "searches (C-FIND)"), request,
                     &identifier);
    for (std::size_t count = 0;; ++count) {
        const Message message = association.receive({DIMSE_C_FIND_RSP});
        const T_DIMSE_C_FindRSP& response = message.command.msg.CFindRSP;
        const std::string bytes =
            response.DataSetType != DIMSE_DATASET_NULL ? association.receiveData(message) : "";
        if (response.DimseStatus == STATUS_Success) return std::nullopt;
        if (!DICOM_PENDING_STATUS(response.DimseStatus)) {
            const std::string cause = describeStatus(response.DimseStatus, message.comment);
            if (count == 0) fail("the search failed: ", cause);
            return concat("The server stopped after ", count, count == 1 ? " match" : " matches",
                          ", so the list may be incomplete: ", cause, ".");
        }
        if (count == most) {
            association.abort();
            return concat("The search was stopped after ", count,
                          " matches, which may not be the latest: narrow it.");
        }
        DcmFileFormat match;
        withContext("a match cannot be read", [&] { parseFile(bytes, match); });
        take(*match.getDataset());
    }
}

StudyRecord studyRecordOf(DcmDataset& match) {
    StudyRecord study{.uid = unicodeOf(match, DCM_StudyInstanceUID),
                      .patientName = unicodeOf(match, DCM_PatientName),
                      .patientId = unicodeOf(match, DCM_PatientID),
                      .date = unicodeOf(match, DCM_StudyDate),
                      .time = unicodeOf(match, DCM_StudyTime),
                      .description = unicodeOf(match, DCM_StudyDescription),
                      .accession = unicodeOf(match, DCM_AccessionNumber),
                      .modalities = join(split(unicodeOf(match, DCM_ModalitiesInStudy), '\\'), " "),
                      .series = countOf(match, DCM_NumberOfStudyRelatedSeries),
                      .instances = countOf(match, DCM_NumberOfStudyRelatedInstances)};
    if (isEightDigits(study.date)) {
        study.date = concat(study.date.substr(0, 4), '-', study.date.substr(4, 2), '-',
                            study.date.substr(6));
    }
    return study;
}

}  // namespace

void requireUid(const std::string& uid) {
    // Letters are against the standard, but some anonymisers write them.
    if (uid.empty() || uid.size() > 64 || uid.find_first_of("*?\\ ") != std::string::npos) {
        throw UsageError(concat("'", uid, "' is not a UID"));
    }
}

Matches queryStudies(Association& association, const Query& query) {
    Matches matches;
    const std::size_t limit = query.limit;
    const std::optional<std::string> cut =
        forEachMatch(association,
                     {{DCM_QueryRetrieveLevel, "STUDY"},
                      {DCM_StudyInstanceUID, query.studyUid},
                      {DCM_PatientName, query.patientName},
                      {DCM_PatientID, query.patientId},
                      {DCM_StudyDate, dateRange(query)},
                      {DCM_StudyTime, ""},
                      {DCM_AccessionNumber, query.accession},
                      {DCM_ModalitiesInStudy, query.modality},
                      {DCM_StudyDescription, ""},
                      {DCM_NumberOfStudyRelatedSeries, ""},
                      {DCM_NumberOfStudyRelatedInstances, ""}},
                     std::max(limit, mostMatchesRead),
                     [&](DcmDataset& match) { matches.studies.push_back(studyRecordOf(match)); });
    std::stable_sort(matches.studies.begin(), matches.studies.end(),
                     [](const StudyRecord& a, const StudyRecord& b) {
                         return std::tie(a.date, a.time) > std::tie(b.date, b.time);
                     });
    if (cut) matches.warnings.push_back(*cut);
    if (matches.studies.size() > limit) {
        matches.warnings.push_back(concat("Only the latest ", limit, " of ", matches.studies.size(),
                                          " studies are listed: narrow the search to see others."));
        matches.studies.resize(limit);
    }
    matches.more = !matches.warnings.empty();
    return matches;
}

SeriesMatches querySeries(Association& association, const std::string& studyUid) {
    SeriesMatches matches;
    std::vector<SeriesRecord>& series = matches.series;
    const auto take = [&](DcmDataset& match) {
        series.push_back({unicodeOf(match, DCM_SeriesInstanceUID), countOf(match, DCM_SeriesNumber),
                          unicodeOf(match, DCM_Modality), unicodeOf(match, DCM_SeriesDescription),
                          countOf(match, DCM_NumberOfSeriesRelatedInstances)});
    };
    const QueryKeys keys{{DCM_QueryRetrieveLevel, "SERIES"},
                         {DCM_StudyInstanceUID, studyUid},
                         {DCM_SeriesInstanceUID, ""},
                         {DCM_SeriesNumber, ""},
                         {DCM_Modality, ""},
                         {DCM_SeriesDescription, ""},
                         {DCM_NumberOfSeriesRelatedInstances, ""}};
    if (const auto cut = forEachMatch(association, keys, maxFiles, take)) {
        if (series.size() == maxFiles) fail("the study has more than ", maxFiles, " series");
        matches.warnings.push_back(*cut);
    }
    std::stable_sort(
        series.begin(), series.end(),
        [](const SeriesRecord& a, const SeriesRecord& b) { return a.number < b.number; });
    return matches;
}

void echo(const Server& server, const Observer& observer) {
    talkTo(server, observer, [](Watch& watch) {
        Association association(watch, {{UID_VerificationSOPClass}});
        T_DIMSE_Message request{DIMSE_C_ECHO_RQ};
        association.address(request.msg.CEchoRQ, UID_VerificationSOPClass);
        request.msg.CEchoRQ.DataSetType = DIMSE_DATASET_NULL;
        association.send(association.requireContext(UID_VerificationSOPClass, "C-ECHO"), request);
        const Message answer = association.receive({DIMSE_C_ECHO_RSP});
        const unsigned status = answer.command.msg.CEchoRSP.DimseStatus;
        if (status != STATUS_Success) fail(describeStatus(status, answer.comment));
        association.release();
    });
}

Matches findStudies(const Server& server, const Query& query, const Observer& observer) {
    if (query.limit < 1) throw UsageError("the limit on matches must be 1 or more");
    dateRange(query);  // refused before any connection
    Matches matches;
    talkTo(server, observer, [&](Watch& watch) {
        Association association(watch, {{findService}});
        matches = queryStudies(association, query);
        association.release();
    });
    return matches;
}

SeriesMatches findSeries(const Server& server, const std::string& studyUid,
                         const Observer& observer) {
    requireUid(studyUid);
    SeriesMatches series;
    talkTo(server, observer, [&](Watch& watch) {
        Association association(watch, {{findService}});
        series = querySeries(association, studyUid);
        association.release();
    });
    return series;
}

}  // namespace myofield::dicom::net
