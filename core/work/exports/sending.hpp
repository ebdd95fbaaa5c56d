#pragma once

#include "core/formats/pacs/pacs.hpp"
#include "core/work/exports/exports.hpp"

namespace myofield::exports {

/// Sends a result to a PACS, for the window and the command line alike. `format` is "seg",
/// "rtstruct", "dicom-pdf" or "sr". Labels go as a file for each of `phases` and each of its
/// dicom::sourceVolumes(). A phase is "ed", "es", "all" or a number from 0.
dicom::net::Transfer sendResults(const Request& request, const std::string& format,
                                 const std::vector<std::string>& phases,
                                 const dicom::net::Server& server,
                                 const dicom::net::Observer& observer = {});

}  // namespace myofield::exports
