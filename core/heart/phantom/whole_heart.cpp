#include "core/heart/phantom/whole_heart.hpp"

#include <numbers>

#include "core/base/error.hpp"
#include "core/heart/phantom/phantom_tissue.hpp"

namespace myofield::study {
namespace {

// Heights and radii of the heart of scale 1, in millimetres.
constexpr double equatorZ = 66;
constexpr double valveZ = 98;
constexpr double roofZ = 128;
constexpr double rvTipZ = 14;
constexpr double rvWidestMm = 36;
constexpr double thinWallMm = 2.5;
constexpr double wallSignal = 98;
constexpr double grooveFatSignal = 330;

/// Two halves of ellipsoids, joined at their common equator.
struct Ovoid {
    double radius;
    double middleZ;
    double below;
    double above;

    double radiusAt(double z) const {
        const double along = (z - middleZ) / (z < middleZ ? below : above);
        return radius * std::sqrt(std::max(0.0, 1 - along * along));
    }
    /// Near its surface, the distance to it; positive inside.
    double depth(double r, double z) const {
        const double half = z < middleZ ? below : above;
        const double u = r / radius;
        const double v = (z - middleZ) / half;
        const double size = std::sqrt(u * u + v * v) + 1e-9;
        return (1 - size) * size /
               (std::sqrt(u * u / (radius * radius) + v * v / (half * half)) + 1e-9);
    }
};

// The cavity and the atrium meet in an annulus of 19 mm radius, where the wall is 5 mm thick.
constexpr Ovoid lvInside{26, equatorZ, 59, 46.9};
constexpr Ovoid lvOutside{35, equatorZ, equatorZ, 44};
constexpr Ovoid leftAtrium{22, valveZ + 10, 19.85, roofZ - valveZ - 10};
constexpr Ovoid rightAtrium{20, valveZ + 10, 19, 19};
constexpr double rightAtriumX = -43;
constexpr Ovoid papillaryMuscle{4.5, 48, 18, 18};

double easedShare(double t) {
    t = std::clamp(t, 0.0, 1.0);
    return t * t * (3 - 2 * t);
}

double radiusAbout(Vector3 at, double x = 0, double y = 0) {
    return std::sqrt((at.x - x) * (at.x - x) + (at.y - y) * (at.y - y));
}

/// How far the RV's free wall is from the LV's axis, in the direction of that point.
double rvRadius(Vector3 at) {
    constexpr Ovoid crescent{rvWidestMm, 80, 80 - rvTipZ, 70};
    const double facing = -at.x / (radiusAbout(at) + 1e-9);
    const double across = std::max(0.0, (facing - 0.36) / 0.64);
    return lvOutside.radiusAt(at.z) + crescent.radiusAt(at.z) * across * (1.6 - 0.6 * across);
}

/// Smooth, from -1 to 1.
double grainAt(Vector3 at, double cellMm) {
    const auto cell = [&](double value) {
        const double place = value / cellMm + 512;
        const auto index = static_cast<std::uint64_t>(place);
        return std::pair(index, easedShare(place - static_cast<double>(index)));
    };
    const auto [x, u] = cell(0.8 * at.x + 0.6 * at.z);
    const auto [y, v] = cell(at.y);
    const auto [z, w] = cell(0.8 * at.z - 0.6 * at.x);
    double sum = 0;
    for (unsigned corner = 0; corner < 8; ++corner) {
        const unsigned dx = corner & 1U;
        const unsigned dy = corner >> 1U & 1U;
        const unsigned dz = corner >> 2U;
        const std::uint64_t bits = scrambled(((z + dz) * 1024 + y + dy) * 1024 + x + dx) & 0xffff;
        sum += static_cast<double>(bits) * (dx != 0 ? u : 1 - u) * (dy != 0 ? v : 1 - v) *
               (dz != 0 ? w : 1 - w);
    }
    return sum / 32768 - 1;
}

/// Depths within the outer borders of the heart's four parts.
struct Depths {
    double lv;
    double rv;
    double la;
    double ra;

