#include "core/heart/strain/ring_matching.hpp"

#include <array>
#include <numeric>

#include "core/base/smoothing.hpp"
#include "core/base/statistics.hpp"
#include "core/compute/parallel.hpp"

namespace myofield::strain {
namespace {

/// The part of one frame around its ring, with the noise smoothed.
class Patch {
public:
    Patch() = default;
    Patch(ImageView<const float> frame, const Ring& ring, Spacing spacing) {
        constexpr double blurMm = 1;
        constexpr double marginMm = 8;
        const double reachMm = std::ranges::max(ring.outer) + marginMm;
        const auto reach = [&](double pixelMm, int size) {
            return static_cast<int>(std::min<double>(reachMm / pixelMm, size)) + 1;
        };
        const PixelIndex middle = nearestPixel(ring.centre);
        const PixelIndex half{reach(spacing.x, frame.columns), reach(spacing.y, frame.rows)};
        region_ = {middle.x - half.x, middle.y - half.y, 2 * half.x + 1, 2 * half.y + 1};
        const auto sigma = [&](double pixelMm) { return std::min(blurMm / pixelMm, 8.0); };
        pixels_ = gaussianBlur(crop(frame, region_), sigma(spacing.x), sigma(spacing.y));
    }

    double at(ImagePoint point) const {
        return sampleLinear(pixels_, static_cast<float>(point.x - region_.x),
                            static_cast<float>(point.y - region_.y));
    }

private:
    Region region_;
    Image<float> pixels_;
};

/// Rays that each hold an equal share of the wall, which is how tissue is taken to move where it
/// shows no texture. Sharing out the wall's area would keep it incompressible, but would turn every
/// error in its thickness into strain; the outer border's length is steadier, and takes the rest.
Ring withEqualShares(const Ring& ring) {
    constexpr double byArea = 0.3;
    Cycle shares(rayCount);
    for (int ray = 0; ray < rayCount; ++ray) {
        const int next = (ray + 1) % rayCount;
        const double outer = (ring.outer[ray] + ring.outer[next]) / 2;
        const double inner = (ring.inner[ray] + ring.inner[next]) / 2;
        shares[ray] = outer * std::pow((outer * outer - inner * inner) / outer, byArea);
    }
    const double each = mean(shares);
    Cycle places(rayCount);
    double passed = 0;
    for (int ray = 0, from = 0; ray < rayCount; ++ray) {
        while (from + 1 < rayCount && passed + shares[from] < ray * each) passed += shares[from++];
        places[ray] = from + (ray * each - passed) / shares[from];
    }
    const double turn = mean(places) - (rayCount - 1) / 2.0;
    for (double& place : places) place -= turn;
    return ring.resampled(places);
}

/// The image along lines round the wall, without its slow changes. None lies in the blood.
using Strips = std::vector<Cycle>;

Strips stripsOf(const Patch& patch, const Ring& ring, Spacing spacing) {
    constexpr std::array depths{0.25, 0.45, 0.65, 0.85};
    static const LowPass shading(rayCount, 3);
    const std::vector<ImagePoint> directions = ring.directions(spacing);
    Strips strips;
    strips.reserve(depths.size());
    for (const double depth : depths) {
        Cycle& strip = strips.emplace_back(rayCount);
        for (int ray = 0; ray < rayCount; ++ray)
            strip[ray] = patch.at(ring.pointAt(directions[ray], ring.radiusAt(ray, depth)));
        const Cycle slow = shading(strip);
        for (int ray = 0; ray < rayCount; ++ray) strip[ray] -= slow[ray];
    }
    return strips;
}

Strips slopesOf(const Strips& strips) {
    Strips slopes = strips;
    for (std::size_t line = 0; line < strips.size(); ++line) {
        for (int ray = 0; ray < rayCount; ++ray)
            slopes[line][ray] =
                (valueAt(strips[line], ray + 1) - valueAt(strips[line], ray - 1)) / 2;
    }
    return slopes;
}

/// The whole number of rays, within `reach`, by which the strips match best.
int roughTurn(const Strips& from, const Strips& to, int reach) {
    int best = 0;
    double least = HUGE_VAL;
    for (int turn = -reach; turn <= reach; ++turn) {
        double cost = 0;
        for (std::size_t line = 0; line < from.size(); ++line) {
            for (int ray = 0; ray < rayCount; ++ray) {
                const double miss = to[line][(ray + turn + rayCount) % rayCount] - from[line][ray];
                cost += miss * miss;
            }
        }
        cost *= 1 + 0.03 * turn * turn;  // a larger turn must match clearly better
        if (cost >= least) continue;
        least = cost;
        best = turn;
    }
    return best;
}

/// How many rays the tissue at each ray slides from one phase to the next, by Gauss-Newton steps.
/// Each strip counts by how well it matches, so one that only holds noise moves nothing.
Cycle slideBetween(const Strips& from, const Strips& to, int phases) {
    // What to expect over systole: a turn of about 8 degrees, and a few points of uneven strain.
    constexpr double turnRadians = 0.14;
    constexpr double unevenStrain = 0.045;
    // Neighbouring samples share their noise, so each is worth this much of an independent one.
    constexpr double independence = 0.25;
    const double systoleShare = std::min(1.0, 4.0 / phases);
    std::array<double, 5> spreads{};
    for (int k = 0; k < std::ssize(spreads); ++k)
        spreads[k] = systoleShare * (k == 0 ? turnRadians : unevenStrain / k) / radiansPerRay;

    Cycle slides(rayCount, roughTurn(from, to, static_cast<int>(2 * spreads[0])));
    Cycle misses(rayCount);
    // Interpolated central differences share no noise with the values, which would bias the slides.
    const Strips fromSlopes = slopesOf(from);
    const Strips toSlopes = slopesOf(to);
    for (int iteration = 0; iteration < 4; ++iteration) {
        HarmonicFit fit;
        for (std::size_t line = 0; line < from.size(); ++line) {
            double variance = 0;
            for (int ray = 0; ray < rayCount; ++ray) {
                misses[ray] = valueAt(to[line], ray + slides[ray] / 2) -
                              valueAt(from[line], ray - slides[ray] / 2);
                variance += misses[ray] * misses[ray] / rayCount;
            }
            if (!(variance > 1e-20)) continue;
            for (int ray = 0; ray < rayCount; ++ray) {
                const double slope = (valueAt(toSlopes[line], ray + slides[ray] / 2) +
                                      valueAt(fromSlopes[line], ray - slides[ray] / 2)) /
                                     2;
                fit.observe(ray, slope, slope * slides[ray] - misses[ray],
                            independence / (variance + misses[ray] * misses[ray] / 4));
            }
        }
        slides = fit.solve(spreads);
    }
    return slides;
}

/// Follows the reference phase's rays from phase to phase, since neighbouring phases look alike
/// where ED and ES do not. After a whole beat they should be back at their start. Whatever error
/// remains is spread evenly over the phases, and taken out.
void turnWithTexture(std::vector<Ring>& rings, std::span<const Patch> patches, int reference,
                     Spacing spacing) {
    const auto phases = static_cast<int>(rings.size());
    std::vector<Strips> strips(phases);
    nestedFor(phases,
              [&](int phase) { strips[phase] = stripsOf(patches[phase], rings[phase], spacing); });
    std::vector<Cycle> slidesFrom(phases);
    nestedFor(phases, [&](int phase) {
        slidesFrom[phase] = slideBetween(strips[phase], strips[(phase + 1) % phases], phases);
    });
    std::vector<Cycle> places(phases + 1, Cycle(rayCount));
    std::iota(places[0].begin(), places[0].end(), 0.0);
    for (int step = 0; step < phases; ++step) {
        const Cycle& slides = slidesFrom[(reference + step) % phases];
        // The slides are known half-way between the two phases.
        std::ranges::transform(places[step], places[step + 1].begin(), [&](double place) {
            return place + valueAt(slides, place + valueAt(slides, place) / 2);
        });
    }
    for (int step = 1; step < phases; ++step) {
        for (int ray = 0; ray < rayCount; ++ray)
            places[step][ray] -= (places[phases][ray] - ray) * step / phases;
        Ring& ring = rings[(reference + step) % phases];
        ring = ring.resampled(places[step]);
    }
}

/// Falls smoothly from 1 to 0 as the size of `value` passes `limit`.
double belowLimit(double value, double limit) {
    return 1 / (1 + std::pow(value / limit, 4));
}

/// A wall that looks the same in two phases has stayed in its slice, and there it keeps its area. A
/// change that the borders' own error could explain is undone; a larger one is real, and stays.
void keepArea(Ring& ring, double area, double alike) {
    constexpr double borderErrorMm = 0.6;
    const double excessMm =
        (ring.area() - area) / (std::numbers::pi * (mean(ring.inner) + mean(ring.outer)));
    const double changeMm = alike * belowLimit(excessMm, borderErrorMm) * excessMm / 2;
    for (double& radius : ring.inner) radius += changeMm;
    for (double& radius : ring.outer) radius -= changeMm;
}

struct BorderMatch {
    Cycle shiftsMm = Cycle(rayCount);  ///< from the ring's border to the image's
    double alike = 0;                  ///< how like the reference phase it looks, from 0 to 1
};

/// The image across one border of the reference phase, to be found again in the others.
class BorderProfile {
public:
    BorderProfile(const Patch& patch, const Ring& ring, Cycle Ring::*border, Spacing spacing)
        : border_(border), spacing_(spacing), samples_(rayCount) {
        const std::vector<ImagePoint> directions = ring.directions(spacing);
        for (int ray = 0; ray < rayCount; ++ray) {
            for (std::size_t i = 0; i < offsetsMm.size(); ++i) {
                const auto at = [&](double beyondMm) {
                    return patch.at(ring.pointAt(directions[ray],
                                                 (ring.*border)[ray] + offsetsMm[i] + beyondMm));
                };
                samples_[ray][i] = {at(0), at(0.5) - at(-0.5)};
            }
        }
    }

