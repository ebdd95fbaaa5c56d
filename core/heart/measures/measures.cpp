#include "core/heart/measures/measures.hpp"

#include <array>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/measures/wall_measures.hpp"

namespace myofield::study {
namespace {

struct HumanRange {
    const char* name;
    const char* unit;
    double low;
    double high;

    bool holds(double value) const { return value >= low && value <= high; }
    /// The reader's value, else the header's if it is credible.
    std::optional<double> choose(std::optional<double> set, std::optional<double> header) const {
        return set || !header || !holds(*header) ? set : header;
    }
    void require(std::optional<double> value) const {
        if (!value || holds(*value)) return;
        throw UsageError(
            concat("the ", name, " must be from ", low, " to ", high, " ", unit, ", not ", *value));
    }
};

constexpr HumanRange heights{"height", "cm", 20, 280};
constexpr HumanRange weights{"weight", "kg", 0.3, 500};
constexpr HumanRange heartRates{"heart rate", "beats a minute", 10, 300};

/// Indexed by Label.
using Amounts = std::array<double, 4>;

Amounts countLabels(MaskView frame) {
    Amounts amounts{};
    for (const Label label : {RvCavity, LvMyocardium, LvCavity})
        amounts[label] = static_cast<double>(countLabel(frame.values(), label));
    return amounts;
}

/// Millilitres of each label, at (slice, phase).
Image<Amounts> frameVolumes(const Stack& stack, const LabelVolume& labels, Papillary papillary,
                            int threads) {
    Image<Amounts> volumes(labels.slices(), labels.phases());
    forEachFrame(labels.slices(), labels.phases(), threads, [&](int slice, int phase) {
        const MaskView frame = labels.frame(slice, phase);
        Amounts& amounts = volumes(slice, phase) = countLabels(frame);
        if (papillary == Papillary::Myocardium && amounts[LvCavity] > 0) {
            const auto muscle = papillaryPixels(stack.pixels.frame(slice, phase), frame).size();
            amounts[LvCavity] -= static_cast<double>(muscle);
            amounts[LvMyocardium] += static_cast<double>(muscle);
        }
        for (double& amount : amounts) amount *= stack.geometry.voxelMl(slice);
    });
    return volumes;
}

std::vector<double> curveOf(const Image<Amounts>& volumes, Label label, int first, int last) {
    std::vector<double> curve(volumes.rows());
    for (int phase = 0; phase < volumes.rows(); ++phase) {
        for (int slice = first; slice <= last; ++slice)
            curve[phase] += volumes(slice, phase)[label];
    }
    return curve;
}

int largestPhase(const std::vector<double>& curve) {
    return static_cast<int>(std::max_element(curve.begin(), curve.end()) - curve.begin());
}

/// Among the labelled phases other than `ed`; `ed` itself if there is none.
int smallestPhase(const std::vector<double>& curve, int ed) {
    int smallest = ed;
    for (int phase = 0; phase < std::ssize(curve); ++phase) {
        if (phase == ed || curve[phase] <= 0) continue;
        if (smallest == ed || curve[phase] < curve[smallest]) smallest = phase;
    }
    return smallest;
}

/// The first and the last slice that hold the structure in any phase; all, if none does.
std::pair<int, int> slicesHolding(const Image<Amounts>& volumes, Structure structure) {
    std::vector<int> holding;
    for (int slice = 0; slice < volumes.columns(); ++slice) {
        for (int phase = 0; phase < volumes.rows(); ++phase) {
            for (const LabelInfo& info : labelTable) {
                if (info.structure == structure && volumes(slice, phase)[info.label] > 0)
                    holding.push_back(slice);
            }
        }
    }
    if (holding.empty()) return {0, volumes.columns() - 1};
    return {holding.front(), holding.back()};
}

/// Sets the bases, the apex and the slices that count.
void findLimits(const Image<Amounts>& volumes, const Settings& settings, Measures& measures) {
    const bool baseFirst = measures.segments.baseFirst;
    const auto limit = [&](Ventricle& ventricle, std::optional<int> base) {
        ventricle.firstSlice = (baseFirst ? base : settings.apexSlice).value_or(0);
        ventricle.lastSlice =
            (baseFirst ? settings.apexSlice : base).value_or(volumes.columns() - 1);
    };
    const auto rvBase = settings.rvBaseSlice ? settings.rvBaseSlice : settings.baseSlice;
    limit(measures.lv, settings.baseSlice);
    limit(measures.rv, rvBase);
    const auto [first, last] = slicesHolding(volumes, Structure::Lv);
    const auto [rvFirst, rvLast] = slicesHolding(volumes, Structure::Rv);
    measures.baseSlice = settings.baseSlice.value_or(baseFirst ? first : last);
    measures.apexSlice = settings.apexSlice.value_or(baseFirst ? last : first);
    measures.rvBaseSlice = rvBase.value_or(baseFirst ? rvFirst : rvLast);
}

Ventricle ventricleOf(const Image<Amounts>& volumes, Structure structure,
                      const Measures& measures) {
    Ventricle ventricle = measures.of(structure);
    ventricle.volumeMl =
        curveOf(volumes, infoOf(structure).cavity, ventricle.firstSlice, ventricle.lastSlice);
    ventricle.edvMl = ventricle.volumeMl[measures.edPhase];
    const double esv = ventricle.volumeMl[measures.esPhase];
    if (measures.esPhase == measures.edPhase || ventricle.edvMl <= 0 || esv <= 0) return ventricle;
    const double sv = ventricle.edvMl - esv;
    ventricle.esvMl = esv;
    ventricle.svMl = sv;
    ventricle.efPercent = 100 * sv / ventricle.edvMl;
    if (measures.heartRateBpm) ventricle.outputLPerMin = sv * *measures.heartRateBpm / 1000;
    return ventricle;
}

void addWarnings(const std::vector<double>& wallMl, Measures& measures) {
    const auto warn = [&](const auto&... parts) { measures.warnings.push_back(concat(parts...)); };
    const std::vector<double>& curve = measures.lv.volumeMl;
    const auto blank = std::count(curve.begin(), curve.end(), 0.0);
    if (blank == std::ssize(curve))
        return warn("no LV cavity is labelled in the slices that count");
    if (curve.size() == 1) {
        warn("the input has one phase, which is taken as ED: there is no ESV, SV or EF");
    } else if (blank > 0) {
        warn(blank, " of ", curve.size(), " phases have no LV cavity, and cannot be ED or ES");
    } else if (measures.edPhase == measures.esPhase) {
        warn("ED and ES are the same phase: there is no ESV, SV or EF");
    }
    if (measures.lv.svMl.value_or(0) < 0) warn("the LV is larger at ES than at ED");
    if (measures.rv.svMl.value_or(0) < 0) warn("the RV is larger at ES than at ED");
    if (measures.lv.efPercent && measures.rv.efPercent) {
        const double left = measures.lv.svMl.value_or(0);
        const double right = measures.rv.svMl.value_or(0);
        if (std::min(left, right) >= 0 && std::max(left, right) > 2 * std::min(left, right)) {
            warn("the stroke volume is ", fixed(left, 0), " ml in the LV but ", fixed(right, 0),
                 " ml in the RV: check the contours, unless a valve leaks or there is a shunt");
        }
    }
    if (curve.size() > 1 && measures.lv.efPercent && wallMl[measures.edPhase] > 0) {
        const double change = wallMl[measures.esPhase] / wallMl[measures.edPhase] - 1;
        if (std::abs(change) > 0.2) {
            warn("the LV's mass changes by ", fixed(100 * change, 0),
                 "% from ED to ES: check the wall");
        }
    }
    const auto counted =
        std::count_if(measures.segments.slices.begin(), measures.segments.slices.end(),
                      [](const auto& slice) { return slice.ring >= 0; });
    if (counted > 0 && counted < 4) {
        warn("the LV lies in only ", counted, counted == 1 ? " slice" : " slices",
             ": its volumes may not cover the whole ventricle");
    }
    for (const std::string& warning : measures.segments.warnings) warn(warning);
}

}  // namespace

void validate(const Settings& settings, const Extent& extent) {
    const auto requireIndex = [](const char* name, std::optional<int> index, int count) {
        if (!index || (*index >= 0 && *index < count)) return;
        throw UsageError(concat("the ", name, " must be from 0 to ", count - 1, ", not ", *index));
    };
    requireIndex("ED phase", settings.edPhase, extent.phases);
    requireIndex("ES phase", settings.esPhase, extent.phases);
    requireIndex("base slice", settings.baseSlice, extent.slices);
    requireIndex("RV base slice", settings.rvBaseSlice, extent.slices);
    requireIndex("apex slice", settings.apexSlice, extent.slices);
    for (const int slice : settings.noStrainSlices)
        requireIndex("slice left out of strain", slice, extent.slices);
    heights.require(settings.heightCm);
    weights.require(settings.weightKg);
    heartRates.require(settings.heartRateBpm);
}

std::optional<double> Measures::indexed(std::optional<double> value) const {
    if (!value || !bsaM2) return std::nullopt;
    return *value / *bsaM2;
}

Measures measure(const Stack& stack, const LabelVolume& labels, const Settings& settings,
                 int threads) {
    const Extent& extent = stack.pixels.extent();
    if (labels.empty()) return measure(stack, LabelVolume(extent), settings, threads);
    if (labels.extent() != extent) {
        fail("the labels are ", toText(labels.extent()), ", but the images ", toText(extent));
    }
    validate(settings, extent);

    Measures measures{.papillary = settings.papillary};
    measures.heightCm = heights.choose(settings.heightCm, stack.subject.heightCm);
    measures.weightKg = weights.choose(settings.weightKg, stack.subject.weightKg);
    measures.heartRateBpm = heartRates.choose(settings.heartRateBpm, stack.heartRateBpm);
    if (measures.heightCm && measures.weightKg) {
        measures.bsaM2 = std::sqrt(*measures.heightCm * *measures.weightKg / 3600);  // Mosteller
    }

    const Image<Amounts> volumes = frameVolumes(stack, labels, settings.papillary, threads);
    const auto layOut = [&](int phase) {
        return layOutSegments(labels, phase, stack.geometry, settings.baseSlice, settings.apexSlice,
                              threads);
    };
    // Which end is the base must be known before the limits can apply.
    const int widest = largestPhase(curveOf(volumes, LvCavity, 0, extent.slices - 1));
    measures.segments = layOut(widest);
    findLimits(volumes, settings, measures);
    const int first = measures.lv.firstSlice;
    const int last = measures.lv.lastSlice;

    const std::vector<double> cavity = curveOf(volumes, LvCavity, first, last);
    const std::vector<double> wall = curveOf(volumes, LvMyocardium, first, last);
    measures.edPhase = settings.edPhase.value_or(largestPhase(cavity));
    measures.esPhase = settings.esPhase.value_or(smallestPhase(cavity, measures.edPhase));
    measures.lv = ventricleOf(volumes, Structure::Lv, measures);
    measures.rv = ventricleOf(volumes, Structure::Rv, measures);
    measures.massG = wall[measures.edPhase] * myocardiumGramsPerMl;

    if (measures.edPhase != widest) measures.segments = layOut(measures.edPhase);
    const auto thickness = wallThicknessMm(labels, std::array{measures.edPhase, measures.esPhase},
                                           measures.segments, threads);
    measures.edThicknessMm = thickness[0];
    measures.esThicknessMm = measures.esPhase == measures.edPhase
                                 ? std::vector<double>(segmentCount, NAN)
                                 : thickness[1];
    addWarnings(wall, measures);
    return measures;
}

LabelVolume withPapillaryMuscles(const Stack& stack, LabelVolume labels) {
    for (int phase = 0; phase < labels.phases(); ++phase) {
        for (int slice = 0; slice < labels.slices(); ++slice) {
            const ImageView<std::uint8_t> frame = labels.frame(slice, phase);
            for (const std::size_t i : papillaryPixels(stack.pixels.frame(slice, phase), frame)) {
                frame.data[i] = LvMyocardium;
            }
        }
    }
    return labels;
}

}  // namespace myofield::study
