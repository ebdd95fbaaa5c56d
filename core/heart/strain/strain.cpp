#include "core/heart/strain/strain.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/strain/curves.hpp"
#include "core/heart/strain/wall_directions.hpp"
#include "core/methods/motion/probe.hpp"

namespace myofield::strain {
namespace {

/// A mean over less than this share of a segment, or of the wall, does not stand for it.
constexpr double leastTrackedShare = 0.2;

/// Weighted sums of strain over some pixels, in one phase.
struct Sums {
    double along = 0;
    double across = 0;
    double weight = 0;
    double pixels = 0;
    double folded = 0;

    void add(const Sums& more) {
        along += more.along;
        across += more.across;
        weight += more.weight;
        pixels += more.pixels;
        folded += more.folded;
    }
    double trackedShare() const { return pixels > 0 ? weight / pixels : 0; }
};

/// At 0 all the myocardium, then each segment.
using PhaseSums = std::array<Sums, segmentCount + 1>;

struct CountedPixel {
    WallPixel wall;
    motion::Probe probe;
    double weight = 1;
    int segment = 0;
};

std::vector<CountedPixel> countedPixels(const LabelVolume& labels, int slice,
                                        const motion::Lattice& lattice, const Coverage& coverage) {
    std::vector<CountedPixel> pixels;
    if (coverage.excludedSlices.contains(slice)) return pixels;
    for (const WallPixel& own :
         wallPixels(maskOfLabel(labels.frame(slice), LvMyocardium), lattice.spacing)) {
        const auto [x, y] = own.pixel;
        pixels.push_back(
            {own,
             {lattice, {1.0 * x, 1.0 * y}, slice},
             coverage.tracked.empty() ? 1 : coverage.tracked(x, y, slice),
             coverage.segments ? coverage.segments->segmentAt({1.0 * x, 1.0 * y}, slice) : 0});
    }
    return pixels;
}

/// What is found for each slice before it is known which of them count.
struct SliceFindings {
    std::vector<CountedPixel> wall;
    std::vector<motion::CycleError> cycleErrors;
    std::vector<double> rvLengths;  ///< of its free wall, by phase
};

std::vector<SliceFindings> findingsOf(const motion::Tracking& tracking, const Stack& stack,
                                      const LabelVolume& labels, const Coverage& coverage,
                                      int threads) {
    std::vector<SliceFindings> all(labels.slices());
    // One task for each of the three keeps more threads busy than there are slices.
    parallelFor(3 * labels.slices(), threads, [&](int task) {
        const auto [kind, slice] = std::div(task, labels.slices());
        const MaskView frame = labels.frame(slice);
        SliceFindings& own = all[slice];
        if (kind == 0)
            own.wall = countedPixels(labels, slice, tracking.fields[0].lattice, coverage);
        if (kind == 1) own.cycleErrors = motion::cycleErrors(tracking, frame, slice);
        if (kind == 2) {
            own.rvLengths = lengthsOf(
                tracking,
                rvFreeWallLine(frame, stack.geometry.spacing, stack.view == CardiacView::LongAxis),
                slice);
        }
    });
    return all;
}

struct FrameSums {
    PhaseSums parts{};
    double turn = 0;  ///< of the rotation that best fits the wall's motion, in radians
};

/// The strain along a unit vector e is |F e| - 1, with F = I + grad u.
FrameSums sumsOf(const motion::Field& field, const std::vector<CountedPixel>& pixels) {
    const Spacing& mm = field.lattice.spacing;
    FrameSums sums;
    Vector3 sumBefore, sumAfter;
    double crossed = 0, aligned = 0;
    for (const auto& [wall, probe, weight, segment] : pixels) {
        Sums own{.weight = weight, .pixels = 1};
        if (weight > 0) {
            const ImagePoint at{1.0 * wall.pixel.x, 1.0 * wall.pixel.y};
            const motion::LocalMotion local = probe.read(field);
            const Vector3 across = wall.acrossX * local.xAxis + wall.acrossY * local.yAxis;
            const Vector3 along = wall.acrossX * local.yAxis - wall.acrossY * local.xAxis;
            own.along = weight * (length(along) - 1);
            own.across = weight * (length(across) - 1);
            own.folded = cross(across, along).z > 0 ? 0 : weight;

            const Vector3 before{at.x * mm.x, at.y * mm.y, 0};
            const Vector3 after = before + Vector3{local.shift.x, local.shift.y, 0};
            sumBefore = sumBefore + weight * before;
            sumAfter = sumAfter + weight * after;
            crossed += weight * cross(before, after).z;
            aligned += weight * dot(before, after);
        }
        sums.parts[0].add(own);
        if (segment > 0) sums.parts[segment].add(own);
    }
    if (const double weight = sums.parts[0].weight; weight > 0) {
        sums.turn = std::atan2(crossed - cross(sumBefore, sumAfter).z / weight,
                               aligned - dot(sumBefore, sumAfter) / weight);
    }
    return sums;
}

/// What the wall of every slice adds up to.
struct WallSums {
    std::vector<PhaseSums> phases;
    std::vector<SliceTurn> turns;  ///< of the slices that are mostly tracked
};

WallSums sumsOfWall(const motion::Tracking& tracking, const std::vector<SliceFindings>& found,
                    int threads) {
    const auto slices = static_cast<int>(found.size());
    const auto phases = static_cast<int>(tracking.fields.size());
    std::vector<FrameSums> frames(tracking.fields.size() * slices);
    forEachFrame(slices, phases, threads, [&](int slice, int phase) {
        vectorised([&] {
            frames[phase * slices + slice] = sumsOf(tracking.fields[phase], found[slice].wall);
        });
    });
    WallSums sums{std::vector<PhaseSums>(phases)};
    for (int slice = 0; slice < slices; ++slice) {
        SliceTurn turn{slice, frames[slice].parts[0].weight, std::vector<double>(phases)};
        for (int phase = 0; phase < phases; ++phase) {
            const FrameSums& frame = frames[phase * slices + slice];
            turn.radians[phase] = frame.turn;
            for (int part = 0; part <= segmentCount; ++part)
                sums.phases[phase][part].add(frame.parts[part]);
        }
        if (frames[slice].parts[0].trackedShare() >= 0.5) sums.turns.push_back(std::move(turn));
    }
    return sums;
}

/// For a long-axis view that has the cavity alone: label 3, or else a plain mask.
Curve alongCavity(const motion::Tracking& tracking, const LabelVolume& labels, Spacing spacing) {
    const bool labelled = holdsLabel(labels, LvCavity);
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

/// The whole wall is that of the segments, so that global and segmental figures agree.
void leaveOutUnsegmented(const SegmentLayout& layout, Volume<float>& tracked) {
    if (tracked.empty()) return;
    for (int slice = 0; slice < tracked.slices(); ++slice) {
        if (layout.slices[slice].ring < 0) std::ranges::fill(tracked.frame(slice), 0.0F);
    }
}

LabelVolume leftOutOf(const LabelVolume& labels, const Coverage& coverage, int threads) {
    auto leftOut = LabelVolume::unset(labels.extent());
    parallelFor(labels.slices(), threads, [&](int slice) {
        std::ranges::fill(leftOut.frame(slice), 0);
        const bool excluded = coverage.excludedSlices.contains(slice);
        if (!excluded && coverage.tracked.empty()) return;
        const Region region = regionOfLabel(labels.frame(slice), LvMyocardium);
        for (int y = region.y; y < region.y + region.rows; ++y) {
            for (int x = region.x; x < region.x + region.columns; ++x) {
                if (labels(x, y, slice) != LvMyocardium) continue;
                leftOut(x, y, slice) = excluded || coverage.tracked(x, y, slice) < 0.5F;
            }
        }
    });
    return leftOut;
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
               fixed(*longest, 0), "% longer in phase ", longest - along.percent.begin() + 1,
               " (counted from 1)"));
}

void warnOfGaps(const std::vector<PhaseSums>& phases, Strain& strain) {
    double folded = 0;
    for (const PhaseSums& phase : phases)
        folded = std::max(folded, phase[0].folded / phase[0].weight);
    if (folded > 0.01) {
        strain.warnings.push_back(concat("the field folds in up to ", fixed(100 * folded, 1),
                                         "% of the myocardium, so its strain is unreliable"));
    }
    int unlabelled = 0;
    std::vector<std::string> lost;
    for (const SegmentStrain& segment : strain.segments) {
        if (phases[0][segment.number].pixels == 0) {
            ++unlabelled;
        } else if (segment.radial.percent.empty()) {
            lost.push_back(segment.name);
        }
    }
    if (unlabelled > 0)
        strain.warnings.push_back(
            concat(unlabelled, " of the 16 segments hold no labelled myocardium",
                   strain.excludedSlices.empty() ? "" : " in the slices that count for strain"));
    if (!lost.empty()) {
        strain.warnings.push_back(
            concat("these segments have no strain, as their wall opens or leaves the slice during "
                   "the heartbeat: ",
                   join(lost, ", ")));
    }
}

void addCycleError(const std::vector<SliceFindings>& found, const std::vector<int>& slices,
                   Strain& strain) {
    std::vector<double> closed;
    std::vector<double> open;
    for (const int slice : slices) {
        for (const motion::CycleError& error : found[slice].cycleErrors) {
            closed.push_back(error.closed);
            open.push_back(error.open);
        }
    }
    strain.cycleError = {mean(closed), mean(open)};
    if (strain.cycleError.closed <= 1) return;
    strain.warnings.push_back(concat("the contours end the cycle ",
                                     fixed(strain.cycleError.closed, 1),
                                     " pixels from their start, so the tracking is doubtful"));
}

/// The mean of the segments' radial strain, as wall thickening is averaged. A mean over pixels
/// would favour the thickest wall, which thickens least. Only a sliver of a segment counts for
/// less.
std::vector<double> radialOverSegments(const std::vector<PhaseSums>& phases) {
    const double enough = phases[0][0].weight / (2 * segmentCount);
    std::vector<double> percent(phases.size());
    double weights = 0;
    for (int part = 1; part <= segmentCount; ++part) {
        const double weight = std::min(phases[0][part].weight, enough);
        if (weight == 0) continue;
        weights += weight;
        for (std::size_t i = 0; i < phases.size(); ++i)
            percent[i] += 100 * weight * phases[i][part].across / phases[i][part].weight;
    }
    if (weights == 0) return {};
    for (double& value : percent) value /= weights;
    return percent;
}

void addWallCurves(const WallSums& sums, const Stack& stack, Strain& strain) {
    const auto curve = [&](int part, Peak kind) -> Curve {
        if (sums.phases[0][part].trackedShare() < leastTrackedShare) return {};
        std::vector<double> percent(sums.phases.size());
        std::ranges::transform(sums.phases, percent.begin(), [&](const PhaseSums& phase) {
            const Sums& own = phase[part];
            return 100 * (kind == Peak::Shortening ? own.along : own.across) / own.weight;
        });
        return curveOf(std::move(percent), kind, strain.reference, stack.phaseTimesMs);
    };
    strain.trackedPercent = 100 * sums.phases[0][0].trackedShare();
    if (stack.view == CardiacView::LongAxis) {
        strain.longitudinal = curve(0, Peak::Shortening);
        return;
    }
    strain.circumferential = curve(0, Peak::Shortening);
    strain.radial = curve(0, Peak::Thickening);
    if (std::vector<double> even = radialOverSegments(sums.phases);
        !even.empty() && !strain.radial.percent.empty())
        strain.radial =
            curveOf(std::move(even), Peak::Thickening, strain.reference, stack.phaseTimesMs);
    strain.segments.reserve(segmentCount);
    for (int number = 1; number <= segmentCount; ++number) {
        strain.segments.push_back({number, segmentName(number), curve(number, Peak::Shortening),
                                   curve(number, Peak::Thickening),
                                   100 * sums.phases[0][number].trackedShare()});
    }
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
    } else if (!holdsLabel(labels, LvMyocardium)) {
        fail("the labels hold no myocardium (label 2) in the reference phase");
    }
}

