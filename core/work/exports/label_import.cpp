#include "core/work/exports/label_import.hpp"

#include <array>
#include <set>

#include "core/base/error.hpp"
#include "core/work/exports/grid_fit.hpp"

namespace myofield::exports {
namespace {

/// The frames of a stack, by the DICOM images that they came from.
class FramesBySource {
public:
    explicit FramesBySource(const Stack& stack) {
        for (int i = 0; i < std::ssize(stack.sources); ++i) {
            const FrameSource& source = stack.sources[i];
            if (!source.sopInstanceUid.empty())
                frames_[source.sopInstanceUid][source.frame].push_back(i);
        }
    }

    /// As indices of Stack::sources. One image stands for several where a slice has too few phases.
    std::span<const int> of(const LabelPatch& patch) const {
        const auto file = frames_.find(patch.sourceUid);
        if (file == frames_.end() || (!patch.sourceFrame && file->second.size() > 1)) return {};
        const auto frame =
            patch.sourceFrame ? file->second.find(*patch.sourceFrame) : file->second.begin();
        return frame == file->second.end() ? std::span<const int>() : frame->second;
    }
    bool knowsAny(const ForeignLabels& file) const {
        return std::ranges::any_of(file.patches,
                                   [&](const LabelPatch& patch) { return !of(patch).empty(); });
    }

private:
    std::map<std::string, std::map<int, std::vector<int>>> frames_;
};

bool hasTriggerTimes(const ForeignLabels& file, const Stack& stack) {
    return file.extent.phases == 1 && !stack.phaseTimesMs.empty() &&
           std::ranges::all_of(file.patches,
                               [](const LabelPatch& patch) { return patch.triggerMs.has_value(); });
}

/// The stack's phase for each of the file's; none if each patch tells its own.
std::vector<int> phaseTargets(const ForeignLabels& file, const Stack& stack,
                              const ImportOptions& options, std::vector<std::string>& warnings) {
    const int count = stack.pixels.phases();
    std::vector<int> targets = options.phases;
    if (!needsPhases(file, stack)) {
        if (!targets.empty() && (count > 1 || targets != std::vector{0})) {
            fail("it says itself which phases it holds: choose none");
        }
        return {};
    }
    if (targets.empty() && file.extent.phases == 1) {
        warnings.emplace_back("the labels do not say their phase, and were put in phase 0");
        return {0};
    }
    if (std::ssize(targets) != file.extent.phases) {
        fail("it has ", file.extent.phases, file.extent.phases == 1 ? " phase" : " phases",
             " and the images have ", count,
             file.extent.phases < count ? ": choose a phase for each" : "");
    }
    for (const int phase : targets) {
        if (phase >= 0 && phase < count && std::ranges::count(targets, phase) == 1) continue;
        fail("the phases chosen must differ, and lie from 0 to ", count - 1);
    }
    return targets;
}

std::vector<int> phasesOfImages(std::span<const int> frames, const LabelPatch& patch,
                                const ForeignLabels& file, const Extent& extent) {
    if (frames.empty()) fail("some of it was drawn on images that are not in this stack");
    std::vector<int> phases(frames.size());
    std::ranges::transform(frames, phases.begin(), [&](int i) { return i / extent.slices; });
    const bool counted = file.extent.phases == extent.phases;
    return counted && std::ranges::count(phases, patch.phase) > 0 ? std::vector{patch.phase}
                                                                  : phases;
}

int phaseAtTime(const std::vector<double>& timesMs, double ms) {
    const auto nearest =
        std::ranges::min_element(timesMs, {}, [ms](double at) { return std::abs(at - ms); });
    return static_cast<int>(nearest - timesMs.begin());
}

/// Nothing means that the voxels are taken in their order.
std::optional<GridFit> fitOf(const ForeignLabels& file, const Stack& stack, bool knownImages,
                             bool asStored, std::vector<std::string>& warnings) {
    const Extent& extent = stack.pixels.extent();
    const bool sameSize = file.extent.columns == extent.columns &&
                          file.extent.rows == extent.rows &&
                          (file.geometry ? file.extent.slices == extent.slices : knownImages);
    const bool located =
        stack.geometry.oriented && std::ranges::all_of(file.patches, &LabelPatch::located);
    // A writer that copies an image's affine may set the voxel size anew, and so differently.
    const auto& own = stack.geometry.nifti;
    const bool sameAffine = own && own->sformCode > 0 && file.geometry && file.geometry->nifti &&
                            file.geometry->nifti->sform == own->sform;
    if (sameSize && (asStored || sameAffine || !located)) {
        if (!asStored && !located && stack.geometry.oriented && file.geometry) {
            warnings.emplace_back("the labels carry no position, and were taken as stored");
        }
        return std::nullopt;
    }
    if (!located) {
        fail("it cannot be placed: there are no positions to go by, and it is not ",
             file.geometry ? "of the images' size, " : "drawn on these images, which are ",
             toText(extent.onePhase()));
    }
    try {
        return GridFit(file, stack);
    } catch (const Error& error) {
        fail(error.what(), sameSize ? ": if only its header is wrong, import it as stored"
                                    : ": resample it to their grid, if it belongs to them");
    }
}

/// Indexed by the file's values.
std::vector<Label> lookUpTable(const ForeignLabels& file, const LabelMapping& given,
                               std::vector<std::string>& warnings) {
    const LabelMapping mapping = given.empty() ? guessMapping(file) : given;
    std::vector<Label> table(UINT16_MAX + 1);
    for (const auto& [value, name] : file.names) {
        if (const auto found = mapping.find(value); found != mapping.end()) {
            table[value] = found->second;
            continue;
        }
        const std::string which = concat("label ", value, name.empty() ? "" : ", " + name + ",");
        if (given.empty()) fail(which, " is not known: map each label to a structure, or to none");
        warnings.push_back(which + " was left out");
    }
    return table;
}

/// The LV cavity borders mostly on the wall. Programs that number it 1 are common.
bool ventriclesLookSwapped(const LabelVolume& labels) {
    std::array<double, 4> border{};
    std::array<double, 4> onWall{};
    for (std::size_t i = 1; i < labels.size(); ++i) {
        if (labels[i] == labels[i - 1]) continue;
        for (const auto& [own, other] : {std::pair{i, i - 1}, {i - 1, i}}) {
            ++border[labels[own]];
            onWall[labels[own]] += labels[other] == LvMyocardium;
        }
    }
    return onWall[RvCavity] > 0.75 * border[RvCavity] && onWall[LvCavity] <= 0.6 * border[LvCavity];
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

void checkPatient(const ForeignLabels& file, const Stack& stack) {
    const std::string& own = stack.subject.patientId;
    if (own.empty() || file.patientId.empty() || own == file.patientId) return;
    fail("it belongs to another patient ID: if one was anonymised, import it as stored");
}

}  // namespace

bool needsPhases(const ForeignLabels& file, const Stack& stack) {
    return file.extent.phases != stack.pixels.phases() && !hasTriggerTimes(file, stack) &&
           !FramesBySource(stack).knowsAny(file);
}

Imported placeLabels(const ForeignLabels& file, const Stack& stack, const ImportOptions& options) {
    const Extent& extent = stack.pixels.extent();
    Imported imported{LabelVolume(extent)};
    const FramesBySource sources(stack);
    const bool known = sources.knowsAny(file);
    if (!known && !options.asStored) checkPatient(file, stack);
    const std::optional<GridFit> fit =
        fitOf(file, stack, known, options.asStored, imported.warnings);
    const std::vector<int> targets = phaseTargets(file, stack, options, imported.warnings);
    const std::vector<Label> table = lookUpTable(file, options.mapping, imported.warnings);

    std::set<int> covered(targets.begin(), targets.end());
    for (int phase = 0; file.extent.phases == extent.phases && phase < extent.phases; ++phase) {
        covered.insert(phase);
    }
    const bool timed = hasTriggerTimes(file, stack);
    if (!known && !timed && !file.geometry) checkPhasesAreTold(file);
    for (const LabelPatch& patch : file.patches) {
        std::vector<int> phases{targets.empty() ? patch.phase : targets[patch.phase]};
        if (timed) phases = {phaseAtTime(stack.phaseTimesMs, patch.triggerMs.value_or(0))};
        if (known) phases = phasesOfImages(sources.of(patch), patch, file, extent);
        covered.insert(phases.begin(), phases.end());
        const int slice =
            known ? sources.of(patch).front() % extent.slices : patch.slice.value_or(0);
        for (int y = 0; y < patch.values.rows(); ++y) {
            for (int x = 0; x < patch.values.columns(); ++x) {
                const Label label = table[patch.values(x, y)];
                if (label == Background) continue;
                const VoxelIndex at =
                    fit ? fit->voxelOf(patch, x, y)
                        : VoxelIndex{patch.corner.x + x, patch.corner.y + y, slice};
                for (const int phase : phases) {
                    std::uint8_t& value = imported.labels(at.x, at.y, at.slice, phase);
                    value = std::max<std::uint8_t>(value, label);
                }
            }
        }
    }
    imported.phases.assign(covered.begin(), covered.end());
    if (std::ranges::max(imported.labels) == Background) fail("none of its labels is mapped");
    if (ventriclesLookSwapped(imported.labels)) {
        imported.warnings.emplace_back(
            "the wall surrounds what was imported as the RV: the ventricles may be swapped");
    }
    return imported;
}

}  // namespace myofield::exports
