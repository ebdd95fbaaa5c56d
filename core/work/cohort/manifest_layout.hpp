#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/formats/csv/csv_reader.hpp"
#include "core/work/cohort/manifest_headings.hpp"

// Finds the table within a manifest's text.
namespace myofield::cohort {

struct ManifestLayout {
    std::vector<std::string> headings;  ///< as written; the last is not empty
    /// The place of each column that has a meaning, by its name in the manual: "path", "lv_x".
    std::map<std::string, std::size_t> columns;
    std::vector<io::CsvRow> rows;  ///< trimmed, none blank, and each as wide as the headings
    std::vector<std::string> warnings;
};

/// A list of paths needs no header if `namesStudy` holds for its first line.
ManifestLayout layOutManifest(const std::string& text,
                              const std::function<bool(const std::string&)>& namesStudy);

}  // namespace myofield::cohort
