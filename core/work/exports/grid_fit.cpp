#include "core/work/exports/grid_fit.hpp"

#include "core/base/error.hpp"

namespace myofield::exports {
namespace {

/// In voxels. Headers round their positions by far less; a shift by half a voxel is a real one.
constexpr double allowedMisfit = 0.25;

}  // namespace

GridFit::GridFit(const ForeignLabels& file, const Stack& stack) : extent_(stack.pixels.extent()) {
    // A NIfTI affine cannot hold uneven gaps, so other programs space the slices evenly.
    Geometry even = stack.geometry;
    for (int slice = 0; slice < extent_.slices; ++slice) {
        even.origins[slice] = stack.geometry.origins[0] + slice * stack.geometry.sliceStep();
    }
    setGeometry(stack.geometry);
    checkSteps(file);
    double misfit = worstMisfit(file);
    if (file.geometry && misfit > 0.01) {
        setGeometry(even);
        const double evenMisfit = worstMisfit(file);
        if (evenMisfit > misfit) setGeometry(stack.geometry);
        misfit = std::min(misfit, evenMisfit);
    }
    if (misfit <= allowedMisfit) return;
    if (misfit > 0.501) fail("its labels reach outside the images");
    fail("its labels lie between the voxels of the images");
}

void GridFit::setGeometry(Geometry geometry) {
    geometry_ = std::move(geometry);
    ascent_ = (dot(geometry_.sliceStep(), geometry_.normal()) < 0 ? -1 : 1) * geometry_.normal();
    depths_.resize(geometry_.origins.size());
    std::ranges::transform(geometry_.origins, depths_.begin(), [&](PatientPoint origin) {
        return dot(origin - PatientPoint{}, ascent_);
    });
}

GridFit::Match GridFit::nearest(const LabelPatch& patch, int x, int y) const {
    const PatientPoint point =
        patch.origin + (patch.corner.x + x) * patch.xStep + (patch.corner.y + y) * patch.yStep;
    const double depth = dot(point - PatientPoint{}, ascent_);
    auto plane = std::lower_bound(depths_.begin(), depths_.end() - 1, depth);
    if (plane != depths_.begin() && depth - plane[-1] < *plane - depth) --plane;
    const auto slice = static_cast<int>(plane - depths_.begin());
    const ImagePoint at = geometry_.toImage(point, slice);
    const PixelIndex pixel = nearestPixel(
        {std::clamp(at.x, 0.0, extent_.columns - 1.0), std::clamp(at.y, 0.0, extent_.rows - 1.0)});
    return {{pixel.x, pixel.y, slice},
            std::max({std::abs(at.x - pixel.x), std::abs(at.y - pixel.y),
                      std::abs(depth - *plane) / geometry_.spacing.z})};
}

double GridFit::worstMisfit(const ForeignLabels& file) const {
    double worst = 0;
    for (const LabelPatch& patch : file.patches) {
        for (int y = 0; y < patch.values.rows(); ++y) {
            for (int x = 0; x < patch.values.columns(); ++x) {
                if (patch.values(x, y) != 0) worst = std::max(worst, nearest(patch, x, y).misfit);
            }
        }
    }
    return worst;
}

/// Every voxel of a grid twice as coarse may lie on one of ours, and leave the others blank.
void GridFit::checkSteps(const ForeignLabels& file) const {
    const Vector3 across = geometry_.sliceStep();
    const auto check = [&](Vector3 step) {
        const double slices = dot(step, ascent_) / dot(across, ascent_);
        const Vector3 within = step - slices * across;
        const double voxels =
            std::hypot(dot(within, geometry_.xDirection) / geometry_.spacing.x,
                       dot(within, geometry_.yDirection) / geometry_.spacing.y, slices);
        if (voxels > 0.7 && voxels < 1.4) return;
        const Spacing own = geometry_.spacing;
        fail("its voxels have a side of ", fixed(length(step), 2), " mm, but the images' are ",
             fixed(own.x, 2), " x ", fixed(own.y, 2), " x ", fixed(own.z, 2), " mm");
    };
    for (const LabelPatch& patch : file.patches) {
        check(patch.xStep);
        check(patch.yStep);
    }
    if (file.geometry && file.extent.slices > 1) check(file.geometry->sliceStep());
}

}  // namespace myofield::exports
