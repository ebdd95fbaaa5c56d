#include "core/heart/strain/strain.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/base/segments.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/strain/wall_directions.hpp"

namespace myofield::strain {
namespace {

enum class Peak { Shortening, Thickening };

Curve curveOf(std::vector<double> percent, Peak kind) {
    const auto peak = kind == Peak::Shortening ? std::ranges::min_element(percent)
                                               : std::ranges::max_element(percent);
    Curve curve{.peak = *peak, .peakPhase = static_cast<int>(peak - percent.begin())};
    curve.percent = std::move(percent);
    return curve;
}

/// Sums of strain over some pixels, in one phase.
struct Sums {
    double along = 0;
    double across = 0;
    double pixels = 0;
    double folded = 0;

    void add(const Sums& more) {
        along += more.along;
        across += more.across;
        pixels += more.pixels;
        folded += more.folded;
    }
};

/// At 0 all the myocardium, then each segment.
using PhaseSums = std::array<Sums, segmentCount + 1>;

/// The strain along a unit vector e is |F e| - 1, with F = I + grad u.
PhaseSums sumsOf(const motion::Field& field, int slice, const std::vector<WallPixel>& wall,
                 const LabelVolume& segments) {
    constexpr double probeMm = 0.05;
    const Spacing& mm = field.lattice.spacing;
    const ImagePoint probe{probeMm / mm.x, probeMm / mm.y};
    const Vector3 perShift{mm.x / probeMm, mm.y / probeMm, mm.z / probeMm};
    PhaseSums sums{};
    for (const auto& [pixel, acrossX, acrossY] : wall) {
        const motion::Shift here = field.at({1.0 * pixel.x, 1.0 * pixel.y}, slice);
        const auto stretched = [&, at = pixel](double x, double y) {
            const motion::Shift there = field.at({at.x + x * probe.x, at.y + y * probe.y}, slice);
            return Vector3{x + (there.x - here.x) * perShift.x, y + (there.y - here.y) * perShift.y,
                           (there.z - here.z) * perShift.z};
        };
        const Vector3 across = stretched(acrossX, acrossY);
        const Vector3 along = stretched(-acrossY, acrossX);
        const Sums own{length(along) - 1, length(across) - 1, 1,
                       cross(across, along).z > 0 ? 0.0 : 1.0};
        sums[0].add(own);
        const int segment = segments.empty() ? 0 : segments(pixel.x, pixel.y, slice);
        if (segment >= 1 && segment <= segmentCount) sums[segment].add(own);
    }
    return sums;
}

/// The sums of each phase. The cycle's error is measured beside them, as it takes about as long.
std::vector<PhaseSums> sumsByPhase(const motion::Tracking& tracking, const LabelVolume& labels,
                                   Spacing spacing, const LabelVolume& segments, int threads,
                                   motion::CycleError& cycleError) {
    const int slices = labels.slices();
    std::vector<std::vector<WallPixel>> walls(slices);
    parallelFor(slices, threads, [&](int slice) {
        walls[slice] = wallPixels(maskOfLabel(labels.frame(slice), LvMyocardium), spacing);
    });
    std::vector<PhaseSums> frames(tracking.fields.size() * slices);
    parallelFor(static_cast<int>(frames.size()) + 1, threads, [&](int job) {
        if (job == 0) {
            cycleError = motion::cycleError(tracking, labels);
            return;
        }
        const int slice = (job - 1) % slices;
        frames[job - 1] =
            sumsOf(tracking.fields[(job - 1) / slices], slice, walls[slice], segments);
    });
    std::vector<PhaseSums> phases(tracking.fields.size());
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
        for (int part = 0; part <= segmentCount; ++part)
            phases[frame / slices][part].add(frames[frame][part]);
    }
    return phases;
}

Curve meanCurve(const std::vector<PhaseSums>& phases, int part, Peak kind, int reference) {
    if (phases[0][part].pixels == 0) return {};
    std::vector<double> percent(phases.size());
    std::ranges::transform(phases, percent.begin(), [&](const PhaseSums& phase) {
        const Sums& sums = phase[part];
        return 100 * (kind == Peak::Shortening ? sums.along : sums.across) / sums.pixels;
    });
    percent[reference] = 0;
    return curveOf(std::move(percent), kind);
}

bool holds(const LabelVolume& labels, Label label) {
    return std::ranges::find(labels, label) != labels.end();
}

/// For a long-axis view that has the cavity alone: label 3, or else a plain mask.
Curve alongCavity(const motion::Tracking& tracking, const LabelVolume& labels, Spacing spacing) {
    const bool labelled = holds(labels, LvCavity);
    Mask widest;
    int chosen = 0;
    for (int slice = 0; slice < labels.slices(); ++slice) {
        Mask cavity =
            labelled ? maskOfLabel(labels.frame(slice), LvCavity) : Mask(labels.frame(slice));
        if (countInside(cavity) <= countInside(widest)) continue;
        widest = std::move(cavity);
        chosen = slice;
    }
    return alongLine(tracking, endocardialLine(widest, spacing), chosen);
}

/// Peaks mean what users expect only from the phase in which the wall is longest.
void warnUnlessFromDiastole(Strain& strain) {
    constexpr double tolerablePercent = 3;
    const Curve& along =
        strain.longitudinal.percent.empty() ? strain.circumferential : strain.longitudinal;
    const auto longest = std::ranges::max_element(along.percent);
    if (*longest <= tolerablePercent) return;
    strain.warnings.push_back(
        concat("the reference phase is not end-diastole, so the peaks are not the usual ones: the "
               "wall is ",
               fixed(*longest, 0), "% longer in phase ", longest - along.percent.begin()));
}

void addWarnings(const std::vector<PhaseSums>& phases, Strain& strain) {
    double folded = 0;
    for (const PhaseSums& phase : phases)
        folded = std::max(folded, phase[0].folded / phase[0].pixels);
    if (folded > 0.01) {
        strain.warnings.push_back(concat("the field folds in up to ", fixed(100 * folded, 1),
                                         "% of the myocardium, so its strain is unreliable"));
    }
    const auto empty = std::ranges::count_if(strain.segments, [](const SegmentStrain& segment) {
        return segment.radial.percent.empty();
    });
    if (empty > 0)
        strain.warnings.push_back(concat(empty, " of the 16 segments hold no labelled myocardium"));
}

}  // namespace

