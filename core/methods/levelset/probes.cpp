#include "core/methods/levelset/probes.hpp"

#include "core/base/statistics.hpp"

namespace myofield::levelset {

PerAxis smoothingWeights(const Problem& problem, float strength) {
    const PerAxis inverse = inverseSpacing(problem);
    const auto weight = [&](float h) { return strength * std::min(2 * h * h, 1.0F); };
    return {weight(inverse.x), weight(inverse.y), weight(inverse.z)};
}

float noiseGain(PerAxis weights) {
    const auto variance = [](float w) { return 2 * w * w + (1 - 2 * w) * (1 - 2 * w); };
    return std::sqrt(variance(weights.x) * variance(weights.y) * variance(weights.z));
}

float levelAround(const Problem& problem, Voxel seed) {
    const PerAxis weights = smoothingWeights(problem, probeSmoothing);
    std::vector<float> values{smoothedAt(problem.image, seed, weights)};
    for (const Voxel direction : directions) {
        const Voxel neighbour = along(seed, direction, 1);
        if (isFine(inverseSpacing(problem), direction) && problem.image.contains(neighbour)) {
            values.push_back(smoothedAt(problem.image, neighbour, weights));
        }
    }
    return static_cast<float>(median(values));
}

float noiseAround(const Problem& problem, Voxel origin) {
    constexpr int radius = 6;
    const int depth = isFine(inverseSpacing(problem), {0, 0, 1}) ? 2 : 0;
    std::vector<float> differences;
    for (int z = origin.z - depth; z <= origin.z + depth; ++z) {
        for (int y = origin.y - radius; y <= origin.y + radius; ++y) {
            for (int x = origin.x - radius; x <= origin.x + radius; ++x) {
                if (!problem.image.contains({x, y, z})) continue;
                differences.push_back(
                    std::abs(problem.image(x + 1, y, z) - problem.image(x, y, z)));
            }
        }
    }
    constexpr double medianOfUnitNoise = 0.954;
    return static_cast<float>(median(differences) / medianOfUnitNoise);
}

float spanOf(const VolumeView<float>& image, Crew& crew) {
    // Each sample waits for memory, so they are worth sharing out.
    constexpr int parts = 8;
    const std::size_t stride = image.extent.size() / 1000 | 1;
    std::vector<float> sample((image.extent.size() + stride - 1) / stride);
    crew.forEach(parts, [&](int part) {
        for (std::size_t i = sample.size() * part / parts; i < sample.size() * (part + 1) / parts;
             ++i)
            sample[i] = image.data[i * stride];
    });
    const auto [lowest, highest] = std::ranges::minmax(sample);
    return highest - lowest;
}

}  // namespace myofield::levelset
