#include "core/heart/strain/ring_matching.hpp"

#include <array>

#include "core/base/statistics.hpp"
#include "core/base/vectorised.hpp"
#include "core/heart/strain/patch.hpp"

namespace myofield::strain {
namespace {

/// Mismatches below this, of a patch's contrast squared, are rounding errors.
constexpr float rounding = 1e-11F;

/// Rays that each hold an equal share of the wall, which is how tissue is taken to move where it
/// shows no texture. Sharing out the wall's area would keep it incompressible, but would turn every
/// error in its thickness into strain; the outer border's length is steadier, and takes the rest.
Ring withEqualShares(const Ring& ring) {
    constexpr float byArea = 0.3F;
    const Cycle shares = eachRay([&](int ray) {
        const int next = (ray + 1) % rayCount;
        const float outer = (ring.outer[ray] + ring.outer[next]) / 2;
        const float inner = (ring.inner[ray] + ring.inner[next]) / 2;
        return outer * std::pow((outer * outer - inner * inner) / outer, byArea);
    });
    const double each = mean(shares);
    Cycle places;
    double passed = 0;
    for (int ray = 0, from = 0; ray < rayCount; ++ray) {
        while (from + 1 < rayCount && passed + shares[from] < ray * each) passed += shares[from++];
        places[ray] = static_cast<float>(from + (ray * each - passed) / shares[from]);
    }
    const float turn = meanOf(places) - (rayCount - 1) / 2.0F;
    for (float& place : places) place -= turn;
    return ring.resampled(places);
}

/// One number for each of four lines round the wall. None lies in the blood.
using Lines = float __attribute__((vector_size(16)));

float sumOf(Lines lines) {
    return (lines[0] + lines[2]) + (lines[1] + lines[3]);
}

/// The image along those lines, without its slow changes.
struct Strips {
    std::array<Lines, rayCount> values;
    /// Interpolated central differences share no noise with the values, which would bias the
    /// slides.
    std::array<Lines, rayCount> slopes;
};

Strips stripsOf(const Patch& patch, const Ring& ring, Spacing spacing) {
    constexpr std::array depths{0.25F, 0.45F, 0.65F, 0.85F};
    static const LowPass shading(rayCount, 3);
    const Directions directions = ring.directions(spacing);
    Strips strips{};
    for (int line = 0; line < std::ssize(depths); ++line) {
        Cycle strip;
        vectorised([&] { strip = patch.along(directions, ring.radiiAt(depths[line])); });
        const Cycle slow = shading(strip);
        for (int ray = 0; ray < rayCount; ++ray) strips.values[ray][line] = strip[ray] - slow[ray];
    }
    for (int ray = 0; ray < rayCount; ++ray) {
        strips.slopes[ray] =
            (strips.values[(ray + 1) % rayCount] - strips.values[(ray + rayCount - 1) % rayCount]) /
            2;
    }
    return strips;
}

/// The whole number of rays, within `reach`, by which the strips match best.
int roughTurn(const Strips& from, const Strips& to, int reach) {
    int best = 0;
    double least = HUGE_VAL;
    for (int turn = -reach; turn <= reach; ++turn) {
        Lines squares{};
        for (int ray = 0; ray < rayCount; ++ray) {
            const Lines miss = to.values[(ray + turn + rayCount) % rayCount] - from.values[ray];
            squares += miss * miss;
        }
        // A larger turn must match clearly better.
        const double cost =
            std::max(sumOf(squares), rayCount * rounding) * (1 + 0.03 * turn * turn);
        if (cost >= least) continue;
        least = cost;
        best = turn;
    }
    return best;
}

/// One Gauss-Newton step. Each strip counts by how well it matches, so one that only holds noise
/// moves nothing.
Cycle improvedSlides(const Strips& from, const Strips& to, const Cycle& slides,
                     const Spreads& spreads) {
    // Neighbouring samples share their noise, so each is worth this much of an independent one.
    constexpr float independence = 0.25F;
    Cycle weights, pulls;
    vectorised([&] {
        std::array<Between, rayCount> earlier, later;
        for (int ray = 0; ray < rayCount; ++ray) {
            earlier[ray] = Between(static_cast<float>(ray) - slides[ray] / 2);
            later[ray] = Between(static_cast<float>(ray) + slides[ray] / 2);
        }
        std::array<Lines, rayCount> misses;
        Lines variance{};
        for (int ray = 0; ray < rayCount; ++ray) {
            misses[ray] = later[ray].in(to.values) - earlier[ray].in(from.values);
            variance += misses[ray] * misses[ray] * (1.0F / rayCount);
        }
        variance = variance > rounding ? variance : HUGE_VALF;
        for (int ray = 0; ray < rayCount; ++ray) {
            const Lines slope = (later[ray].in(to.slopes) + earlier[ray].in(from.slopes)) / 2;
            const Lines weighted =
                slope * independence / (variance + misses[ray] * misses[ray] / 4);
            weights[ray] = sumOf(weighted * slope);
            pulls[ray] = sumOf(weighted * (slope * slides[ray] - misses[ray]));
        }
    });
    return fitHarmonics(weights, pulls, spreads);
}

/// How many rays the tissue at each ray slides from one phase to the next.
Cycle slideBetween(const Strips& from, const Strips& to, int phases) {
    // What to expect over systole: a turn of about 8 degrees, and a few points of uneven strain.
    constexpr double turnRadians = 0.14;
    constexpr double unevenStrain = 0.045;
    const double systoleShare = std::min(1.0, 4.0 / phases);
    Spreads spreads{};
    for (int k = 0; k < std::ssize(spreads); ++k)
        spreads[k] = systoleShare * (k == 0 ? turnRadians : unevenStrain / k) / radiansPerRay;

    Cycle slides;
    slides.fill(static_cast<float>(roughTurn(from, to, static_cast<int>(2 * spreads[0]))));
    for (int iteration = 0; iteration < 4; ++iteration)
        slides = improvedSlides(from, to, slides, spreads);
    return slides;
}

/// Where the reference phase's rays lie among those of each phase. They are followed from phase to
/// phase, since neighbouring phases look alike where ED and ES do not. After a whole beat they
/// should be back at their start. Whatever error remains is spread evenly over the phases, and
/// taken out.
std::vector<Cycle> placesThroughBeat(std::span<const Cycle> slidesFrom, int reference) {
    const auto phases = static_cast<int>(slidesFrom.size());
    std::vector<Cycle> places(phases);
    Cycle now = eachRay([](int ray) { return ray; });
    for (int step = 0; step < phases; ++step) {
        const int phase = (reference + step) % phases;
        places[phase] = now;
        // The slides are known half-way between the two phases.
        const Cycle rough = valuesAt(slidesFrom[phase], now);
        const Cycle slides = valuesAt(slidesFrom[phase],
                                      eachRay([&](int ray) { return now[ray] + rough[ray] / 2; }));
        for (int ray = 0; ray < rayCount; ++ray) now[ray] += slides[ray];
    }
    for (int step = 1; step < phases; ++step) {
        const float share = static_cast<float>(step) / static_cast<float>(phases);
        Cycle& own = places[(reference + step) % phases];
        for (int ray = 0; ray < rayCount; ++ray)
            own[ray] -= share * (now[ray] - places[reference][ray]);
    }
    return places;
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
        (ring.area() - area) / (std::numbers::pi * (meanOf(ring.inner) + meanOf(ring.outer)));
    const auto changeMm =
        static_cast<float>(alike * belowLimit(excessMm, borderErrorMm) * excessMm / 2);
    for (float& radius : ring.inner) radius += changeMm;
    for (float& radius : ring.outer) radius -= changeMm;
}

struct BorderMatch {
    Cycle shiftsMm{};  ///< from the ring's border to the image's
    double alike = 0;  ///< how like the reference phase it looks, from 0 to 1
};

/// The image across one border of the reference phase, to be found again in the others.
class BorderProfile {
public:
    BorderProfile() = default;
    BorderProfile(const Patch& patch, const Ring& ring, Cycle Ring::*border, Spacing spacing)
        : border_(border), spacing_(spacing) {
        const Directions directions = ring.directions(spacing);
        vectorised([&] {
            for (std::size_t i = 0; i < offsetsMm.size(); ++i) {
                const auto at = [&](float beyondMm) {
                    return patch.along(directions, eachRay([&](int ray) {
                                           return (ring.*border)[ray] + offsetsMm[i] + beyondMm;
                                       }));
                };
                values_[i] = at(0);
                const Cycle inside = at(-0.5F);
                const Cycle outside = at(0.5F);
                for (int ray = 0; ray < rayCount; ++ray) {
                    slopes_[i][ray] = outside[ray] - inside[ray];
                    steepness_[ray] += slopes_[i][ray] * slopes_[i][ray];
                }
            }
        });
    }