void checkLabels(const Stack& stack, const LabelVolume& labels) {
    const Extent grid = stack.pixels.extent().onePhase();
    if (labels.extent() != grid) {
        fail("the labels are ", toText(labels.extent()), " but a phase of the cine is ",
             toText(grid));
    }
    if (stack.view == CardiacView::LongAxis) {
        if (countInside(labels) == 0) fail("the labels are empty in the reference phase");
    } else if (!holds(labels, LvMyocardium)) {
        fail("the labels hold no myocardium (label 2) in the reference phase");
    }
}

Strain measure(const motion::Tracking& tracking, const Stack& stack, const LabelVolume& labels,
               const LabelVolume& segments, int threads) {
    checkLabels(stack, labels);
    if (!segments.empty() && segments.extent() != labels.extent())
        fail("the segments and the labels differ in size");
    const int reference = tracking.reference;
    const Spacing& spacing = stack.geometry.spacing;
    const bool longAxis = stack.view == CardiacView::LongAxis;
    const bool hasWall = holds(labels, LvMyocardium);
    SegmentLayout layout;
    LabelVolume assigned;
    if (hasWall && segments.empty() && !longAxis) {
        layout = layOutSegments(labels, 0, stack.geometry);
        assigned = assignSegments(labels, 0, layout);
    }
    Strain strain{.reference = reference};
    const std::vector<PhaseSums> phases =
        sumsByPhase(tracking, labels, spacing, segments.empty() ? assigned : segments, threads,
                    strain.cycleError);
    if (strain.cycleError.closed > 1) {
        strain.warnings.push_back(concat("the contours end the cycle ",
                                         fixed(strain.cycleError.closed, 1),
                                         " pixels from their start, so the tracking is doubtful"));
    }
    strain.warnings.insert(strain.warnings.end(), layout.warnings.begin(), layout.warnings.end());
    if (!hasWall) {
        strain.longitudinal = alongCavity(tracking, labels, spacing);
        warnUnlessFromDiastole(strain);
        return strain;
    }

    (longAxis ? strain.longitudinal : strain.circumferential) =
        meanCurve(phases, 0, Peak::Shortening, reference);
    if (!longAxis) {
        strain.radial = meanCurve(phases, 0, Peak::Thickening, reference);
        strain.segments.reserve(segmentCount);
        for (int number = 1; number <= segmentCount; ++number) {
            strain.segments.push_back({number, segmentName(number),
                                       meanCurve(phases, number, Peak::Shortening, reference),
                                       meanCurve(phases, number, Peak::Thickening, reference)});
        }
    }
    addWarnings(phases, strain);
    warnUnlessFromDiastole(strain);
    return strain;
}

Curve alongLine(const motion::Tracking& tracking, const std::vector<ImagePoint>& line, int slice) {
    const auto lengthIn = [&](int phase) {
        const Contour moved = tracking.carry(line, slice, tracking.reference, phase);
        double sum = 0;
        for (std::size_t i = 1; i < moved.size(); ++i)
            sum += distanceMm(moved[i - 1], moved[i], tracking.fields[phase].lattice.spacing);
        return sum;
    };
    const double resting = lengthIn(tracking.reference);
    if (!(resting > 0)) fail("the long-axis contour is too short to measure");
    std::vector<double> percent(tracking.fields.size());
    for (int phase = 0; phase < std::ssize(percent); ++phase)
        percent[phase] = 100 * (lengthIn(phase) / resting - 1);
    return curveOf(std::move(percent), Peak::Shortening);
}

TrackedStrain trackAndMeasure(const Stack& stack, const LabelVolume& labels, int reference,
                              const motion::Options& options, const Backend& backend,
                              RunControl& control, const motion::TrackPreview& preview) {
    const RunTimer timer(backend, control);
    checkLabels(stack, labels);
    const Spacing& spacing = stack.geometry.spacing;
    TrackedStrain result{motion::track(stack.pixels, spacing,
                                       motion::requestAround(labels, spacing, reference), options,
                                       backend, control, preview)};
    if (result.tracking.summary.outcome != Outcome::Cancelled) {
        result.strain = measure(result.tracking, stack, labels, {}, backend.threads());
    }
    timer.stamp(result.tracking.summary);
    return result;
}

}  // namespace myofield::strain
