#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/formats/pacs/server.hpp"

// DICOM networking. Each call blocks, and throws one Error that names the server and the cause.
namespace myofield::dicom::net {

/// Both are optional, and are called on the caller's thread.
struct Observer {
    /// Asked several times a second. True ends the call with an Error.
    std::function<bool()> cancelled;
    /// `total` is 0 while it is unknown.
    std::function<void(int done, int total)> progress;
};

/// Empty fields match everything; * and ? are wildcards, except in dates and the UID.
struct Query {
    std::string patientName;
    std::string patientId;
    std::string accession;
    std::string modality;
    std::string firstDate;  ///< YYYY-MM-DD or YYYYMMDD
    std::string lastDate;
    std::string studyUid;
    int limit = 500;  ///< of more matches, the latest are kept
};

// Text is UTF-8 without control characters, and empty where the server gives none.
struct StudyRecord {
    std::string uid;
    std::string patientName;
    std::string patientId;
    std::string date;  ///< YYYY-MM-DD, if it was well formed
    std::string time;  ///< HHMMSS, or the start of it
    std::string description;
    std::string accession;
    std::string modalities;
    std::optional<int> series;
    std::optional<int> instances;
};

struct SeriesRecord {
    std::string uid;
    std::optional<int> number;
    std::string modality;
    std::string description;
    std::optional<int> instances;
};

struct Matches {
    std::vector<StudyRecord> studies;  ///< the latest first
    bool more = false;                 ///< the limit or the server cut the list short
    std::vector<std::string> warnings;
};

struct SeriesMatches {
    std::vector<SeriesRecord> series;  ///< in the order of their numbers
    std::vector<std::string> warnings;
};

struct Transfer {
    int instances = 0;
    std::vector<std::string> warnings;
};

void echo(const Server& server, const Observer& observer = {});
Matches findStudies(const Server& server, const Query& query, const Observer& observer = {});
SeriesMatches findSeries(const Server& server, const std::string& studyUid,
                         const Observer& observer = {});

/// Fetches a study, or only `seriesUids` of it, into a new folder that appears once it is whole.
Transfer retrieve(const Server& server, const std::string& studyUid,
                  const std::vector<std::string>& seriesUids, const std::string& folder,
                  const Observer& observer = {});

/// Sends the DICOM files among `inputs`, which are files, folders or zips. If one of them is
/// damaged, or of a kind that the server does not take, nothing is sent. A file that the server
/// has already counts as stored.
Transfer store(const Server& server, const std::vector<std::string>& inputs,
               const Observer& observer = {});
/// The same for the bytes of DICOM files that were never written.
Transfer storeObjects(const Server& server, std::vector<std::string> objects,
                      const Observer& observer = {});

}  // namespace myofield::dicom::net
