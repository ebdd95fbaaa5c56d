#pragma once

#include "core/formats/pacs/pacs.hpp"
#include "core/work/work.hpp"

namespace myofield::exports {

enum class DicomResult { Seg, Rtstruct };

/// Sends the labels to a PACS, for the window and the command line alike: a file for each phase and
/// each of its dicom::sourceVolumes(). Each of `phases` is "ed", "es", "all" or a number from 0.
dicom::net::Transfer sendResults(const work::Work& work, DicomResult kind,
                                 const std::vector<std::string>& phases,
                                 const dicom::net::Server& server,
                                 const dicom::net::Observer& observer = {});

}  // namespace myofield::exports
