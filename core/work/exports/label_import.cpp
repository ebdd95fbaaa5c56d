#include "core/work/exports/label_import.hpp"

#include <set>
#include <tuple>

#include "core/base/error.hpp"
#include "core/base/structures.hpp"
#include "core/work/exports/label_anatomy.hpp"
#include "core/work/exports/label_meanings.hpp"
#include "core/work/exports/label_voxels.hpp"

namespace myofield::exports {
namespace {

/// A file whose patches have found their voxels, but not yet their phases or their meaning.
struct Placement {
    std::vector<PatchSource> sources;
    std::vector<std::vector<int>> phases;  ///< by patch; empty if the file does not say
    std::vector<PatchVoxels> voxels;
};

void checkPatient(const ForeignLabels& file, const Stack& stack) {
    const std::string& own = stack.subject.patientId;
    if (own.empty() || file.patientId.empty() || own == file.patientId) return;
    fail("it belongs to another patient ID: if one was anonymised, import it as stored");
}

/// One segment twice in one plane and phase means phases that the file does not number.
void checkPhasesAreTold(const ForeignLabels& file) {
    std::set<std::tuple<int, int, double, double, double>> seen;
    for (const LabelPatch& patch : file.patches) {
        const auto [x, y, z] = patch.origin;
        if (seen.emplace(std::ranges::max(patch.values), patch.phase, x, y, z).second) continue;
        fail("it holds several phases, but neither numbers them nor refers to these images");
    }
}

Placement placementOf(const ForeignLabels& file, const Stack& stack, const LabelMapping& mapping,
                      const ImportOptions& options, std::vector<std::string>& warnings) {
    Placement placement{sourcesOfPatches(file, stack)};
    const bool known = anySourceKnown(placement.sources);
    if (!known && !options.asStored) checkPatient(file, stack);
    placement.voxels = voxelsOfPatches(file, stack, placement.sources, mapping, options, warnings);
    placement.phases = statedPhases(file, stack, placement.sources);
    const bool untold = placement.phases.empty() || (!known && stack.pixels.phases() == 1);
    if (untold && !file.geometry && !file.holdsContours()) checkPhasesAreTold(file);
    return placement;
}

/// The file's most labelled phase. Where labels overlap the smaller is on top, so that a filled
/// epicardium does not hide the cavity, whichever number it has.
LabelVolume fullestPhase(const ForeignLabels& file, const Placement& placement,
                         const LabelMapping& mapping, const Extent& extent) {
    const auto phaseOf = [&](std::size_t i) {
        return placement.phases.empty() ? file.patches[i].phase : placement.phases[i].front();
    };
    std::map<int, std::size_t> counts;
    for (std::size_t i = 0; i < file.patches.size(); ++i)
        counts[phaseOf(i)] += placement.voxels[i].size();
    const int fullest =
        std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
    std::map<Label, std::vector<std::uint32_t>> indices;
    for (std::size_t i = 0; i < file.patches.size(); ++i) {
        if (phaseOf(i) != fullest) continue;
        for (const auto [index, value] : placement.voxels[i]) {
            const auto label = mapping.find(value);
            if (label != mapping.end() && label->second != Background)
                indices[label->second].push_back(index);
        }
    }
    std::array order{RvCavity, LvMyocardium, LvCavity};
    std::ranges::sort(order, std::greater(), [&](Label label) { return indices[label].size(); });
    LabelVolume labels(extent.onePhase());
    for (const Label label : order) {
        for (const std::uint32_t index : indices[label]) labels[index] = label;
    }
    return labels;
}

LabelMapping relabelled(LabelMapping mapping, const Relabelling& relabelling) {
    for (auto& [value, label] : mapping) label = relabelling[label];
    return mapping;
}

/// "1 is the LV myocardium, 2 the LV cavity"
std::string describeMapping(const LabelMapping& mapping) {
    std::vector<std::string> parts;
    for (const auto& [value, label] : mapping) {
        if (label != Background)
            parts.push_back(
                concat(value, parts.empty() ? " is the " : " the ", infoOf(label).name));
    }
    return join(parts, ", ");
}

/// Refuses values that nothing explains, and warns of those that are left out unasked.
void checkEveryValue(const ForeignLabels& file, const LabelMapping& mapping, bool given,
                     std::vector<std::string>& warnings) {
    for (const auto& [value, name] : file.names) {
        const auto label = mapping.find(value);
        if (label != mapping.end() && (given || label->second != Background)) continue;
        const std::string title = file.title(value);
        const std::string which = concat("label ", value, title.empty() ? "" : ", " + title + ",");
        if (!given && label == mapping.end()) {
            fail(which, " is not known: map each label to a structure, or to none");
        }
        warnings.push_back(which + " was left out");
    }
}

/// Bare numbers give way to the anatomy. The user's word stands. A file whose names or codes
/// contradict its anatomy is refused, since either may be wrong.
LabelMapping checkedMapping(const StatedMapping& stated, bool given,
                            const std::optional<Relabelling>& anatomy,
                            std::vector<std::string>& warnings) {
    if (anatomy == asLabelled) return stated.mapping;
    const std::string seen =
        anatomy ? "by their shapes, " + describeMapping(relabelled(stated.mapping, *anatomy))
                : "the wall does not enclose the LV cavity";
    if (given) {
        warnings.push_back("the labels may be swapped: " + seen);
        return stated.mapping;
    }
    if (!anatomy || !stated.byNumber) {
        fail("its ", stated.byNumber ? "numbers" : "names", " do not fit the anatomy (", seen,
             "): map each label to a structure, or to none");
    }
    warnings.push_back("the labels were renumbered: " + seen);
    return relabelled(stated.mapping, *anatomy);
}

void checkChosenPhases(const std::vector<int>& chosen, int own, int count) {
    if (std::ssize(chosen) != own) {
        fail("it has ", own, own == 1 ? " phase" : " phases", " and the images have ", count,
             own < count ? ": choose a phase for each" : "");
    }
    for (const int phase : chosen) {
        if (phase >= 0 && phase < count && std::ranges::count(chosen, phase) == 1) continue;
        fail("the phases chosen must differ, and lie from 0 to ", count - 1);
    }
}

/// Settles the phases of the patches. The user may move a single phase that the file states, since
/// some programs always refer to the first.
void applyChosenPhases(const ForeignLabels& file, const std::vector<int>& chosen, int count,
                       Placement& placement, Imported& imported) {
    std::set<int> stated;
    for (const std::vector<int>& phases : placement.phases)
        stated.insert(phases.begin(), phases.end());
    if (!stated.empty() && (chosen.empty() || std::ranges::equal(chosen, stated))) {
        // A file that has every phase speaks for its blank ones too.
        for (int phase = 0; !file.stackPhases && file.extent.phases == count && phase < count;
             ++phase) {
            stated.insert(phase);
        }
        imported.phases.assign(stated.begin(), stated.end());
        return;
    }
    const bool moved = !stated.empty();
    if (moved &&
        (stated.size() > 1 || (count > 1 && !file.stackPhases && file.extent.phases > 1))) {
        fail("it says itself which phases it holds: choose none");
    }
    checkChosenPhases(chosen, moved ? 1 : file.extent.phases, count);
    if (moved) {
        imported.warnings.push_back(concat("the labels say that they are of phase ",
                                           *stated.begin() + 1, ", but were put in phase ",
                                           chosen.front() + 1, " (counting from 1)"));
    }
    placement.phases.clear();
    for (const LabelPatch& patch : file.patches)
        placement.phases.push_back({chosen[moved ? 0 : patch.phase]});
    imported.phases = chosen;
    std::ranges::sort(imported.phases);
}

}  // namespace

LabelMapping guessMapping(const ForeignLabels& file, const Stack& stack) {
    const StatedMapping stated = statedMapping(file);
    if (!stated.byNumber) return stated.mapping;
    try {
        std::vector<std::string> ignored;
        const Placement placement =
            placementOf(file, stack, stated.mapping, {.resample = true}, ignored);
        const LabelVolume sample =
            fullestPhase(file, placement, stated.mapping, stack.pixels.extent());
        return relabelled(stated.mapping, labelsByAnatomy(sample, stack).value_or(asLabelled));
    } catch (const Error&) {
        return stated.mapping;  // placeLabels() will say why it does not fit
    }
}

bool needsPhases(const ForeignLabels& file, const Stack& stack) {
    try {
        return statedPhases(file, stack, sourcesOfPatches(file, stack)).empty();
    } catch (const Error&) {
        return false;  // placeLabels() will say why no choice would help
    }
}

Imported placeLabels(const ForeignLabels& file, const Stack& stack, const ImportOptions& options) {
    if (file.patches.empty()) fail("nothing is labelled in it");
    const Extent& extent = stack.pixels.extent();
    Imported imported{LabelVolume(extent)};
    const bool given = !options.mapping.empty();
    const StatedMapping stated = given ? StatedMapping{options.mapping} : statedMapping(file);
    Placement placement = placementOf(file, stack, stated.mapping, options, imported.warnings);
    checkEveryValue(file, stated.mapping, given, imported.warnings);
    const LabelVolume sample = fullestPhase(file, placement, stated.mapping, extent);
    const LabelMapping mapping =
        checkedMapping(stated, given, labelsByAnatomy(sample, stack), imported.warnings);

    std::vector<int> chosen = options.phases;
    if (placement.phases.empty() && chosen.empty() && file.extent.phases == 1) {
        chosen = {bestFittingPhase(fullestPhase(file, placement, mapping, extent), stack)};
        imported.warnings.push_back(
            concat("the labels do not say their phase, and were put in phase ", chosen.front() + 1,
                   " (counting from 1)", chosen.front() > 0 ? ", whose edges they fit best" : "",
                   ": choose the phase if that is wrong"));
    }
    applyChosenPhases(file, chosen, extent.phases, placement, imported);

    std::vector<Label> table(UINT16_MAX + 1);
    for (const auto& [value, label] : mapping) table.at(value) = label;
    for (std::size_t i = 0; i < file.patches.size(); ++i) {
        for (const int phase : placement.phases[i]) {
            std::uint8_t* labels = imported.labels.frame(0, phase).data;
            for (const auto [index, value] : placement.voxels[i]) {
                labels[index] = std::max<std::uint8_t>(labels[index], table[value]);
            }
        }
    }
    if (std::ranges::max(imported.labels) == Background)
        fail("none of its labels is mapped, or lies on the images");
    return imported;
}

}  // namespace myofield::exports
