#include "core/work/exports/label_voxels.hpp"

#include <tuple>

#include "core/base/contours.hpp"
#include "core/base/error.hpp"
#include "core/work/exports/grid_fit.hpp"

namespace myofield::exports {
namespace {

/// `voxelOf` takes the patch's number and a pixel of its values.
template <class VoxelOf>
std::vector<PatchVoxels> copiedVoxels(const ForeignLabels& file, const Extent& extent,
                                      const VoxelOf& voxelOf) {
    std::vector<PatchVoxels> all(file.patches.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
        const Image<std::uint16_t>& values = file.patches[i].values;
        for (int y = 0; y < values.rows(); ++y) {
            for (int x = 0; x < values.columns(); ++x) {
                if (values(x, y) == 0) continue;
                const VoxelIndex at = voxelOf(i, x, y);
                all[i].push_back(
                    {static_cast<std::uint32_t>(extent.index(at.x, at.y, at.slice)), values(x, y)});
            }
        }
    }
    return all;
}

int sliceOfContour(const std::vector<PatientPoint>& contour, const Geometry& geometry) {
    // Far more than rounding, and little enough that no two planes of contours share a slice.
    constexpr double allowedSteps = 0.1;
    for (int slice = 0; slice < std::ssize(geometry.origins); ++slice) {
        const auto inPlane = [&](PatientPoint point) {
            return std::abs(dot(point - geometry.origins[slice], geometry.normal())) <
                   allowedSteps * geometry.spacing.z;
        };
        if (std::ranges::all_of(contour, inPlane)) return slice;
    }
    fail("its contours do not lie in the planes of these images");
}

/// The contours of a structure in one frame are filled together, so that inner ones make holes.
std::vector<PatchVoxels> filledContours(const ForeignLabels& file, const Stack& stack,
                                        const std::vector<PatchSource>& sources) {
    std::map<std::tuple<int, int, int, std::vector<int>>, std::vector<std::size_t>> groups;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const LabelPatch& patch = file.patches[i];
        const std::optional<int> named = sources[i].slice;
        const int slice = named ? *named : sliceOfContour(patch.contour, stack.geometry);
        groups[{slice, patch.contourValue, patch.phase, sources[i].phases}].push_back(i);
    }
    const Extent& extent = stack.pixels.extent();
    std::vector<PatchVoxels> all(file.patches.size());
    for (const auto& [key, members] : groups) {
        const int slice = std::get<0>(key);
        Mask inside(extent.columns, extent.rows);
        for (const std::size_t i : members) {
            Contour contour;
            for (const PatientPoint& point : file.patches[i].contour) {
                const ImagePoint at = contour.emplace_back(stack.geometry.toImage(point, slice));
                if (at.x < -2 || at.y < -2 || at.x > extent.columns + 1 || at.y > extent.rows + 1) {
                    if (!sources[i].slice) fail("its contours reach outside the images");
                }
            }
            Mask one(extent.columns, extent.rows);
            fillPolygon(contour, 1, one);
            for (std::size_t at = 0; at < one.size(); ++at) inside[at] ^= one[at];
        }
        for (std::size_t at = 0; at < inside.size(); ++at) {
            if (inside[at] == 0) continue;
            all[members.front()].push_back(
                {static_cast<std::uint32_t>(extent.index(0, 0, slice) + at),
                 static_cast<std::uint16_t>(std::get<1>(key))});
        }
    }
    return all;
}

/// A writer that copies an image's affine may set the voxel size anew, and so differently.
bool haveSameAffine(const ForeignLabels& file, const Stack& stack) {
    const auto& own = stack.geometry.nifti;
    return own && own->sformCode > 0 && file.geometry && file.geometry->nifti &&
           file.geometry->nifti->sform == own->sform;
}

/// Where other positions more likely mean a wrong header or other images than another grid.
void refuseDoubtfulGrid(const ForeignLabels& file, const Stack& stack, bool sameSize,
                        const std::string& misfit) {
    if (file.geometry && sameSize) {
        fail(misfit,
             ", though it has their size: if only its header is wrong, import it as stored, and "
             "otherwise resample it");
    }
    const std::string& study = stack.subject.studyUid;
    if (!file.geometry && !study.empty() && file.studyUid != study) {
        fail(misfit,
             ", and it is of another study: if it belongs to them all the same, resample it");
    }
}

}  // namespace

std::vector<PatchVoxels> voxelsOfPatches(const ForeignLabels& file, const Stack& stack,
                                         const std::vector<PatchSource>& sources,
                                         const LabelMapping& mapping, const ImportOptions& options,
                                         std::vector<std::string>& warnings) {
    if (file.holdsContours()) return filledContours(file, stack, sources);
    const Extent& extent = stack.pixels.extent();
    const bool sameSize =
        file.extent.columns == extent.columns && file.extent.rows == extent.rows &&
        (file.geometry ? file.extent.slices == extent.slices
                       : std::ranges::all_of(sources, [](const PatchSource& source) {
                             return source.slice.has_value();
                         }));
    const bool located =
        stack.geometry.oriented && std::ranges::all_of(file.patches, &LabelPatch::located);
    if (sameSize && (options.asStored || haveSameAffine(file, stack) || !located)) {
        if (!options.asStored && !located && stack.geometry.oriented && file.geometry) {
            warnings.emplace_back("the labels carry no position, and were taken as stored");
        }
        return copiedVoxels(file, extent, [&](std::size_t i, int x, int y) {
            const LabelPatch& patch = file.patches[i];
            return VoxelIndex{patch.corner.x + x, patch.corner.y + y,
                              sources[i].slice.value_or(patch.slice.value_or(0))};
        });
    }
    if (!located) {
        fail("it cannot be placed: there are no positions to go by, and it is not ",
             file.geometry ? "of the images' size, " : "drawn on these images, which are ",
             toText(extent.onePhase()));
    }
    try {
        const GridFit fit(file, stack);
        return copiedVoxels(file, extent, [&](std::size_t i, int x, int y) {
            return fit.voxelOf(file.patches[i], x, y);
        });
    } catch (const Error& misfit) {
        if (!options.resample && !anySourceKnown(sources))
            refuseDoubtfulGrid(file, stack, sameSize, misfit.what());
    }
    // Labels from a whole-heart scan may reach a little beyond the last slice. More than this means
    // that they are misplaced, or that the volumes would be far too small.
    constexpr double leastWithin = 0.8;
    const double within = shareWithinImages(file, stack, mapping);
    const std::string outside = fixed(100 * (1 - within), 0) + "%";
    if (within < leastWithin) fail(outside, " of its labels reach outside the images");
    warnings.push_back(
        concat("the labels lie on another grid, and were resampled",
               within < 0.99 ? "; " + outside + " of them lie outside the images" : ""));
    return resampledVoxels(file, stack, sources);
}

}  // namespace myofield::exports
