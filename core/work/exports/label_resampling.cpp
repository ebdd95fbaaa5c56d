#include "core/base/error.hpp"
#include "core/base/label_sampling.hpp"
#include "core/work/exports/label_voxels.hpp"

namespace myofield::exports {
namespace {

/// Positions that differ by less than this are the same but for rounding.
constexpr double roundingMm = 0.01;

PatientPoint pointOfPatch(const LabelPatch& patch, double x, double y) {
    return patch.origin + (patch.corner.x + x) * patch.xStep + (patch.corner.y + y) * patch.yStep;
}

Vector3 normalOfPatch(const LabelPatch& patch) {
    return normalised(cross(patch.xStep, patch.yStep));
}

/// The distances between the neighbouring planes that hold labels, in ascending order.
std::vector<double> gapsBetweenPlanes(const ForeignLabels& file) {
    const Vector3 normal = normalOfPatch(file.patches.front());
    std::vector<double> depths;
    for (const LabelPatch& patch : file.patches) {
        if (length(cross(normal, normalOfPatch(patch))) < 1e-3)
            depths.push_back(dot(patch.origin - PatientPoint{}, normal));
    }
    std::ranges::sort(depths);
    std::vector<double> gaps;
    for (std::size_t i = 1; i < depths.size(); ++i) {
        if (depths[i] - depths[i - 1] > roundingMm) gaps.push_back(depths[i] - depths[i - 1]);
    }
    std::ranges::sort(gaps);
    return gaps;
}

/// The pixels of that slice that the patch's slab may reach.
Region reachOfPatch(const LabelPatch& patch, double halfMm, const Stack& stack, int slice) {
    ImagePoint low{INFINITY, INFINITY};
    ImagePoint high{-INFINITY, -INFINITY};
    for (int corner = 0; corner < 8; ++corner) {
        const PatientPoint point =
            pointOfPatch(patch, (corner & 1) != 0 ? patch.values.columns() : -1,
                         (corner & 2) != 0 ? patch.values.rows() : -1) +
            ((corner & 4) != 0 ? halfMm : -halfMm) * normalOfPatch(patch);
        const ImagePoint at = stack.geometry.toImage(point, slice);
        low = {std::min(low.x, at.x), std::min(low.y, at.y)};
        high = {std::max(high.x, at.x), std::max(high.y, at.y)};
    }
    const auto within = [](double at, int count) {
        return static_cast<int>(std::clamp(std::ceil(at), 0.0, 1.0 * count));
    };
    const int left = within(low.x, stack.pixels.columns());
    const int top = within(low.y, stack.pixels.rows());
    return {left, top, within(high.x, stack.pixels.columns()) - left,
            within(high.y, stack.pixels.rows()) - top};
}

/// With `wholeSlice`, the patch stands for that slice however far their planes part.
void samplePatch(const LabelPatch& patch, double halfMm, const Stack& stack, int slice,
                 bool wholeSlice, PatchVoxels& voxels) {
    const Vector3 normal = normalOfPatch(patch);
    // These give a point's pixel even where the patch's axes are not square.
    const double area = length(cross(patch.xStep, patch.yStep));
    const Vector3 toColumn = (1 / area) * cross(patch.yStep, normal);
    const Vector3 toRow = (1 / area) * cross(normal, patch.xStep);
    const PatientPoint first = pointOfPatch(patch, 0, 0);
    const Region reach = reachOfPatch(patch, halfMm, stack, slice);
    for (int y = reach.y; y < reach.y + reach.rows; ++y) {
        for (int x = reach.x; x < reach.x + reach.columns; ++x) {
            const Vector3 offset = stack.geometry.toPatient({1.0 * x, 1.0 * y}, slice) - first;
            // A slice half-way between two planes takes one of them, whatever rounding says.
            const double depth = dot(offset, normal) - roundingMm;
            if (!wholeSlice && (depth <= -halfMm || depth > halfMm)) continue;
            const std::uint16_t value =
                sampleLabel(patch.values.view(), {dot(offset, toColumn), dot(offset, toRow)});
            if (value == 0) continue;
            voxels.push_back(
                {static_cast<std::uint32_t>(stack.pixels.extent().index(x, y, slice)), value});
        }
    }
}

}  // namespace

std::vector<PatchVoxels> resampledVoxels(const ForeignLabels& file, const Stack& stack,
                                         const std::vector<PatchSource>& sources) {
    const std::vector<double> gaps = gapsBetweenPlanes(file);
    constexpr double nearlyParallel = 0.96;  // the cosine of 16 degrees
    const double alignment =
        std::abs(dot(normalOfPatch(file.patches.front()), stack.geometry.normal()));
    if (gaps.size() < 3 && alignment < nearlyParallel)
        fail("it was drawn on another view, which crosses these images");
    std::vector<PatchVoxels> all(file.patches.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
        const LabelPatch& patch = file.patches[i];
        // A SEG may give the thickness of its slices, and leave out the small gaps between them.
        const double gap = file.geometry || gaps.empty() ? INFINITY : gaps[gaps.size() / 2];
        const double halfMm = (gap < 1.5 * patch.thicknessMm ? gap : patch.thicknessMm) / 2;
        const int own = sources[i].slice.value_or(-1);
        const bool tilted =
            own >= 0 && stack.sources[sources[i].phases[0] * stack.pixels.slices() + own].resampled;
        for (int slice = 0; slice < stack.pixels.slices(); ++slice) {
            if (!tilted || slice == own) samplePatch(patch, halfMm, stack, slice, tilted, all[i]);
        }
    }
    return all;
}

double shareWithinImages(const ForeignLabels& file, const Stack& stack,
                         const LabelMapping& mapping) {
    const Geometry& geometry = stack.geometry;
    const Vector3 normal = geometry.normal();
    const double span = dot(geometry.origins.back() - geometry.origins.front(), normal);
    double all = 0;
    double within = 0;
    for (const LabelPatch& patch : file.patches) {
        for (int y = 0; y < patch.values.rows(); ++y) {
            for (int x = 0; x < patch.values.columns(); ++x) {
                const auto label = mapping.find(patch.values(x, y));
                if (patch.values(x, y) == 0 || label == mapping.end() ||
                    label->second == Background)
                    continue;
                const PatientPoint point = pointOfPatch(patch, x, y);
                const double depth = dot(point - geometry.origins.front(), normal);
                const ImagePoint at = geometry.toImage(point, 0);
                ++all;
                within += std::abs(depth - span / 2) <=
                              (std::abs(span) + geometry.spacing.z) / 2 + roundingMm &&
                          at.x > -1 && at.y > -1 && at.x < stack.pixels.columns() &&
                          at.y < stack.pixels.rows();
            }
        }
    }
    return all > 0 ? within / all : 1;
}

}  // namespace myofield::exports
