#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/heart/analysis/analysis.hpp"
#include "core/heart/measures/measures.hpp"

// Which studies a batch is to analyse. docs/cohorts.md gives the rules.
namespace myofield::cohort {

struct Entry {
    std::string id;        ///< unique, in UTF-8
    std::string name;      ///< of its files: unique too, and safe on any file system
    std::string keptName;  ///< of its folder in analyses/, if that is not `name`
    std::string given;     ///< its path within the folder, or as the manifest has it
    std::string input;     ///< its path from here
    std::string labels;    ///< a file to import in place of an analysis; mostly empty
    std::optional<int> stack;
    std::optional<analysis::Click> lv;
    std::optional<analysis::Click> rv;
    study::Settings settings;         ///< but for `papillary`, which is the whole batch's
    std::vector<std::string> extras;  ///< a cell for each of the cohort's extraColumns
};

struct Cohort {
    std::vector<Entry> entries;  ///< in the order of the table; never empty
    std::vector<std::string> extraColumns;
    std::vector<SkippedFile> skipped;
    std::vector<std::string> warnings;
};

/// Results within the folder, those in `output` among them, are passed over.
Cohort readFolder(const std::string& folder, const std::string& output);

struct ManifestOptions {
    std::string root;  ///< where its paths start; the manifest's folder if empty
    std::string encoding = "UTF-8";
};

/// Whatever is ambiguous gives an Error that names the line, the value and the fix.
Cohort readManifest(const std::string& path, const ManifestOptions& options = {});

/// Calls `visit` with the column and the member of each setting that a manifest can give.
void forEachSetting(const auto& visit) {
    using study::Settings;
    visit("ed_phase", &Settings::edPhase);
    visit("es_phase", &Settings::esPhase);
    visit("base_slice", &Settings::baseSlice);
    visit("rv_base_slice", &Settings::rvBaseSlice);
    visit("apex_slice", &Settings::apexSlice);
    visit("height_cm", &Settings::heightCm);
    visit("weight_kg", &Settings::weightKg);
    visit("heart_rate_bpm", &Settings::heartRateBpm);
}

/// What the entry asks for beyond its paths, as "stack 1, lv 131,124,5"; empty if nothing.
std::string choicesText(const Entry& entry);

/// A checksum of the names, sizes, inodes and times of its files. It is quick, and changes with any
/// write, rename or copy.
std::string fileStamp(const Entry& entry);
/// A checksum of all their bytes, which tells a mere copy from other images.
std::string contentsChecksum(const Entry& entry);

}  // namespace myofield::cohort
