#pragma once

#include "core/formats/pacs/association.hpp"

namespace myofield::dicom::net {

inline constexpr const char* findService = UID_FINDStudyRootQueryRetrieveInformationModel;

/// Throws a UsageError unless `uid` names one thing. An empty or wild one would name them all.
void requireUid(const std::string& uid);

/// If there are `more`, the server is still answering, and the association is of no further use.
Matches queryStudies(Association& association, const Query& query);
std::vector<SeriesRecord> querySeries(Association& association, const std::string& studyUid);

}  // namespace myofield::dicom::net
