#include "core/work/project/manifest.hpp"

#include <array>

#include "core/base/error.hpp"
#include "core/work/project/stored_views.hpp"

namespace myofield::project {
namespace {

using work::FrameIndex;
using work::StructureFrame;

// The stored names, in the order of each enum.
constexpr std::array markKinds{"seed", "outline", "grow", "keep-out"};
constexpr std::array makerNames{"analysis", "carry", "import", "person"};
constexpr std::array papillaryNames{"cavity", "myocardium"};

/// Strokes may stray off the image, but not so far that painting them overflows.
constexpr double farthestPixel = 1e6;
constexpr double widestBrushMm = 1e4;

template <class Items, class Convert>
Json listOf(const Items& items, Convert convert) {
    Json list = Json::array();
    for (const auto& item : items) list.push_back(convert(item));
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
    json["label"] = stroke.label == Background ? "background" : infoOf(stroke.label).key;
    return json;
}

Json structureFrameJson(StructureFrame at) {
    Json json = frameJson(at.frame);
    json["structure"] = infoOf(at.structure).key;
    return json;
}

Json makerJson(const std::pair<StructureFrame, work::Maker>& made) {
    Json json = structureFrameJson(made.first);
    json["maker"] = makerNames.at(static_cast<int>(made.second));
    return json;
}

Json doubtJson(const analysis::Doubt& doubt) {
    Json json = structureFrameJson({doubt.structure, doubt.frame});
    json["spread_ml"] = doubt.spreadMl;
    json["reasons"] = doubt.reasons;
    return json;
}

Json clickJson(const std::optional<analysis::Click>& click) {
    return click ? Json::array({click->point.x, click->point.y, click->slice}) : Json();
}

Json settingsJson(const study::Settings& settings, const std::string& model) {
    return Json::object({{"ed_phase", orNull(settings.edPhase)},
                         {"es_phase", orNull(settings.esPhase)},
                         {"base_slice", orNull(settings.baseSlice)},
                         {"rv_base_slice", orNull(settings.rvBaseSlice)},
                         {"apex_slice", orNull(settings.apexSlice)},
                         {"no_strain_slices", settings.noStrainSlices},
                         {"papillary", papillaryNames.at(static_cast<int>(settings.papillary))},
                         {"height_cm", orNull(settings.heightCm)},
                         {"weight_kg", orNull(settings.weightKg)},
                         {"heart_rate_bpm", orNull(settings.heartRateBpm)},
                         {"model", hiddenPath(model)}});
}

Json imagesJson(const ImageReference& images) {
    const Extent& size = images.extent;
    return Json::object({{"size", Json::array({size.columns, size.rows, size.slices, size.phases})},
                         {"pixel_digest", images.pixelDigest},
                         {"uid_digest", images.uidDigest},
                         {"first_uid_digest", images.firstUidDigest}});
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

template <class Table>
const auto& entryKeyed(const Json& json, const Table& table) {
    const auto key = json.get<std::string>();
    for (const auto& entry : table) {
        if (entry.key == key) return entry;
    }
    fail("'", key, "' is not known");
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

StructureFrame structureFrameOf(const Json& json, const Extent& extent) {
    return {entryKeyed(json.at("structure"), structureTable).structure, frameOf(json, extent)};
}

std::string textOf(const Json& json) {
    return json.get<std::string>();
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
    read("rv_base_slice", settings.rvBaseSlice, wholeNumber);
    read("apex_slice", settings.apexSlice, wholeNumber);
    read("height_cm", settings.heightCm, [](const Json& value) { return value.get<double>(); });
    read("weight_kg", settings.weightKg, [](const Json& value) { return value.get<double>(); });
    read("heart_rate_bpm", settings.heartRateBpm,
         [](const Json& value) { return value.get<double>(); });
    for (const Json& slice : json.value("no_strain_slices", Json::array()))
        settings.noStrainSlices.insert(wholeNumber(slice));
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
            .firstUidDigest = json.at("first_uid_digest").get<std::string>()};
}

}  // namespace

Json stackJson(const work::Work& work, const KnownReferences& known) {
    ImageReference images = work.images;
    if (work.stack)
        images = known.contains(work.stack) ? known.at(work.stack) : referTo(*work.stack);
    return Json::object({{"images", imagesJson(images)},
                         {"made_by", work.madeBy},
                         {"saved_by_person", work.savedByPerson},
                         {"reader", work.reader},
                         {"comments", work.comments},
                         {"sex", work.sex},
                         {"age_years", orNull(work.ageYears)},
                         {"settings", settingsJson(work.settings, work.model)},
                         {"parameters", work.parameters},
                         {"lv", clickJson(work.lv)},
                         {"rv", clickJson(work.rv)},
                         {"strokes", listOf(work.strokes, strokeJson)},
                         {"marks", listOf(work.marks, markJson)},
                         {"makers", listOf(work.makers, makerJson)},
                         {"accepted", listOf(work.accepted, structureFrameJson)},
                         {"doubts", listOf(work.doubts, doubtJson)},
                         {"warnings", work.warnings},
                         {"long_axis", work.longAxis ? tracksJson(*work.longAxis) : Json()}});
}

Json placeJson(const ImagePlace& place) {
    return Json::object({{"absolute", place.absolute},
                         {"relative", place.relative},
                         {"file_size", place.fileSize}});
}

work::Work stackOf(const Json& json) {
    work::Work work{.images = imagesOf(json.at("images"))};
    const Extent& extent = work.images.extent;
    work.madeBy = textOf(json.at("made_by"));
    work.reader = json.value("reader", "");
    work.comments = json.value("comments", "");
    work.sex = json.value("sex", "");
    if (const Json age = json.value("age_years", Json()); !age.is_null())
        work.ageYears = age.get<double>();
    validatePatient(work);
    work.savedByPerson = json.at("saved_by_person").get<bool>();
    work.settings = settingsOf(json.at("settings"), extent);
    work.model = textOf(json.at("settings").at("model"));
    if (json.at("parameters").is_object()) work.parameters = json.at("parameters");
    work.lv = clickOf(json.at("lv"), extent);
    work.rv = clickOf(json.at("rv"), extent);
    work.strokes = readList(json, "strokes", [&](const Json& stroke) {
        const Json& label = stroke.at("label");
        return analysis::Stroke{
            label == "background" ? Background : entryKeyed(label, labelTable).label,
            markOf(stroke, extent)};
    });
    work.marks = readList(json, "marks", [&](const Json& mark) { return markOf(mark, extent); });
    const auto makers = readList(json, "makers", [&](const Json& made) {
        return std::pair(structureFrameOf(made, extent),
                         enumNamed<work::Maker>(made.at("maker"), makerNames));
    });
    work.makers = {makers.begin(), makers.end()};
    const auto accepted =
        readList(json, "accepted", [&](const Json& at) { return structureFrameOf(at, extent); });
    work.accepted = {accepted.begin(), accepted.end()};
    work.doubts = readList(json, "doubts", [&](const Json& doubt) {
        const auto [structure, frame] = structureFrameOf(doubt, extent);
        return analysis::Doubt{structure, frame,
                               static_cast<float>(numberWithin(doubt.at("spread_ml"), 0, 1e30)),
                               readList(doubt, "reasons", textOf)};
    });
    work.warnings = readList(json, "warnings", textOf);
    if (const Json* views = memberOf(json, "long_axis"); views != nullptr && !views->is_null())
        work.longAxis = tracksOf(*views);
    return work;
}

ImagePlace placeOf(const Json& json) {
    return {textOf(json.at("absolute")), textOf(json.at("relative")),
            static_cast<std::uint64_t>(numberWithin(json.at("file_size"), 0, 1e15))};
}

}  // namespace myofield::project
