#include <cstdlib>
#include <filesystem>

#include "core/base/printable.hpp"
#include "core/formats/files/input.hpp"
#include "core/work/cohort/manifest_row.hpp"
#include "core/work/cohort/names.hpp"

#include <glib.h>

namespace myofield::cohort {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t mostManifestBytes = 32 << 20;

bool isThere(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

std::string manifestText(std::string bytes, const std::string& encoding) {
    if (bytes.size() > mostManifestBytes) {
        fail("it is larger than ", mostManifestBytes >> 20,
             " MiB: give a folder or a CSV manifest");
    }
    const bool wide = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
    const bool workbook = bytes.starts_with("PK\3\4") || bytes.starts_with("\xd0\xcf\x11\xe0");
    io::DecodedText text = io::decodeText(std::move(bytes), wide ? "UTF-16" : encoding);
    if (workbook || text.utf8.find('\0') != std::string::npos) {
        fail("it is not text: give a folder of studies, or a manifest saved as CSV UTF-8");
    }
    if (!text.whole) {
        const std::string before = text.utf8.substr(text.utf8.rfind('\n') + 1);
        fail("line ", 1 + std::count(text.utf8.begin(), text.utf8.end(), '\n'), ": what follows '",
             before.substr(0, 200), "' is not ", wide ? "UTF-16" : encoding,
             ": save it as CSV UTF-8, or name its encoding, as in --encoding windows-1252");
    }
    return text.utf8.substr(text.utf8.starts_with("\ufeff") ? 3 : 0);
}

/// With slashes alone, none at its end, and accents composed as the file system has them: macOS
/// stores them apart from their letters.
std::string tidiedPath(std::string path, const fs::path& root) {
    if (!isThere(root / path)) std::replace(path.begin(), path.end(), '\\', '/');
    while (path.size() > 1 && path.ends_with('/')) path.pop_back();
    for (const GNormalizeMode form : {G_NORMALIZE_NFD, G_NORMALIZE_NFC}) {
        if (isThere(root / path)) break;
        char* normal = g_utf8_normalize(path.c_str(), -1, form);
        if (normal != nullptr) path = normal;
        g_free(normal);
    }
    return path;
}

/// A path on a Windows drive or share lies under `root` if that is the drive itself, or has the
/// name of one of the path's folders. Anything looser could pick another patient's study.
fs::path fromWindows(const ManifestRow& row, const char* column, const std::string& path,
                     const fs::path& root) {
    std::error_code ignored;
    const std::string rootFolder = lowerCase(fs::canonical(root, ignored).filename().string());
    std::vector<fs::path> places{
        root / path.substr(std::min(path.find_first_not_of('/', 2), path.size()))};
    const std::string marker = concat('/', rootFolder, '/');
    const std::string lower = lowerCase(path);
    for (std::size_t at = 0; (at = lower.find(marker, at)) != std::string::npos; ++at) {
        places.push_back(root / path.substr(at + marker.size()));
    }
    fs::path likeliest = places.back();
    const bool anchored = places.size() > 1;
    std::erase_if(places, [](const fs::path& place) { return !isThere(place); });
    if (places.size() == 1) return places.front();
    if (places.empty() && anchored) return likeliest;  // its row will say that it is absent
    row.refuse(column,
               "is a Windows path with no single counterpart here: make it relative, or give "
               "--root the place of its drive or of one of its folders");
}

std::string located(const ManifestRow& row, const char* column, const fs::path& root) {
    const std::string path = tidiedPath(row.text(column), root);
    const bool drive = path.size() > 2 && path[1] == ':' && path[2] == '/';
    if ((drive || path.starts_with("//")) && !isThere(root / path)) {
        return fromWindows(row, column, path, root);
    }
    const char* home = std::getenv("HOME");
    return path.starts_with("~/") && home != nullptr ? home / fs::path(path.substr(2))
                                                     : root / path;
}

Entry entryOf(const ManifestRow& row, const fs::path& root) {
    for (const char* column : {"path", "id", "labels"}) {
        if (row.text(column) != printable(row.text(column))) {
            row.refuse(column, "holds a line break, a tab or the like: remove it");
        }
    }
    return {.id = row.text("id"),
            .given = tidiedPath(row.required("path"), root),
            .input = located(row, "path", root),
            .labels = row.isBlank("labels") ? "" : located(row, "labels", root),
            .stack = row.index("stack"),
            .lv = row.click("lv"),
            .rv = row.click("rv"),
            .settings = {.edPhase = row.index("ed_phase"),
                         .esPhase = row.index("es_phase"),
                         .baseSlice = row.index("base_slice"),
                         .apexSlice = row.index("apex_slice"),
                         .heightCm = row.quantity("height_cm"),
                         .weightKg = row.quantity("weight_kg"),
                         .heartRateBpm = row.quantity("heart_rate_bpm"),
                         .rvBaseSlice = row.index("rv_base_slice")}};
}

void carryExtras(const ManifestLayout& layout, Cohort& cohort) {
    std::vector<bool> known(layout.headings.size());
    for (const auto& column : layout.columns) known[column.second] = true;
    for (std::size_t column = 0; column < known.size(); ++column) {
        const std::string& heading = layout.headings[column];
        const auto filled = [&](const io::CsvRow& row) { return !row.cells[column].empty(); };
        if (known[column]) continue;
        if (heading.empty() && std::none_of(layout.rows.begin(), layout.rows.end(), filled))
            continue;
        cohort.extraColumns.push_back(heading.empty() ? concat("column_", column + 1) : heading);
        for (std::size_t i = 0; i < layout.rows.size(); ++i) {
            cohort.entries[i].extras.push_back(layout.rows[i].cells[column]);
        }
    }
}

void refuseRepeatedIds(const ManifestLayout& layout, const Cohort& cohort) {
    std::map<std::string, int> lines;
    for (std::size_t i = 0; i < layout.rows.size(); ++i) {
        const auto [first, fresh] = lines.emplace(cohort.entries[i].id, layout.rows[i].line);
        if (fresh) continue;
        const ManifestRow row(layout, layout.rows[i]);
        row.refuse(row.text("id").empty() ? "path" : "id", "is also on line ", first->second,
                   ": remove one row, or give each an id of its own");
    }
}

Cohort cohortOf(const std::string& text, const fs::path& root) {
    const ManifestLayout layout = layOutManifest(
        text, [&](const std::string& line) { return isThere(root / tidiedPath(line, root)); });
    Cohort cohort{.warnings = layout.warnings};
    cohort.entries.reserve(layout.rows.size());
    for (const io::CsvRow& row : layout.rows)
        cohort.entries.push_back(entryOf({layout, row}, root));
    carryExtras(layout, cohort);
    deriveIds(cohort.entries);
    refuseRepeatedIds(layout, cohort);
    nameFiles(cohort.entries);

    // A wrong root or an unmounted disk must not turn every earlier result into a failure.
    if (std::none_of(cohort.entries.begin(), cohort.entries.end(),
                     [](const Entry& entry) { return isThere(entry.input); })) {
        ManifestRow(layout, layout.rows[0])
            .refuse("path", "is not there, nor is any other: paths start at ", root.string(),
                    " unless --root names another folder");
    }
    return cohort;
}

}  // namespace

Cohort readManifest(const std::string& path, const ManifestOptions& options) {
    std::string bytes = io::readFile(path, mostManifestBytes + 1);
    const fs::path root =
        options.root.empty() ? fs::absolute(path).parent_path() : fs::path(options.root);
    return withContext(
        path, [&] { return cohortOf(manifestText(std::move(bytes), options.encoding), root); });
}

}  // namespace myofield::cohort
