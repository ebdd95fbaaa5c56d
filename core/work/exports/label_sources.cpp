#include "core/work/exports/label_sources.hpp"

#include <algorithm>
#include <set>

#include "core/base/error.hpp"

namespace myofield::exports {
namespace {

using PhasesOfPatches = std::vector<std::vector<int>>;

std::vector<int> commonPhases(const std::vector<int>& a, const std::vector<int>& b) {
    std::vector<int> both;
    std::ranges::set_intersection(a, b, std::back_inserter(both));
    return both;
}

/// Whether some slice is labelled on two different images, so that the file has several phases.
bool labelsASliceTwice(const std::vector<PatchSource>& sources) {
    std::map<int, int> phaseOfSlice;
    return std::ranges::any_of(sources, [&](const PatchSource& source) {
        return source.single && source.slice &&
               phaseOfSlice.emplace(*source.slice, source.phases[0]).first->second !=
                   source.phases[0];
    });
}

PhasesOfPatches phasesOfOwnImages(const ForeignLabels& file, const Stack& stack,
                                  const std::vector<PatchSource>& sources) {
    std::set<int> sure;
    for (const PatchSource& source : sources) {
        if (source.phases.empty())
            fail("some of it was drawn on images that are not in this stack");
        if (source.phases.size() == 1) sure.insert(source.phases[0]);
    }
    const bool counted = file.extent.phases == stack.pixels.phases();
    PhasesOfPatches all;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        // An image that stands for several phases must not start a phase of one labelled slice.
        const std::vector<int> likely =
            commonPhases(sources[i].phases, counted ? std::vector{file.patches[i].phase}
                                                    : std::vector(sure.begin(), sure.end()));
        all.push_back(likely.empty() ? sources[i].phases : likely);
    }
    return all;
}

/// For a file of one volume. Its images say its phase only if they agree: dcmqi names every phase
/// of a slice, and a writer that names just one may have taken any.
std::optional<int> sharedPhase(const std::vector<PatchSource>& sources) {
    std::optional<std::vector<int>> shared;
    bool single = true;
    for (const PatchSource& source : sources) {
        if (source.phases.empty()) continue;
        shared = shared ? commonPhases(*shared, source.phases) : source.phases;
        single &= source.single;
    }
    if (!shared || shared->empty() || (shared->size() > 1 && !single)) return std::nullopt;
    return shared->front();
}

int phaseAtTime(const std::vector<double>& timesMs, double ms) {
    const auto nearest =
        std::ranges::min_element(timesMs, {}, [ms](double at) { return std::abs(at - ms); });
    return static_cast<int>(nearest - timesMs.begin());
}

}  // namespace

std::vector<PatchSource> sourcesOfPatches(const ForeignLabels& file, const Stack& stack) {
    std::multimap<std::string_view, int> framesOfFile;
    for (int i = 0; i < std::ssize(stack.sources); ++i) {
        const std::string& uid = stack.sources[i].sopInstanceUid;
        if (!uid.empty()) framesOfFile.emplace(uid, i);
    }
    std::vector<PatchSource> all;
    all.reserve(file.patches.size());
    for (const LabelPatch& patch : file.patches) {
        std::set<int> phases;
        std::set<int> slices;
        std::set<std::pair<std::string_view, int>> images;
        for (const ReferencedImage& image : patch.sources) {
            for (auto [at, end] = framesOfFile.equal_range(image.uid); at != end; ++at) {
                const int frame = stack.sources[at->second].frame;
                if (!image.frames.empty() && std::ranges::count(image.frames, frame) == 0) continue;
                phases.insert(at->second / stack.pixels.slices());
                slices.insert(at->second % stack.pixels.slices());
                images.emplace(image.uid, frame);
            }
        }
        all.push_back({{phases.begin(), phases.end()},
                       slices.size() == 1 ? std::optional(*slices.begin()) : std::nullopt,
                       images.size() == 1});
    }
    return all;
}

bool anySourceKnown(const std::vector<PatchSource>& sources) {
    return std::ranges::any_of(sources,
                               [](const PatchSource& source) { return !source.phases.empty(); });
}

PhasesOfPatches statedPhases(const ForeignLabels& file, const Stack& stack,
                             const std::vector<PatchSource>& sources) {
    const auto each = [&](const auto& phaseOf) {
        PhasesOfPatches all;
        for (const LabelPatch& patch : file.patches) all.push_back({phaseOf(patch)});
        return all;
    };
    const int count = stack.pixels.phases();
    const bool oneImageEach =
        anySourceKnown(sources) && std::ranges::all_of(sources, [](const PatchSource& source) {
            return source.single || source.phases.empty();
        });
    if (oneImageEach && (file.extent.phases > 1 || labelsASliceTwice(sources))) {
        return phasesOfOwnImages(file, stack, sources);
    }
    if (file.extent.phases == 1 && !file.stackPhases) {
        if (const std::optional<int> phase = sharedPhase(sources)) {
            return each([shared = *phase](const LabelPatch&) { return shared; });
        }
        const auto timed = [](const LabelPatch& patch) { return patch.triggerMs.has_value(); };
        if (!stack.phaseTimesMs.empty() && std::ranges::all_of(file.patches, timed)) {
            return each([&](const LabelPatch& patch) {
                return phaseAtTime(stack.phaseTimesMs, patch.triggerMs.value_or(0));
            });
        }
    }
    if (file.extent.phases == count || (file.stackPhases && file.extent.phases < count)) {
        return each([](const LabelPatch& patch) { return patch.phase; });
    }
    return {};
}

}  // namespace myofield::exports