    explicit Depths(Vector3 at) {
        const double r = radiusAbout(at);
        const double width = rvRadius(at) - lvOutside.radiusAt(at.z);
        lv = std::min(lvOutside.depth(r, at.z), valveZ - at.z);
        // The RV's wall thins out where it joins the LV's.
        rv = std::min(rvRadius(at) - r + thinWallMm * std::min(1.0, width / 3),
                      std::min(valveZ + thinWallMm - at.z, 4 * width - 6));
        la = std::min(leftAtrium.depth(r, at.z), at.z - valveZ + 4) + thinWallMm;
        ra = std::min(rightAtrium.depth(radiusAbout(at, rightAtriumX), at.z), at.z - valveZ + 4) +
             thinWallMm;
    }
    double any() const { return std::max({lv, rv, la, ra}); }
};

}  // namespace

WholeHeart::WholeHeart(double scale, double descentMm, double efPercent)
    : scale_(scale), descent_(descentMm / scale) {
    double low = -0.3;
    double high = 0.9;
    for (int step = 0; step < 30; ++step) {
        narrowing_ = (low + high) / 2;
        (100 * (1 - lvVolumeMl(1) / lvVolumeMl(0)) < efPercent ? low : high) = narrowing_;
    }
    if (narrowing_ < -0.05) {
        throw UsageError(concat("a base that descends by ", descentMm,
                                " mm ejects more than an EF of ", efPercent, "%"));
    }
}

double WholeHeart::lengthMm() const {
    return scale_ * valveZ;
}

WholeHeart::Radii WholeHeart::radiiAt(double z, double contraction) const {
    // The annulus narrows less than the ventricle, and the atrium widens as it fills.
    const double annulus = -0.4 * narrowing_;
    if (z > valveZ) {
        const double inner = leftAtrium.radiusAt(z);
        const double now =
            inner * (1 + contraction * std::lerp(annulus, 0.12, easedShare((z - valveZ) / 12)));
        const double wall = 5 * easedShare((valveZ + 12 - z) / 12);
        const Radii rim = radiiAt(valveZ, contraction);
        return {inner, inner + wall, now, now + wall * (rim.outerNow - rim.innerNow) / 5};
    }
    const double inner = lvInside.radiusAt(z);
    const double outer = lvOutside.radiusAt(z);
    const double now =
        inner * (1 + contraction * std::lerp(annulus, -narrowing_, easedShare((valveZ - z) / 30)));
    // The wall keeps its volume while it shortens.
    const double shortened = 1 - contraction * descent_ / valveZ;
    return {inner, outer, now, std::sqrt(now * now + (outer * outer - inner * inner) / shortened)};
}

double WholeHeart::valveAt(double xNow, double contraction) const {
    // The tricuspid annulus descends half as far again as the mitral one.
    return valveZ - contraction * descent_ * (1 + 0.5 * easedShare((-xNow - 34) / 16));
}

Vector3 WholeHeart::moved(Vector3 rest, double contraction) const {
    const Vector3 at = (1 / scale_) * rest;
    const Radii radii = radiiAt(at.z, contraction);
    const double r = radiusAbout(at) + 1e-9;
    double now = radii.outerNow + (r - radii.outer) * (1 - 0.2 * contraction);
    if (r < radii.inner) {
        now = r * radii.innerNow / radii.inner;
    } else if (r < radii.outer) {
        now = std::sqrt(std::lerp(radii.innerNow * radii.innerNow, radii.outerNow * radii.outerNow,
                                  (r * r - radii.inner * radii.inner) /
                                      (radii.outer * radii.outer - radii.inner * radii.inner)));
    }
    const double valve = valveAt(at.x * now / r, contraction);
    double z = at.z;
    if (z > 0 && z < roofZ) {
        z = z < valveZ ? z * valve / valveZ
                       : std::lerp(valve, roofZ, (z - valveZ) / (roofZ - valveZ));
    }
    return scale_ * Vector3{at.x * now / r, at.y * now / r, z};
}

Vector3 WholeHeart::atRest(Vector3 now, double contraction) const {
    const Vector3 at = (1 / scale_) * now;
    const double valve = valveAt(at.x, contraction);
    double z = at.z;
    if (z > 0 && z < roofZ)
        z = z < valve ? z * valveZ / valve
                      : valveZ + (roofZ - valveZ) * (z - valve) / (roofZ - valve);
    const Radii radii = radiiAt(z, contraction);
    const double r = radiusAbout(at) + 1e-9;
    double rest = radii.outer + (r - radii.outerNow) / (1 - 0.2 * contraction);
    if (r < radii.innerNow) {
        rest = r * radii.inner / radii.innerNow;
    } else if (r < radii.outerNow) {
        rest = std::sqrt(
            std::lerp(radii.inner * radii.inner, radii.outer * radii.outer,
                      (r * r - radii.innerNow * radii.innerNow) /
                          (radii.outerNow * radii.outerNow - radii.innerNow * radii.innerNow)));
    }
    return scale_ * Vector3{at.x * rest / r, at.y * rest / r, z};
}

Label WholeHeart::labelAt(Vector3 rest) const {
    const Vector3 at = (1 / scale_) * rest;
    const double r = radiusAbout(at);
    if (at.z > valveZ) return Background;
    if (r < lvOutside.radiusAt(at.z)) return r < lvInside.radiusAt(at.z) ? LvCavity : LvMyocardium;
    return r < rvRadius(at) ? RvCavity : Background;
}

bool WholeHeart::mayCover(Vector3 place) const {
    return Depths((1 / scale_) * place).any() > -9;
}

double WholeHeart::withPericardium(Vector3 place, double behind, double edgeMm) const {
    const Vector3 at = (1 / scale_) * place;
    // The fat is thick in the groove between the atria and the ventricles, and uneven elsewhere.
    const double fat =
        1.5 + 2.5 * grainAt(at, 30) + 5 * easedShare(1 - std::abs(at.z - valveZ) / 20);
    const double depth = Depths(at).any() + fat;
    const auto cover = [&](double mm) { return easedShare(mm * scale_ / edgeMm + 0.5); };
    return std::lerp(std::lerp(behind, 60.0, cover(depth + 1.5)),
                     0.8 * grooveFatSignal * (1 + 0.2 * grainAt(at, 6)), cover(depth));
}

double WholeHeart::signalAt(Vector3 rest, bool valvesShut, double behind, double edgeMm) const {
    const Vector3 at = (1 / scale_) * rest;
    const Depths depths(at);
    const double r = radiusAbout(at);
    const double groove = 6 - std::hypot(r - rvRadius({at.x, at.y, valveZ}) - 4, at.z - valveZ - 2);
    if (std::max(depths.any(), groove) * scale_ < -edgeMm) return behind;
    double signal = behind;
    const auto paint = [&](double depth, double value) {
        signal += easedShare(depth * scale_ / edgeMm + 0.5) * (value - signal);
    };
    const double grain = grainAt(at, 5);
    const double blood = bloodSignal * (1 + 0.06 * grain);
    paint(std::max({depths.rv, depths.la, depths.ra}), 1.15 * wallSignal);
    if (at.x < -35) {
        paint(groove, wallSignal);
        paint(groove - 1.5, grooveFatSignal);
    }
    paint(std::min(rvRadius(at) - r, std::min(valveZ - at.z, r - lvOutside.radiusAt(at.z) + 2)),
          0.9 * blood);
    paint(depths.ra - thinWallMm, 0.9 * blood);
    paint(depths.lv, wallSignal * (1 + 0.3 * grain));
    paint(at.z < valveZ ? lvInside.depth(r, at.z) : leftAtrium.depth(r, at.z), blood);
    for (const Vector3 way : {Vector3{0.85, -0.52}, Vector3{0.32, 0.95}})
        paint(papillaryMuscle.depth(radiusAbout(at, 19 * way.x, 19 * way.y), at.z),
              1.15 * wallSignal);

    // Leaflets are thinner than a pixel, so they only dim the blood.
    const double in = lvInside.radiusAt(valveZ) - r;
    const double down = valveZ - at.z;
    const double leaflet = valvesShut
                               ? 0.8 - std::abs(down - 0.2 * in)
                               : std::min({0.8 - std::abs(in - 0.4 * down), down, 14 - down});
    paint(std::min(leaflet, in), 0.55 * blood);
    return signal;
}

double WholeHeart::volumeMl(double from, double to, double contraction) const {
    constexpr int discs = 400;
    const auto heightNow = [&](int disc) {
        return moved({0, 0, scale_ * std::lerp(from, to, 1.0 * disc / discs)}, contraction).z;
    };
    double sum = 0;
    for (int disc = 0; disc < discs; ++disc) {
        const double radius =
            scale_ * radiiAt(std::lerp(from, to, (disc + 0.5) / discs), contraction).innerNow;
        sum += std::numbers::pi * radius * radius * (heightNow(disc + 1) - heightNow(disc));
    }
    return sum / 1000;
}

double WholeHeart::lvVolumeMl(double contraction) const {
    return volumeMl(0, valveZ, contraction);
}

double WholeHeart::atriumMl(double contraction) const {
    return volumeMl(valveZ, roofZ, contraction);
}

double WholeHeart::longitudinalStrainPercent(double contraction) const {
    constexpr int pieces = 400;
    const auto lengthAt = [&](double now) {
        const auto onSurface = [&](const Ovoid& ovoid, int piece) {
            // Squaring puts the points closer at the apex, where the wall turns.
            const double z =
                std::lerp(ovoid.middleZ - ovoid.below, valveZ, std::pow(1.0 * piece / pieces, 2));
            return moved(scale_ * Vector3{ovoid.radiusAt(z), 0, z}, now);
        };
        double sum = 0;
        for (int piece = 0; piece < pieces; ++piece) {
            sum += length(onSurface(lvInside, piece + 1) + onSurface(lvOutside, piece + 1) -
                          onSurface(lvInside, piece) - onSurface(lvOutside, piece));
        }
        return sum;
    };
    return 100 * (lengthAt(contraction) / lengthAt(0) - 1);
}

double WholeHeart::tapseMm() const {
    const Vector3 hinge = scale_ * Vector3{-rvRadius({-1, 0, valveZ}), 0, valveZ};
    return hinge.z - moved(hinge, 1).z;
}

}  // namespace myofield::study
