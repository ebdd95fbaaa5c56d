#include "core/work/project/manifest.hpp"

#include <array>
#include <filesystem>

#include "core/base/error.hpp"

namespace myofield::project {
namespace {

using analysis::FrameIndex;

// The stored names, in the order of each enum.
constexpr std::array markKinds{"seed", "outline", "grow", "keep-out"};
constexpr std::array labelNames{"background", "rv", "myocardium", "lv"};
constexpr std::array papillaryNames{"cavity", "myocardium"};

/// Strokes may stray off the image, but not so far that painting them overflows.
constexpr double farthestPixel = 1e6;
constexpr double widestBrushMm = 1e4;

template <class T, class Convert>
Json listOf(const std::vector<T>& items, Convert convert) {
    Json list = Json::array();
    for (const T& item : items) list.push_back(convert(item));
    return list;
}

Json frameJson(FrameIndex frame) {
    return Json::object({{"slice", frame.slice}, {"phase", frame.phase}});
}

Json markJson(const Mark& mark) {
    Json json = frameJson({mark.slice, mark.phase});
    json["kind"] = markKinds.at(static_cast<int>(mark.kind));
    json["radius_mm"] = mark.radiusMm;
    json["points"] = listOf(mark.points, [](ImagePoint at) { return Json::array({at.x, at.y}); });
    return json;
}

Json strokeJson(const analysis::Stroke& stroke) {
    Json json = markJson(stroke.mark);
    json["label"] = labelNames.at(stroke.label);
    return json;
}

Json doubtJson(const analysis::Doubt& doubt) {
    Json json = frameJson(doubt.frame);
    json["reasons"] = doubt.reasons;
    return json;
}

Json clickJson(const std::optional<analysis::Click>& click) {
    return click ? Json::array({click->point.x, click->point.y, click->slice}) : Json();
}

Json settingsJson(const study::Settings& settings) {
    return Json::object({{"ed_phase", orNull(settings.edPhase)},
                         {"es_phase", orNull(settings.esPhase)},
                         {"base_slice", orNull(settings.baseSlice)},
                         {"apex_slice", orNull(settings.apexSlice)},
                         {"papillary", papillaryNames.at(static_cast<int>(settings.papillary))},
                         {"height_cm", orNull(settings.heightCm)},
                         {"weight_kg", orNull(settings.weightKg)},
                         {"heart_rate_bpm", orNull(settings.heartRateBpm)}});
}

Json imagesJson(const ImageReference& images, const std::string& path) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    const fs::path home = fs::weakly_canonical(fs::absolute(path), ignored).parent_path();
    const std::string relative = fs::path(images.input).lexically_relative(home);
    const Extent& size = images.extent;
    return Json::object({{"size", Json::array({size.columns, size.rows, size.slices, size.phases})},
                         {"pixel_digest", images.pixelDigest},
                         {"uid_digest", images.uidDigest},
                         {"first_uid", images.firstUid},
                         {"input", withoutPrivateParts(images.input, images)},
                         {"relative_input", withoutPrivateParts(relative, images)},
                         {"file_size", images.fileSize}});
}

const Json& tupleOf(const Json& json, std::size_t count) {
    if (!json.is_array() || json.size() != count) fail("expected ", count, " numbers");
    return json;
}

double numberWithin(const Json& json, double low, double high) {
    if (!(json.get<double>() >= low && json.get<double>() <= high))
        fail(json.get<double>(), " is out of range");
    return json.get<double>();
}

int indexBelow(const Json& json, int count) {
    numberWithin(json, 0, count - 1);
    return wholeNumber(json);
}

template <class Enum, std::size_t Count>
Enum enumNamed(const Json& json, const std::array<const char*, Count>& names) {
    const auto found = std::find(names.begin(), names.end(), json.get<std::string>());
    if (found == names.end()) fail("'", json.get<std::string>(), "' is not known");
    return static_cast<Enum>(found - names.begin());
}

template <class Read>
auto readList(const Json& json, const char* key, Read read) {
    return withContext(key, [&] {
        std::vector<decltype(read(json))> items;
        if (!json.at(key).is_array()) fail("expected a list");
        items.reserve(json.at(key).size());
        for (const Json& item : json.at(key)) items.push_back(read(item));
        return items;
    });
}

ImagePoint pointOf(const Json& numbers) {
    return {numberWithin(numbers[0], -farthestPixel, farthestPixel),
            numberWithin(numbers[1], -farthestPixel, farthestPixel)};
}

FrameIndex frameOf(const Json& json, const Extent& extent) {
    return {indexBelow(json.at("slice"), extent.slices),
            indexBelow(json.at("phase"), extent.phases)};
}

Mark markOf(const Json& json, const Extent& extent) {
    const FrameIndex frame = frameOf(json, extent);
    Mark mark{enumNamed<Mark::Kind>(json.at("kind"), markKinds), frame.slice, frame.phase,
              readList(json, "points", [](const Json& at) { return pointOf(tupleOf(at, 2)); }),
              numberWithin(json.at("radius_mm"), 0, widestBrushMm)};
    if (mark.points.empty()) fail("a mark has no points");
    return mark;
}

std::optional<analysis::Click> clickOf(const Json& json, const Extent& extent) {
    if (json.is_null()) return std::nullopt;
    const Json& numbers = tupleOf(json, 3);
    return analysis::Click{pointOf(numbers), indexBelow(numbers[2], extent.slices)};
}

study::Settings settingsOf(const Json& json, const Extent& extent) {
    study::Settings settings;
    const auto read = [&](const char* key, auto& member, auto getter) {
        if (!json.at(key).is_null()) member = getter(json.at(key));
    };
    read("ed_phase", settings.edPhase, wholeNumber);
    read("es_phase", settings.esPhase, wholeNumber);
    read("base_slice", settings.baseSlice, wholeNumber);
    read("apex_slice", settings.apexSlice, wholeNumber);
    read("height_cm", settings.heightCm, [](const Json& value) { return value.get<double>(); });
    read("weight_kg", settings.weightKg, [](const Json& value) { return value.get<double>(); });
    read("heart_rate_bpm", settings.heartRateBpm,
         [](const Json& value) { return value.get<double>(); });
    settings.papillary = enumNamed<study::Papillary>(json.at("papillary"), papillaryNames);
    validate(settings, extent);
    return settings;
}

ImageReference imagesOf(const Json& json) {
    const Json& size = tupleOf(json.at("size"), 4);
    return {.extent = checkedExtent(wholeNumber(size[0]), wholeNumber(size[1]),
                                    wholeNumber(size[2]), wholeNumber(size[3])),
            .pixelDigest = json.at("pixel_digest").get<std::string>(),
            .uidDigest = json.at("uid_digest").get<std::string>(),
            .firstUid = json.at("first_uid").get<std::string>(),
            .input = json.at("input").get<std::string>(),
            .relativeInput = json.at("relative_input").get<std::string>(),
            .fileSize = static_cast<std::uint64_t>(numberWithin(json.at("file_size"), 0, 1e15))};
}

Json objectAt(const Json& json, const char* key) {
    const Json& value = json.at(key);
    return value.is_object() ? value : Json::object();
}

}  // namespace

