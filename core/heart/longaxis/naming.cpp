#include "core/heart/longaxis/naming.hpp"

#include <numbers>

#include "core/base/masks.hpp"

namespace myofield::longaxis {
namespace {

constexpr double degree = std::numbers::pi / 180;

/// Where each view cuts the short axis, from the middle of the RV towards the anterior wall. The
/// 4-chamber view is planned through the RV's widest part, the 3-chamber view through the
/// anteroseptal wall, and the 2-chamber view along the septum.
constexpr std::array usualAngles{100 * degree, 45 * degree, -5 * degree};
constexpr double widestTurn = 35 * degree;
/// A plane that leans further, or misses the axis by more of the cavity's radius, cuts off the
/// apex.
constexpr double widestLean = 20 * degree;
constexpr double widestMiss = 0.5;

struct Blob {
    Vector3 centre;  ///< from the patient's origin
    double areaMm2 = 0;
};

std::vector<Blob> blobsOf(const Geometry& geometry, const LabelVolume& labels, int phase,
                          Label label) {
    std::vector<Blob> blobs;
    for (int slice = 0; slice < labels.slices(); ++slice) {
        const Mask mask = maskOfLabel(labels.frame(slice, phase), label);
        if (const auto middle = centroid(mask)) {
            blobs.push_back(
                {geometry.toPatient(*middle, slice) - PatientPoint(),
                 static_cast<double>(countInside(mask)) * geometry.spacing.x * geometry.spacing.y});
        }
    }
    return blobs;
}

Vector3 centreOf(const std::vector<Blob>& blobs) {
    Vector3 sum;
    double area = 0;
    for (const Blob& blob : blobs) {
        sum = sum + blob.areaMm2 * blob.centre;
        area += blob.areaMm2;
    }
    return (1 / area) * sum;
}

}  // namespace

std::optional<HeartAxes> findAxes(const Geometry& geometry, const LabelVolume& labels, int phase) {
    if (!geometry.oriented || labels.empty()) return std::nullopt;
    const std::vector<Blob> left = blobsOf(geometry, labels, phase, LvCavity);
    const std::vector<Blob> right = blobsOf(geometry, labels, phase, RvCavity);
    if (left.size() < 3 || right.empty()) return std::nullopt;

    // The line that fits the cavity's centres best, by least squares.
    const Vector3 centre = centreOf(left);
    Vector3 along;
    HeartAxes axes{.centre = PatientPoint() + centre};
    for (const Blob& blob : left) {
        const Vector3 offset = blob.centre - centre;
        along = along + blob.areaMm2 * dot(offset, geometry.normal()) * offset;
        axes.radiusMm = std::max(axes.radiusMm, std::sqrt(blob.areaMm2 / std::numbers::pi));
    }
    // The cavity is wider towards the base, so its centre of mass lies on that side of its middle.
    const Vector3 middle = 0.5 * (left.front().centre + left.back().centre);
    axes.toBase = (dot(centre - middle, along) < 0 ? -1 : 1) * normalised(along);

    const Vector3 toRv = centreOf(right) - centre;
    axes.toRv = normalised(toRv - dot(toRv, axes.toBase) * axes.toBase);
    // The anterior wall is the upper one, in a mirrored heart too.
    const Vector3 across = cross(axes.toBase, axes.toRv);
    axes.toAnterior = (across.z < 0 ? -1 : 1) * across;
    if (!std::isfinite(length(axes.toAnterior))) return std::nullopt;
    return axes;
}

bool cutsAcross(const Stack& other, const Stack& shortAxis) {
    constexpr int fewestPhases = 8;
    return other.exam == shortAxis.exam && other.geometry.oriented && shortAxis.geometry.oriented &&
           std::min(other.pixels.phases(), shortAxis.pixels.phases()) >= fewestPhases &&
           shortAxis.pixels.slices() >= 3 &&
           std::abs(dot(other.geometry.normal(), shortAxis.geometry.normal())) < 0.5;
}

std::vector<View> nameViews(std::span<const std::shared_ptr<const Stack>> cines,
                            const HeartAxes& axes) {
    std::array<View, allChambers.size()> best;
    std::array<double, allChambers.size()> leastMisfit{};
    for (const auto& cine : cines) {
        const Vector3 normal = cine->geometry.normal();
        const Vector3 cut = cross(normal, axes.toBase);
        const double angle = std::atan2(dot(cut, axes.toAnterior), dot(cut, axes.toRv));
        const auto turnFrom = [&](double usual) {
            return std::abs(std::remainder(angle - usual, std::numbers::pi)) / widestTurn;
        };
        const auto kind = std::ranges::min_element(usualAngles, {}, turnFrom) - usualAngles.begin();
        const double turn = turnFrom(usualAngles.at(kind));
        const double lean = std::abs(dot(normal, axes.toBase)) / std::sin(widestLean);
        for (int slice = 0; slice < cine->pixels.slices(); ++slice) {
            const ImageGrid grid = gridOf(*cine, slice);
            const double miss =
                std::abs(dot(normal, axes.centre - grid.origin)) / (widestMiss * axes.radiusMm);
            const double misfit = std::hypot(turn, lean, miss);
            if (std::max({turn, lean, miss}) > 1) continue;
            if (best.at(kind).stack && misfit >= leastMisfit.at(kind)) continue;
            best.at(kind) = {
                .chambers = allChambers.at(kind), .stack = cine, .slice = slice, .grid = grid};
            leastMisfit.at(kind) = misfit;
        }
    }
    std::vector<View> views;
    for (View& view : best) {
        if (view.stack) views.push_back(std::move(view));
    }
    return views;
}

}  // namespace myofield::longaxis