    /// Finds the profile near that border of `ring`, in another phase.
    BorderMatch match(const Patch& patch, Borders source, const Ring& ring) const {
        // The image and the labels count equally when the mismatch is that of a border this far
        // off.
        constexpr double evenMismatchMm = 0.27;
        constexpr Spreads spreadsMm{1, 0.5, 0.5, 0.3, 0.3};
        const float typicalSteepness = meanOf(steepness_);
        if (typicalSteepness <= rounding) return {};
        const Directions directions = ring.directions(spacing_);
        const Cycle& radii = ring.*border_;
        Cycle shifts{};
        float usual = 0;
        // Carried borders start further off, since the tissue outside holds the field back.
        const int iterations = source == Borders::Carried ? 8 : 4;
        for (int iteration = 0; iteration < iterations; ++iteration) {
            vectorised([&] {
                Cycle pulls{}, squares{};
                for (std::size_t i = 0; i < offsetsMm.size(); ++i) {
                    const Cycle found = patch.along(
                        directions,
                        eachRay([&](int ray) { return radii[ray] + shifts[ray] + offsetsMm[i]; }));
                    for (int ray = 0; ray < rayCount; ++ray) {
                        const float miss = found[ray] - values_[i][ray];
                        pulls[ray] += slopes_[i][ray] * miss;
                        squares[ray] += miss * miss;
                    }
                }
                usual = static_cast<float>(median(squares));
                if (usual <= rounding) return;
                const Cycle trust = eachRay([&](int ray) { return 1 / (usual + squares[ray]); });
                shifts = fitHarmonics(
                    eachRay([&](int ray) { return trust[ray] * steepness_[ray]; }),
                    eachRay([&](int ray) {
                        return trust[ray] * (steepness_[ray] * shifts[ray] - pulls[ray]);
                    }),
                    spreadsMm);
            });
            if (usual <= rounding) return {};
        }
        return {shifts, belowLimit(std::sqrt(usual / typicalSteepness), evenMismatchMm)};
    }

private:
    /// The same in every phase: the blur of an edge does not stretch with the wall.
    static constexpr std::array offsetsMm{-1.8F, -0.6F, 0.6F, 1.8F};

