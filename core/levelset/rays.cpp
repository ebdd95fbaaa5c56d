#include "core/levelset/rays.hpp"

#include "core/levelset/probes.hpp"

namespace myofield::levelset {

void Findings::clear() {
    residuals.clear();
    darker.clear();
    brighter.clear();
}

void Rays::castFrom(Voxel from, float cell, Findings& found,
                    std::vector<Stretch>& stretches) const {
    if (std::abs(deviationAt(from)) > 2 * tolerance) return;
    for (const Voxel direction : directions) {
        const float inverse = component(inverseSpacing, direction);
        if (inverse == 0) continue;
        const Stretch stretch = cast(from, direction, static_cast<int>(cell * inverse) + 3, found);
        if (stretch.length > 0) stretches.push_back(stretch);
    }
}

float Rays::deviationAt(Voxel v) const {
    constexpr int lanes = 4;  // three columns are needed, and four make a vector
    const Extent& extent = image.extent;
    if (v.x < 1 || v.x - 1 + lanes > extent.columns || v.y < 1 || v.y + 1 >= extent.rows) {
        return smoothedAt(image, v, smoothing) / shading.gain(v) - level;
    }
    const std::ptrdiff_t down = extent.columns;
    const std::ptrdiff_t below = v.z > 0 ? -down * extent.rows : 0;
    const std::ptrdiff_t above = v.z + 1 < extent.slices ? down * extent.rows : 0;
    const float* row = image.data + extent.index(v.x - 1, v.y, v.z);
    const float* const rows[3][3] = {{row - down + below, row - down, row - down + above},
                                     {row + below, row, row + above},
                                     {row + down + below, row + down, row + down + above}};
    float columns[lanes];
#pragma omp simd
    for (int i = 0; i < lanes; ++i) columns[i] = blendRows(rows, i, smoothing);
    return blend(columns[0], columns[1], columns[2], smoothing.x) / shading.gain(v) - level;
}

/// Each step across rows or slices meets three new lines of memory.
void Rays::prefetch(Voxel from, Voxel direction, int length) const {
    if (direction.x != 0) return;
    for (int step = 2; step <= length; ++step) {
        const Voxel v = along(from, direction, step);
        for (int side = -1; side <= 1; ++side) {
            __builtin_prefetch(image.row(v.y + side * direction.z, v.z + side * direction.y) + v.x);
        }
    }
}

Stretch Rays::cast(Voxel from, Voxel direction, int length, Findings& found) const {
    prefetch(from, direction, length);
    // The profile from step 1 on grows at the end of the residuals.
    std::vector<float>& profile = found.residuals;
    const std::size_t first = profile.size();
    int inside = 0;  // the last step within the tolerance
    int steps = 0;
    while (inside < length && steps - inside < 2) {
        const Voxel next = along(from, direction, steps + 1);
        if (!image.contains(next)) break;
        ++steps;
        profile.push_back(deviationAt(next));
        if (std::abs(profile.back()) < tolerance) inside = steps;
        if (std::abs(profile.back()) > 2 * tolerance) break;
    }
    const bool left = inside < steps;
    const bool atEdge = left && isFine(inverseSpacing, direction);
    if (atEdge) measureEdge(along(from, direction, inside), direction, found);

    const int pure = std::max(atEdge ? inside - 1 : inside, 0);  // the last is part of the edge
    profile.resize(first + pure);
    float sum = 0;
    for (float& deviation : std::span(profile).subspan(first)) {
        sum += deviation;
        deviation = std::abs(deviation);
    }
    return {along(from, direction, (pure + 1) / 2),
            along(from, direction, left ? std::max(1, pure - 1) : pure), pure, sum};
}

/// Follows the profile from the last voxel inside until it levels out.
void Rays::measureEdge(Voxel last, Voxel direction, Findings& found) const {
    constexpr int longest = 8;
    const float sign = deviationAt(along(last, direction, 1)) > 0 ? 1 : -1;
    const auto depthAt = [&](int step) { return sign * deviationAt(along(last, direction, step)); };
    float depth = depthAt(1);
    float steepest = depth - depthAt(0);
    for (int step = 2; step <= longest; ++step) {
        if (!image.contains(along(last, direction, step))) return;
        const float rise = depthAt(step) - depth;
        depth += std::max(rise, 0.0F);
        if (rise < 0.6F * steepest) {
            if (depthAt(step + 1) < 0.7F * depth) return;  // the ray only grazed an edge
            break;
        }
        steepest = std::max(steepest, rise);
    }
    if (depth < 1.5F * tolerance || steepest < 0.5F * tolerance) return;  // mere texture
    (sign > 0 ? found.brighter : found.darker).push_back(depth);
}

}  // namespace myofield::levelset