Json toManifest(const Project& project, const std::string& path) {
    return Json::object({{"images", imagesJson(project.images, path)},
                         {"marks", listOf(project.marks, markJson)},
                         {"lv", clickJson(project.lv)},
                         {"rv", clickJson(project.rv)},
                         {"strokes", listOf(project.strokes, strokeJson)},
                         {"corrected", listOf(project.corrected, frameJson)},
                         {"flags", listOf(project.doubts, doubtJson)},
                         {"settings", settingsJson(project.settings)},
                         {"parameters", project.parameters},
                         {"view", project.view}});
}

Project fromManifest(const Json& manifest) {
    Project project{.images = imagesOf(manifest.at("images"))};
    const Extent& extent = project.images.extent;
    project.marks =
        readList(manifest, "marks", [&](const Json& json) { return markOf(json, extent); });
    project.lv = clickOf(manifest.at("lv"), extent);
    project.rv = clickOf(manifest.at("rv"), extent);
    project.strokes = readList(manifest, "strokes", [&](const Json& json) {
        return analysis::Stroke{enumNamed<Label>(json.at("label"), labelNames),
                                markOf(json, extent)};
    });
    project.corrected =
        readList(manifest, "corrected", [&](const Json& json) { return frameOf(json, extent); });
    project.doubts = readList(manifest, "flags", [&](const Json& json) {
        return analysis::Doubt{frameOf(json, extent),
                               readList(json, "reasons", [](const Json& reason) {
                                   return reason.get<std::string>();
                               })};
    });
    project.settings = settingsOf(manifest.at("settings"), extent);
    project.parameters = objectAt(manifest, "parameters");
    project.view = objectAt(manifest, "view");
    return project;
}

}  // namespace myofield::project