    /// Finds the profile near that border of `ring`, in another phase.
    BorderMatch match(const Patch& patch, Borders source, const Ring& ring) const {
        // The image and the labels count equally when the mismatch is that of a border this far
        // off.
        constexpr double evenMismatchMm = 0.27;
        constexpr std::array<double, 5> spreadsMm{1, 0.5, 0.5, 0.3, 0.3};
        const std::vector<ImagePoint> directions = ring.directions(spacing_);
        const Cycle& radii = ring.*border_;
        Cycle shifts(rayCount);
        Cycle steepness(rayCount), pulls(rayCount), squares(rayCount);
        double mismatchMm = 0;
        // Carried borders start further off, since the tissue outside holds the field back.
        const int iterations = source == Borders::Carried ? 8 : 4;
        for (int iteration = 0; iteration < iterations; ++iteration) {
            for (int ray = 0; ray < rayCount; ++ray) {
                steepness[ray] = pulls[ray] = squares[ray] = 0;
                for (std::size_t i = 0; i < offsetsMm.size(); ++i) {
                    const auto [value, slope] = samples_[ray][i];
                    const double radius = radii[ray] + shifts[ray] + offsetsMm[i];
                    const double miss = patch.at(ring.pointAt(directions[ray], radius)) - value;
                    steepness[ray] += slope * slope;
                    pulls[ray] += slope * miss;
                    squares[ray] += miss * miss;
                }
            }
            const double usual = median(squares);
            if (!(usual > 1e-20 && mean(steepness) > 1e-20)) return {};
            mismatchMm = std::sqrt(usual / mean(steepness));
            HarmonicFit fit;
            for (int ray = 0; ray < rayCount; ++ray) {
                if (steepness[ray] == 0) continue;
                fit.observe(ray, 1, shifts[ray] - pulls[ray] / steepness[ray],
                            steepness[ray] / (usual + squares[ray]));
            }
            shifts = fit.solve(spreadsMm);
        }
        return {shifts, belowLimit(mismatchMm, evenMismatchMm)};
    }

private:
    /// The same in every phase: the blur of an edge does not stretch with the wall.
    static constexpr std::array offsetsMm{-1.8, -0.6, 0.6, 1.8};

