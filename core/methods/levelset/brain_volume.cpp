#include "core/methods/levelset/brain_volume.hpp"

#include "core/compute/parallel.hpp"

// Positions run from -1 to 1 across the volume.
namespace myofield::levelset {
namespace {

enum class Part { Background, Cortex, Object, Bystander };

Part partAt(PerAxis p, float gap) {
    constexpr float crown = 1;  // of the folds, as a share of the ellipsoid's radius
    constexpr float deepest = 0.55F;
    constexpr float cortex = 1.07F;
    const PerAxis q{p.x / 0.70F, (p.y + 0.1F) / 0.76F, p.z / 0.66F};
    const float radius = std::sqrt(q.x * q.x + q.y * q.y + q.z * q.z);

    // A ball that dents the object, so that the two face each other over a wide area.
    constexpr float ballRadius = 0.19F;
    const PerAxis b{p.x - 0.25F, p.y - 0.7F, p.z};
    const float fromBall = std::sqrt(b.x * b.x + b.y * b.y + b.z * b.z) - ballRadius;
    if (fromBall < 0) return Part::Bystander;
    if (radius > cortex) return Part::Background;
    if (fromBall < gap || radius > crown) return Part::Cortex;
    if (radius < deepest) return Part::Object;

    // A gyroid cut by the unit sphere winds like gyri; the phase makes the folds lean with depth.
    const float k = 13 / radius;
    const float x = k * q.x + 4 * radius;
    const float y = k * q.y;
    const float z = k * q.z - 3 * radius;
    const float wave =
        std::sin(x) * std::cos(y) + std::sin(y) * std::cos(z) + std::sin(z) * std::cos(x);
    const float height = (radius - deepest) / (crown - deepest);
    const float needed =
        -0.5F + 0.6F * height + std::pow(height, 8.0F) - std::pow(1 - height, 8.0F);
    return wave > needed ? Part::Object : Part::Cortex;
}

/// From -1 to 1 across the object: a slope and a bow.
float shadeAt(PerAxis p) {
    return 1.0F * p.x + 0.6F * p.y + 0.7F * p.z + 0.5F * (p.x * p.y - p.z * p.z) + 0.1F;
}

/// Nearly normal, with a deviation of 1: the sum of the eight bytes of a hash of `counter`.
float normalAt(std::uint64_t counter) {
    std::uint64_t bits = counter * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    bits ^= bits >> 31;
    constexpr std::uint64_t evenBytes = 0x00FF00FF00FF00FF;
    const auto sum = ((bits & evenBytes) + (bits >> 8 & evenBytes)) * 0x0001000100010001 >> 48;
    return (static_cast<float>(sum) - 1020) / 209;
}

}  // namespace

BrainVolume generateBrain(const BrainRecipe& recipe, int threads) {
    constexpr double fieldOfViewMm = 256;
    const Extent extent = recipe.extent;
    BrainVolume brain{Volume<float>(extent),
                      LabelVolume(extent),
                      LabelVolume(extent),
                      {fieldOfViewMm / extent.columns, fieldOfViewMm / extent.rows,
                       fieldOfViewMm / extent.slices},
                      {extent.columns * 2 / 5, extent.rows * 2 / 5, extent.slices / 2}};
    const auto position = [](int i, int count) {
        return static_cast<float>(2 * i + 1) / static_cast<float>(count) - 1;
    };
    const float gap = 6 / static_cast<float>(std::min({extent.columns, extent.rows, 256}));
    const std::array<float, 4> brightness{recipe.background, recipe.cortex, recipe.object,
                                          recipe.object};
    parallelFor(extent.slices, threads, [&](int z) {
        for (int y = 0; y < extent.rows; ++y) {
            for (int x = 0; x < extent.columns; ++x) {
                const PerAxis p{position(x, extent.columns), position(y, extent.rows),
                                position(z, extent.slices)};
                const Part part = partAt(p, gap);
                const std::size_t i = extent.index(x, y, z);
                const std::uint64_t counter = (std::uint64_t{recipe.seed} << 32) + 2 * i;
                const float gain = 1 + recipe.nonUniformity / 2 * shadeAt(p);
                const float real =
                    gain * brightness[static_cast<int>(part)] + recipe.noise * normalAt(counter);
                const float imaginary = recipe.noise * normalAt(counter + 1);
                brain.image[i] = std::sqrt(real * real + imaginary * imaginary);
                brain.truth[i] = part == Part::Object;
                brain.bystander[i] = part == Part::Bystander;
            }
        }
    });
    return brain;
}

}  // namespace myofield::levelset
