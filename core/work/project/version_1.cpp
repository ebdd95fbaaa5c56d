#include <set>

#include "core/base/masks.hpp"
#include "core/work/project/manifest.hpp"

// Format 1 held one stack. It listed corrected frames for both ventricles at once, and left it to
// the window's view to say which of them were carried, and that labels were imported.
namespace myofield::project {
namespace {

using work::FrameIndex;

std::set<FrameIndex> framesIn(const Json& list) {
    std::set<FrameIndex> frames;
    for (const Json& frame : list)
        frames.insert({wholeNumber(frame.at("slice")), wholeNumber(frame.at("phase"))});
    return frames;
}

/// The view's members were optional, and a malformed one cost only itself.
Json takeList(Json& view, const char* key, bool (*fits)(const Json&)) {
    Json list = view.value(key, Json::array());
    view.erase(key);
    return list.is_array() && std::ranges::all_of(list, fits) ? list : Json::array();
}

}  // namespace

Json upgradedManifest(Json old, const LabelVolume& labels, bool readersWork) {
    Json view = old.at("view").is_object() ? old.at("view") : Json::object();
    const bool fromWindow = view.contains("carried");
    const std::set<FrameIndex> corrected = framesIn(old.at("corrected"));
    const std::set<FrameIndex> carried = framesIn(takeList(view, "carried", [](const Json& frame) {
        return frame.contains("slice") && frame.contains("phase");
    }));
    Json warnings = takeList(view, "warnings", [](const Json& line) { return line.is_string(); });
    const auto notice =
        std::find(warnings.begin(), warnings.end(), "labels were imported from a file");
    const bool imported = notice != warnings.end();
    if (imported) warnings.erase(notice);
    // `analyze` stored the clicks that it found, and replaced every import that was not locked.
    const bool analysedSince = !fromWindow && !old.at("lv").is_null();

    Json& makers = old["makers"] = Json::array();
    Json& accepted = old["accepted"] = Json::array();
    const auto add = [&](FrameIndex frame, const char* maker, bool reviewed) {
        for (const StructureInfo& info : structureTable) {
            Json entry = {{"structure", info.key}, {"slice", frame.slice}, {"phase", frame.phase}};
            if (reviewed) accepted.push_back(entry);
            entry["maker"] = maker;
            makers.push_back(entry);
        }
    };
    std::set<FrameIndex> drawn = corrected;
    bool analysed = false;
    for (int phase = 0; !labels.empty() && phase < labels.phases(); ++phase) {
        const bool locked =
            std::ranges::count(corrected, phase, &FrameIndex::phase) == labels.slices();
        const bool labelled = countInside(labels.copyOfPhase(phase)) > 0;
        for (int slice = 0; slice < labels.slices(); ++slice) {
            const FrameIndex frame{slice, phase};
            const bool untouched = !corrected.contains(frame);
            if (imported && (locked || (labelled && untouched && !analysedSince))) {
                add(frame, "import", locked);
                drawn.erase(frame);
            } else if (untouched && countInside(labels.frame(slice, phase).values()) > 0) {
                analysed = true;
            }
        }
    }
    for (const FrameIndex frame : drawn)
        add(frame, carried.contains(frame) ? "carry" : "person", false);

    old["doubts"] = old.at("flags");
    for (Json& doubt : old["doubts"]) doubt.update({{"structure", "lv"}, {"spread_ml", 0}});
    old["made_by"] = analysed ? analysis::untrainedName : "";
    old["warnings"] = warnings;
    old["saved_by_person"] = readersWork;
    old.at("settings").update({{"rv_base_slice", nullptr}, {"model", "auto"}});
    Json& images = old.at("images");
    const auto firstUid = images.at("first_uid").get<std::string>();
    images["first_uid_digest"] = firstUid.empty() ? "" : digestOf(firstUid);
    const ImagePlace place{digestsOfPath(images.at("input").get<std::string>()),
                           digestsOfPath(images.at("relative_input").get<std::string>())};
    Json input = placeJson(place);
    input["file_size"] = images.at("file_size");
    return {{"input", input}, {"stacks", Json::array({old})}, {"view", view}};
}

}  // namespace myofield::project
