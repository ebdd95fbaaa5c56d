#include "core/methods/levelset/cpu_drive.hpp"

#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"

namespace myofield::levelset {
namespace {

/// `line` has room for a row and a border voxel at each end.
void driveOfRow(const VolumeView<float>& image, int y, int z, const DriveRule& shared,
                const Drive* hints, float* line, Drive* drive) {
    const DriveRule rule = shared;  // a store of bytes could alias the original
    const int columns = image.extent.columns;
    const float* rows[3][3];
    rowsAround(image, y, z, rows);
#pragma omp simd
    for (int x = 0; x < columns; ++x) line[x + 1] = blendRows(rows, x, rule.smoothing);
    line[0] = line[1];
    line[columns + 1] = line[columns];
    const std::array<float, 4> shading = rule.shading.alongRow(y, z);
#pragma omp simd
    for (int x = 0; x < columns; ++x) {
        drive[x] = rule(blend(line[x], line[x + 1], line[x + 2], rule.smoothing.x),
                        rule.shading.gain(shading, x), hints[x]);
    }
}

}  // namespace

void computeDrive(const VolumeView<float>& image, std::span<const Drive> hints,
                  const DriveRule& rule, int threads, Drive* drive) {
    const Extent extent = image.extent;
    const std::vector<Drive> noHints(extent.columns);
    parallelFor(extent.slices, threads, [&](int z) {
        std::vector<float> line(extent.columns + 2);
        vectorised([&] {
            for (int y = 0; y < extent.rows; ++y) {
                const std::size_t first = extent.index(0, y, z);
                driveOfRow(image, y, z, rule, hints.empty() ? noHints.data() : &hints[first],
                           line.data(), drive + first);
            }
        });
    });
}

}  // namespace myofield::levelset