    Cycle Ring::*border_ = nullptr;
    Spacing spacing_;
    std::array<Cycle, offsetsMm.size()> values_{};
    std::array<Cycle, offsetsMm.size()> slopes_{};
    Cycle steepness_{};  ///< the sum of the slopes' squares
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
        return static_cast<float>(source == Borders::Carried ? 1 : std::max(match.alike, inSlice));
    };
    for (int ray = 0; ray < rayCount; ++ray) {
        ring.inner[ray] += trust(inner) * inner.shiftsMm[ray];
        ring.outer[ray] += trust(outer) * outer.shiftsMm[ray];
    }
    keepArea(ring, resting.area(), std::max(inner.alike, inSlice));
}

/// What the steps of followTissue() hand on for one slice. The vectors are by phase.
struct Following {
    Contrast contrast;
    std::vector<Patch> patches;
    std::vector<Strips> strips;
    std::vector<Cycle> slidesFrom;
    std::vector<Cycle> places;
    BorderProfile inner;
    BorderProfile outer;
};

}  // namespace

void followTissue(std::span<SliceRings> slices, const Volume<float>& cine, int reference,
                  Spacing spacing, Crew& crew) {
    const int phases = cine.phases();
    std::vector<Following> all(slices.size());
    crew.forEach(static_cast<int>(slices.size()), [&](int i) {
        all[i].contrast = Contrast::around(slices[i].rings[reference],
                                           cine.frame(slices[i].slice, reference), spacing);
        all[i].patches.resize(phases);
        all[i].strips.resize(phases);
        all[i].slidesFrom.resize(phases);
    });
    crew.forEachFrame(slices.size(), phases, [&](int i, int phase) {
        Ring& ring = slices[i].rings[phase];
        Patch& patch = all[i].patches[phase];
        patch = Patch(cine.frame(slices[i].slice, phase), ring, spacing, all[i].contrast);
        ring = withEqualShares(ring);
        all[i].strips[phase] = stripsOf(patch, ring, spacing);
    });
    crew.forEachFrame(slices.size(), phases, [&](int i, int phase) {
        const std::vector<Strips>& strips = all[i].strips;
        all[i].slidesFrom[phase] =
            slideBetween(strips[phase], strips[(phase + 1) % phases], phases);
    });
    crew.forEach(static_cast<int>(slices.size()), [&](int i) {
        const Ring& resting = slices[i].rings[reference];
        all[i].places = placesThroughBeat(all[i].slidesFrom, reference);
        all[i].inner = BorderProfile(all[i].patches[reference], resting, &Ring::inner, spacing);
        all[i].outer = BorderProfile(all[i].patches[reference], resting, &Ring::outer, spacing);
    });
    crew.forEachFrame(slices.size(), phases, [&](int i, int phase) {
        const Patch patch = std::move(all[i].patches[phase]);  // so that each thread frees a share
        if (phase == reference) return;
        std::vector<Ring>& rings = slices[i].rings;
        rings[phase] = rings[phase].resampled(all[i].places[phase]);
        settleBorders(rings[phase], rings[reference], slices[i].source, patch, all[i].inner,
                      all[i].outer);
    });
}

}  // namespace myofield::strain
