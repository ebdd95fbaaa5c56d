#include "core/work/cohort/choices.hpp"

#include <algorithm>
#include <filesystem>

#include "core/formats/files/guard.hpp"
#include "core/work/edits.hpp"
#include "core/work/exports/label_import.hpp"

namespace myofield::cohort {
namespace {

/// Among the work's parameters, which every save keeps.
constexpr const char* appliedKey = "manifest";

std::optional<std::string> lastApplied(const work::Work& work, const char* name) {
    const Json* applied = memberOf(work.parameters, appliedKey);
    const Json* value = applied != nullptr ? memberOf(*applied, name) : nullptr;
    if (value == nullptr || !value->is_string()) return std::nullopt;
    return value->get<std::string>();
}

void noteApplied(work::Work& work, const char* name, const std::string& value) {
    Json& applied = work.parameters[appliedKey];
    if (!applied.is_object()) applied = Json::object();
    applied[name] = value;
}

template <class T>
std::string choiceText(const std::optional<T>& value) {
    if (!value) return "";
    if constexpr (std::is_same_v<T, analysis::Click>) {
        return concat(value->point.x, ',', value->point.y, ',', value->slice);
    } else {
        return concat(*value);
    }
}

std::string labelsChecksum(const work::Work& work) {
    return io::checksumText(
        {reinterpret_cast<const char*>(work.labels.data()), work.labels.size()});
}

std::optional<std::string> unlessDefault(study::Papillary papillary) {
    if (papillary == study::Papillary::Cavity) return std::nullopt;
    return "myocardium";
}

}  // namespace

bool applyChoices(const Entry& entry, const Options& options, work::Work& work) {
    // Returns whether the cell has changed since it was last applied.
    const auto merge = [&](const char* name, auto& saved, const auto& given) {
        const std::optional<std::string> last = lastApplied(work, name);
        const bool changed = last && *last != choiceText(given);
        if (changed ? given || *last == choiceText(saved) : !last && !saved) saved = given;
        noteApplied(work, name, choiceText(given));
        return changed;
    };
    const bool lvChanged = merge("lv", work.lv, entry.lv);
    const bool clicksChanged = merge("rv", work.rv, entry.rv) || lvChanged;
    study::Settings& settings = work.settings;
    forEachSetting([&](const char* name, auto member) {
        merge(name, settings.*member, entry.settings.*member);
    });
    std::optional<std::string> papillary = unlessDefault(settings.papillary);
    merge("papillary", papillary, unlessDefault(options.papillary));
    settings.papillary = papillary ? study::Papillary::Myocardium : study::Papillary::Cavity;

    if (work.madeBy.empty() || clicksChanged) {
        work.parameters["analysis"] = options.analysis.toJson();
        work.model = options.model;
    }
    return clicksChanged;
}

std::vector<std::string> choiceWarnings(const work::Work& work) {
    std::vector<std::string> warnings;
    const auto compare = [&](const char* name, const auto& saved) {
        const std::string given = lastApplied(work, name).value_or("");
        if (given.empty() || given == choiceText(saved)) return;
        warnings.push_back(
            concat("the project's ", name, " stands in place of the batch's ", given));
    };
    compare("lv", work.lv);
    compare("rv", work.rv);
    forEachSetting([&](const char* name, auto member) { compare(name, work.settings.*member); });
    const std::optional<std::string> papillary = unlessDefault(work.settings.papillary);
    compare("papillary", papillary);
    if (papillary && lastApplied(work, "papillary") != papillary) {
        warnings.emplace_back(
            "its reader counts the papillary muscles as myocardium, unlike the other studies");
    }
    return warnings;
}

void importLabels(const Entry& entry, work::Work& work, int threads) {
    if (entry.labels.empty()) return;
    const std::string path = std::filesystem::absolute(entry.labels);
    const ForeignLabels file = exports::readForeignLabels(path);
    const std::string checksum = io::fileChecksum(path);
    if (lastApplied(work, "labels") == checksum) return;
    if (holdsPersonsWork(work)) {
        fail("its kept project holds a person's work, which the manifest's labels would replace: ",
             "clear that cell, or move the project away");
    }
    const exports::Imported imported =
        withContext(path, [&] { return exports::placeLabels(file, *work.stack, {}); });
    takeImport(work, imported.labels, imported.phases, imported.warnings, false, threads);
    noteApplied(work, "labels", checksum);
    noteApplied(work, "imported", labelsChecksum(work));
}

bool holdsMoreThanManifest(const work::Exam& exam) {
    return std::ranges::any_of(exam.stacks, [](const work::Work& work) {
        const bool asImported = lastApplied(work, "imported") == labelsChecksum(work);
        return holdsPersonsWork(work) &&
               (!asImported || work.savedByPerson || !work.accepted.empty());
    });
}

}  // namespace myofield::cohort