    Cycle Ring::*border_;
    Spacing spacing_;
    std::vector<std::array<std::pair<double, double>, offsetsMm.size()>> samples_;
};

/// Moves the borders to where the image shows them, as far as it can be trusted. It cannot where
/// trabeculae close up or tissue passes through the slice, and there the labels decide.
void settleBorders(Ring& ring, const Ring& resting, Borders source, const Patch& patch,
                   const BorderProfile& innerProfile, const BorderProfile& outerProfile) {
    const BorderMatch inner = innerProfile.match(patch, source, ring);
    const BorderMatch outer = outerProfile.match(patch, source, ring);
    // The outer border seldom looks the same, since it slides over other tissue. So an inner border
    // that does, which shows that the wall has stayed in its slice, speaks for both.
    const double inSlice = std::clamp((inner.alike - 0.2) / 0.3, 0.0, 1.0);
    const auto trust = [&](const BorderMatch& match) {
        return source == Borders::Carried ? 1 : std::max(match.alike, inSlice);
    };
    for (int ray = 0; ray < rayCount; ++ray) {
        ring.inner[ray] += trust(inner) * inner.shiftsMm[ray];
        ring.outer[ray] += trust(outer) * outer.shiftsMm[ray];
    }
    keepArea(ring, resting.area(), std::max(inner.alike, inSlice));
}

}  // namespace

void followTissue(std::vector<Ring>& rings, Borders source, const Volume<float>& cine, int slice,
                  int reference, Spacing spacing) {
    std::vector<Patch> patches(rings.size());
    nestedFor(cine.phases(), [&](int phase) {
        patches[phase] = Patch(cine.frame(slice, phase), rings[phase], spacing);
        rings[phase] = withEqualShares(rings[phase]);
    });
    turnWithTexture(rings, patches, reference, spacing);
    const BorderProfile inner(patches[reference], rings[reference], &Ring::inner, spacing);
    const BorderProfile outer(patches[reference], rings[reference], &Ring::outer, spacing);
    nestedFor(cine.phases(), [&](int phase) {
        if (phase != reference)
            settleBorders(rings[phase], rings[reference], source, patches[phase], inner, outer);
    });
}

}  // namespace myofield::strain
