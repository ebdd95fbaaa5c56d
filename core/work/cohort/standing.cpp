#include "core/work/cohort/standing.hpp"

#include <unistd.h>

#include "core/base/error.hpp"
#include "core/formats/files/input.hpp"
#include "core/work/cohort/names.hpp"

namespace myofield::cohort {
namespace {

bool isAbsent(const std::string& path) {
    return ::access(path.c_str(), F_OK) != 0;
}

/// Why a record of success no longer holds; empty if it does.
std::string outdatedBecause(const Entry& entry, const Record& record, const Options& options,
                            const ResultsFolder& folder) {
    const std::string sheet = record.cell("sheet");
    if (!sheet.empty() && isAbsent(folder.pathOf(sheet))) return "its sheet is gone";
    const std::string project = folder.keptFolder(entry) + pipeline::resultFiles[pipeline::Work];
    if (isAbsent(project)) return options.keep ? "its project was not kept" : "";
    return checksumText(io::readFile(project)) != record.project ? "its project was edited" : "";
}

}  // namespace

Standing standingOf(const Entry& entry, const Options& options, const ResultsFolder& folder) {
    using Kind = Standing::Kind;
    const std::string inputs = fingerprint(entry);
    const std::string wanted = optionsText(options);
    const Record record = folder.record(entry).value_or(Record());
    const auto standing = [&](Kind kind, const std::string& why) {
        return Standing{kind, why, inputs, record};
    };

    const bool recorded = record.id == entry.id;
    if (recorded && record.options != wanted && !record.failed()) {
        return standing(Kind::OtherOptions,
                        concat("it was analysed with ", differingOptions(record.options, wanted),
                               ", not ", differingOptions(wanted, record.options)));
    }
    if (folder.unfinishedSince(entry)) return standing(Kind::Unfinished, "it is not finished");
    if (!recorded || record.options != wanted)
        return standing(Kind::Untouched, "it has not been analysed");
    if (record.inputs != inputs)
        return standing(Kind::Outdated, "its files or choices have changed");
    if (record.failed()) return standing(Kind::Failed, "");
    const std::string why = outdatedBecause(entry, record, options, folder);
    return standing(why.empty() ? Kind::Analysed : Kind::Outdated, why);
}

}  // namespace myofield::cohort
