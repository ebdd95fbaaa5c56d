#include "core/methods/levelset/rays.hpp"

#include "core/methods/levelset/probes.hpp"

namespace myofield::levelset {

void Findings::clear() {
    residuals.clear();
    darker.clear();
    brighter.clear();
}

Stretch Rays::cast(Voxel from, Voxel direction, Profile& profile, Findings& found) const {
    const float inverse = component(inverseSpacing, direction);
    if (inverse == 0) return {};
    profile.start(deviations, from, direction);
    if (std::abs(profile.at(0)) > 2 * tolerance) return {};

    const int length = static_cast<int>(cell * inverse) + 3;
    int inside = 0;  // the last step within the tolerance
    int steps = 0;
    while (inside < length && steps - inside < 2 && steps < profile.lastStep()) {
        const float distance = std::abs(profile.at(++steps));
        if (distance < tolerance) inside = steps;
        if (distance > 2 * tolerance) break;
    }
    const bool left = inside < steps;
    const bool atEdge = left && isFine(inverseSpacing, direction);
    if (atEdge) measureEdge(profile, inside, found);

    const int pure = std::max(atEdge ? inside - 1 : inside, 0);  // the last is part of the edge
    float sum = 0;
    for (int step = 1; step <= pure; ++step) {
        sum += profile.at(step);
        found.residuals.push_back(std::abs(profile.at(step)));
    }
    return {along(from, direction, (pure + 1) / 2),
            along(from, direction, left ? std::max(1, pure - 1) : pure), pure, sum};
}

/// Follows the profile from the last step inside until it levels out.
void Rays::measureEdge(Profile& profile, int last, Findings& found) const {
    constexpr int longest = 8;
    const float sign = profile.at(last + 1) > 0 ? 1 : -1;
    const auto depthAt = [&](int step) { return sign * profile.at(last + step); };
    float depth = depthAt(1);
    float steepest = depth - depthAt(0);
    for (int step = 2; step <= longest; ++step) {
        if (last + step > profile.lastStep()) return;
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
