#include "core/work/project/stored_views.hpp"

#include "core/base/error.hpp"

namespace myofield::project {
namespace {

using longaxis::Chambers;
using longaxis::Part;
using longaxis::partTable;
using longaxis::View;

Json viewJson(const View& view) {
    const ImageGrid& grid = view.grid;
    Json phases = Json::array();
    for (const longaxis::Outline& outline : view.phases) {
        Json parts = Json::object();
        for (const longaxis::PartInfo& info : partTable) {
            std::vector<double> numbers;
            for (const ImagePoint at : outline.*info.line)
                numbers.insert(numbers.end(), {at.x, at.y});
            if (!numbers.empty()) parts[info.key] = numbers;
        }
        phases.push_back(std::move(parts));
    }
    Json dragged = Json::array();
    for (const longaxis::Handle& handle : view.dragged) {
        dragged.push_back(Json::object(
            {{"part", infoOf(handle.part).key}, {"point", handle.point}, {"phase", handle.phase}}));
    }
    const auto triple = [](auto at) { return std::vector{at.x, at.y, at.z}; };
    return Json::object({{"pixel_digest", view.pixelDigest},
                         {"slice", view.slice},
                         {"columns", grid.columns},
                         {"rows", grid.rows},
                         {"spacing", triple(grid.spacing)},
                         {"origin", triple(grid.origin)},
                         {"x_direction", triple(grid.xDirection)},
                         {"y_direction", triple(grid.yDirection)},
                         {"ed_phase", view.edPhase},
                         {"wall_doubt", view.wallDoubt},
                         {"tricuspid_doubt", view.tricuspidDoubt},
                         {"atrium_doubt", view.atriumDoubt},
                         {"accepted", view.accepted},
                         {"left_out", view.leftOut},
                         {"dragged", dragged},
                         {"phases", phases}});
}

std::vector<double> coordinatesOf(const Json& json, int count) {
    constexpr double farthest = 1e6;
    auto numbers = json.get<std::vector<double>>();
    if (std::ssize(numbers) != count) fail("expected ", count, " numbers");
    for (const double number : numbers) {
        if (!(std::abs(number) <= farthest)) fail(number, " is out of range");
    }
    return numbers;
}

template <class Triple>
Triple storedTriple(const Json& json) {
    const std::vector<double> numbers = coordinatesOf(json, 3);
    return {numbers[0], numbers[1], numbers[2]};
}

int storedIndex(const Json& json, std::int64_t count) {
    const int index = wholeNumber(json);
    if (index < 0 || index >= count) fail(index, " is out of range");
    return index;
}

bool hasPart(Chambers chambers, Part part) {
    if (part == Part::Tricuspid) return chambers == Chambers::Four;
    if (part == Part::Aortomitral) return chambers == Chambers::Three;
    return part != Part::Atrium || chambers != Chambers::Three;
}

View storedView(const Json& json, Chambers chambers) {
    View view{.chambers = chambers,
              .slice = storedIndex(json.at("slice"), maxFrames),
              .pixelDigest = json.at("pixel_digest").get<std::string>(),
              .grid = {storedIndex(json.at("columns"), maxImageSide + 1),
                       storedIndex(json.at("rows"), maxImageSide + 1),
                       storedTriple<Spacing>(json.at("spacing")),
                       storedTriple<PatientPoint>(json.at("origin")),
                       storedTriple<Vector3>(json.at("x_direction")),
                       storedTriple<Vector3>(json.at("y_direction"))},
              .edPhase = storedIndex(json.at("ed_phase"), maxFrames),
              .wallDoubt = json.at("wall_doubt").get<std::string>(),
              .tricuspidDoubt = json.at("tricuspid_doubt").get<std::string>(),
              .atriumDoubt = json.at("atrium_doubt").get<std::string>(),
              .accepted = json.at("accepted").get<bool>(),
              .leftOut = json.at("left_out").get<bool>()};
    if (std::min(view.grid.spacing.x, view.grid.spacing.y) < 1e-6) fail("a pixel has no size");
    for (const Json& parts : json.at("phases")) {
        longaxis::Outline& outline = view.phases.emplace_back();
        for (const longaxis::PartInfo& info : partTable) {
            if (!hasPart(chambers, info.part)) continue;
            const std::vector<double> numbers = coordinatesOf(parts.at(info.key), 2 * info.points);
            for (std::size_t i = 0; i < numbers.size(); i += 2)
                (outline.*info.line).push_back({numbers[i], numbers[i + 1]});
        }
    }
    for (const Json& handle : json.at("dragged")) {
        const auto key = handle.at("part").get<std::string>();
        const auto* const info = std::ranges::find_if(
            partTable, [&](const longaxis::PartInfo& one) { return key == one.key; });
        if (info == partTable.end()) fail("'", key, "' is not known");
        view.dragged.insert({info->part, storedIndex(handle.at("point"), info->points),
                             storedIndex(handle.at("phase"), std::ssize(view.phases))});
    }
    return view;
}

}  // namespace

Json tracksJson(const longaxis::Tracks& tracks) {
    Json json = Json::object({{"cuts_base", tracks.cutsBase}});
    for (const View& view : tracks.views) json[keyOf(view.chambers)] = viewJson(view);
    return json;
}

std::shared_ptr<const longaxis::Tracks> tracksOf(const Json& json) {
    auto tracks = std::make_shared<longaxis::Tracks>();
    tracks->cutsBase = json.at("cuts_base").get<bool>();
    for (const Chambers chambers : longaxis::allChambers) {
        if (const Json* view = memberOf(json, keyOf(chambers))) {
            tracks->views.push_back(
                withContext(nameOf(chambers), [&] { return storedView(*view, chambers); }));
        }
    }
    return tracks;
}

}  // namespace myofield::project
