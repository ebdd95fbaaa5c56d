#include "core/work/exports/label_anatomy.hpp"

#include "core/base/masks.hpp"

// The ranges in the comments are those of the experts' labels in 158 volumes of ACDC.
namespace myofield::exports {
namespace {

/// Of its border, the LV cavity shares at least 0.99 with the wall. No other two structures share
/// more than 0.46. Walls that are open at the base lie in between.
constexpr double enclosedShare = 0.7;
constexpr double neighbourShare = 0.55;
/// The RV has at least 0.56 of its border free, and none on the LV cavity.
constexpr double leastFreeRvBorder = 0.4;
constexpr double mostRvOnLv = 0.15;
/// The wall's holes are 0.11 of its area or more. Cavities have none, but for papillary muscles.
constexpr double leastRingHoles = 0.4;
/// The long axis over the short: 1.05 to 1.57 for the LV, and 1.37 to 3.84 for the RV.
constexpr double mostRoundElongation = 1.3;
constexpr double leastCrescentElongation = 1.6;

/// Calls `visit` with the indices of each two neighbours in a slice whose labels differ, both ways.
template <class Visit>
void forEachBorderPair(const LabelVolume& labels, const Visit& visit) {
    const auto look = [&](std::size_t a, std::size_t b) {
        if (labels[a] == labels[b]) return;
        visit(a, b);
        visit(b, a);
    };
    for (int slice = 0; slice < labels.slices(); ++slice) {
        for (int y = 0; y < labels.rows(); ++y) {
            for (int x = 0; x < labels.columns(); ++x) {
                const std::size_t at = labels.extent().index(x, y, slice);
                if (x > 0) look(at, at - 1);
                if (y > 0) look(at, at - labels.columns());
            }
        }
    }
}

/// [a][b] is the share of the border of `a` that lies on `b`.
using BorderShares = std::array<std::array<double, 4>, 4>;

BorderShares borderSharesOf(const LabelVolume& labels) {
    BorderShares shares{};
    forEachBorderPair(labels,
                      [&](std::size_t a, std::size_t b) { ++shares[labels[a]][labels[b]]; });
    for (std::array<double, 4>& row : shares) {
        const double whole = std::max(row[0] + row[1] + row[2] + row[3], 1.0);
        for (double& share : row) share /= whole;
    }
    return shares;
}

/// A ring is the wall, a disc the LV cavity and a crescent the RV. Background if it is unclear.
Label labelByShape(const LabelVolume& labels, Label label, Spacing spacing) {
    double area = 0;
    double holes = 0;
    double elongation = 0;
    for (int slice = 0; slice < labels.slices(); ++slice) {
        const Mask mask = maskOfLabel(labels.frame(slice), label);
        const std::optional<ImagePoint> centre = centroid(mask);
        if (!centre) continue;
        const auto count = static_cast<double>(countInside(mask));
        // The second moments of the area, with those of each pixel about its own centre.
        double xx = count * spacing.x * spacing.x / 12;
        double yy = count * spacing.y * spacing.y / 12;
        double xy = 0;
        for (int y = 0; y < mask.rows(); ++y) {
            for (int x = 0; x < mask.columns(); ++x) {
                if (mask(x, y) == 0) continue;
                const double dx = (x - centre->x) * spacing.x;
                const double dy = (y - centre->y) * spacing.y;
                xx += dx * dx;
                yy += dy * dy;
                xy += dx * dy;
            }
        }
        const double spread = std::hypot(xx - yy, 2 * xy);
        elongation += count * std::sqrt((xx + yy + spread) / (xx + yy - spread));
        holes += static_cast<double>(countInside(withHolesFilled(mask))) - count;
        area += count;
    }
    if (holes > leastRingHoles * area) return LvMyocardium;
    if (elongation > leastCrescentElongation * area) return RvCavity;
    // A thick wall has small holes, and is as round as its cavity.
    const bool solid = holes < 0.05 * area;
    return solid && elongation < mostRoundElongation * area ? LvCavity : Background;
}

/// For one label, or two of which neither encloses the other.
Relabelling labelsByShape(const LabelVolume& labels, const std::vector<Label>& present,
                          Spacing spacing) {
    Relabelling found{};
    bool anyOfLv = false;
    for (const Label label : present) {
        const Label shape = labelByShape(labels, label, spacing);
        if (shape != Background && std::ranges::count(found, shape) > 0) return asLabelled;
        found[label] = shape;
        anyOfLv |= shape == LvCavity || shape == LvMyocardium;
    }
    // An LV that is cut obliquely is long too, so a crescent alone proves nothing.
    if (!anyOfLv) return asLabelled;
    for (const Label label : present) {
        if (found[label] == Background) return asLabelled;
    }
    const bool same =
        std::ranges::all_of(present, [&](Label label) { return found[label] == label; });
    return same ? asLabelled : found;
}

}  // namespace

std::optional<Relabelling> labelsByAnatomy(const LabelVolume& labels, const Stack& stack) {
    const BorderShares shares = borderSharesOf(labels);
    if (shares[LvCavity][LvMyocardium] > neighbourShare) return asLabelled;
    std::vector<Label> present;
    for (const Label label : {RvCavity, LvMyocardium, LvCavity}) {
        if (std::ranges::max(shares[label]) > 0) present.push_back(label);
    }
    bool anyEnclosed = false;
    for (const Label cavity : present) {
        for (const Label wall : present) {
            if (shares[cavity][wall] < enclosedShare) continue;
            anyEnclosed = true;
            const int rest = RvCavity + LvMyocardium + LvCavity - cavity - wall;
            const bool restIsRv =
                shares[rest][Background] > leastFreeRvBorder && shares[rest][cavity] < mostRvOnLv;
            if (present.size() == 3 && !restIsRv) continue;
            Relabelling found{};
            found[cavity] = LvCavity;
            found[wall] = LvMyocardium;
            found[rest] = RvCavity;
            return found;
        }
    }
    if (anyEnclosed) return std::nullopt;
    if (present.size() == 3 || stack.view == CardiacView::LongAxis) return asLabelled;
    return labelsByShape(labels, present, stack.geometry.spacing);
}

int bestFittingPhase(const LabelVolume& labels, const Stack& stack) {
    // The LV cavity moves most, and has the sharpest edge.
    const Label cavity = std::ranges::count(labels, LvCavity) > 0 ? LvCavity : RvCavity;
    std::vector<double> contrast(stack.pixels.phases());
    forEachBorderPair(labels, [&](std::size_t inner, std::size_t outer) {
        if (labels[inner] != cavity) return;
        for (std::size_t phase = 0; phase < contrast.size(); ++phase) {
            const float* pixels = stack.pixels.data() + phase * labels.size();
            contrast[phase] += pixels[inner] - pixels[outer];
        }
    });
    for (double& sum : contrast) sum *= stack.inverted ? -1 : 1;
    // Most labels are of the first phase. Sunnybrook's contours at ED fit no other phase more than
    // 1.15 times as well as that.
    constexpr double clearlyBetter = 1.3;
    const auto best = std::ranges::max_element(contrast);
    const bool clear = contrast[0] > -*best && *best > clearlyBetter * contrast[0];
    return clear ? static_cast<int>(best - contrast.begin()) : 0;
}

}  // namespace myofield::exports
