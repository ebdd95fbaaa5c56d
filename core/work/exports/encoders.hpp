#pragma once

#include "core/formats/dicom/results.hpp"
#include "core/work/exports/exports.hpp"
#include "core/work/report/report.hpp"

// What the table of formats points to. Each takes a request that encode() has checked.
namespace myofield::exports {

/// A mask as 0 and 1; whole-heart labels as they are measured.
LabelVolume finalLabels(const Request& request);
/// The segments of a SEG, or the regions of an RTSTRUCT.
std::vector<dicom::Structure> structuresOf(Content content);
/// What to say of a DICOM object that is made from these images.
std::vector<std::string> provenanceWarnings(const Stack& stack);
report::Report reportOn(const Request& request);

File makeDicomPdf(const Request& request, const std::string& path);
File makeStructuredReport(const Request& request, const std::string& path);
File makeSeg(const Request& request, const std::string& path);
File makeRtstruct(const Request& request, const std::string& path);
File makeStl(const Request& request, const std::string& path);
File makeMeasures(const Request& request, const std::string& path);
File makePdf(const Request& request, const std::string& path);
File makeJson(const Request& request, const std::string& path);
File makeOverlay(const Request& request, const std::string& path);
File makeGif(const Request& request, const std::string& path);
File makeMp4(const Request& request, const std::string& path);

}  // namespace myofield::exports