Strain measure(const motion::Tracking& tracking, const Stack& stack, const LabelVolume& labels,
               Coverage coverage, int threads) {
    checkLabels(stack, labels);
    if (labels.extent() != tracking.fields.at(0).extent)
        fail("the fields are not on the labels' grid");
    const Spacing& spacing = stack.geometry.spacing;
    const bool longAxis = stack.view == CardiacView::LongAxis;
    Strain strain{.reference = tracking.reference, .excludedSlices = coverage.excludedSlices};
    if (!longAxis && !coverage.segments) {
        coverage.segments = layOutSegments(labels, 0, stack.geometry);
        strain.warnings = coverage.segments->warnings;
    }
    if (coverage.segments) leaveOutUnsegmented(*coverage.segments, coverage.tracked);
    const std::vector<SliceFindings> found = findingsOf(tracking, stack, labels, coverage, threads);
    std::vector<int> slices;
    if (holdsLabel(labels, LvMyocardium)) {
        const WallSums sums = sumsOfWall(tracking, found, threads);
        addWallCurves(sums, stack, strain);
        strain.leftOut = leftOutOf(labels, coverage, threads);
        if (strain.empty()) {
            strain.warnings.push_back(
                sums.phases[0][0].pixels == 0
                    ? "there is no strain: every slice is excluded from it"
                    : concat("there is no strain: only ", fixed(strain.trackedPercent, 0),
                             "% of the wall stays whole and in its slice through the heartbeat"));
            return strain;
        }
        warnOfGaps(sums.phases, strain);
        if (!longAxis && coverage.segments) {
            strain.torsion = torsionOf(sums.turns, stack.geometry, *coverage.segments,
                                       strain.reference, strain.circumferential.peakPhase);
        }
        slices.reserve(sums.turns.size());
        for (const SliceTurn& turn : sums.turns) slices.push_back(turn.slice);
    } else {
        strain.longitudinal = curveOf(alongCavity(tracking, labels, spacing).percent,
                                      Peak::Shortening, strain.reference, stack.phaseTimesMs);
        strain.trackedPercent = 100;
        slices = motion::requestAround(labels, spacing, 0).slices;
    }
    addCycleError(found, slices, strain);
    std::vector<std::vector<double>> rvLengths;
    for (const int slice : slices) {
        if (coverage.rvLeavesSlice.empty() || !coverage.rvLeavesSlice[slice])
            rvLengths.push_back(found[slice].rvLengths);
    }
    strain.rvFreeWall = rvFreeWallStrain(rvLengths, strain.reference, stack.phaseTimesMs);
    warnUnlessFromDiastole(strain);
    return strain;
}

Curve alongLine(const motion::Tracking& tracking, const std::vector<ImagePoint>& line, int slice) {
    std::vector<double> lengths = lengthsOf(tracking, line, slice);
    const double resting = lengths[tracking.reference];
    if (!(resting > 0)) fail("the long-axis contour is too short to measure");
    for (double& value : lengths) value = 100 * (value / resting - 1);
    return curveOf(std::move(lengths), Peak::Shortening, tracking.reference, {});
}

}  // namespace myofield::strain
