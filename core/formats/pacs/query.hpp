#pragma once

#include "core/formats/pacs/association.hpp"

namespace myofield::dicom::net {

inline constexpr const char* findService = UID_FINDStudyRootQueryRetrieveInformationModel;

/// Throws a UsageError unless `uid` names one thing. An empty or wild one would name them all.
void requireUid(const std::string& uid);

/// A server that breaks off after some matches gives those, with a warning.
Matches queryStudies(Association& association, const Query& query);
SeriesMatches querySeries(Association& association, const std::string& studyUid);

}  // namespace myofield::dicom::net
