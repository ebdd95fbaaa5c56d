#include "core/heart/phantom/phantom_heart.hpp"

#include <array>
#include <numbers>

namespace myofield::study {
namespace {

using std::numbers::pi;

constexpr double heartLengthMm = 90;
constexpr double fadeMm = 26;
constexpr int rvRays = 360;
constexpr double rvNarrowing = 0.44;
constexpr double systoleShare = 0.35;

double smoothRise(double t) {
    t = std::clamp(t, 0.0, 1.0);
    return t * t * (3 - 2 * t);
}

/// A ventricle's width against its widest, for one that closes at level `tip`.
double taper(double level, double tip) {
    const double along = (level - 0.2) / (tip - 0.2);
    return std::sqrt(std::max(0.0, 1 - along * along));
}

/// A crescent on the septum, with a corner towards the diaphragm.
std::vector<double> rvWidthsAt(double level) {
    const double widest = level < 0.88 ? 33 * std::pow(taper(level, 0.9), 1.4) : 0;
    std::vector<double> widths(rvRays);
    for (int ray = 0; ray < rvRays; ++ray) {
        const double across = (2 * pi * ray / rvRays - pi) / (1.2 - 0.15 * level);
        if (std::abs(across) >= 1) continue;
        const double corner = std::exp(-std::pow((across + 0.45) / 0.3, 2));
        widths[ray] = widest * (1 - std::pow(std::abs(across), 2.4)) * (0.88 + 0.2 * corner);
    }
    return widths;
}

PhantomSlice sliceAt(double level, const PhantomOptions& options) {
    PhantomSlice slice{.level = level};
    const double inside = std::clamp(level, 0.0, 0.97);
    slice.innerMm = 26.5 * taper(inside, 1.04);
    slice.outerMm = slice.innerMm + 9 - 2 * inside;
    slice.ejection = options.efPercent / 100;
    slice.turn = options.twistDegrees * pi / 180 * (0.3 - inside);
    slice.rvWidths = rvWidthsAt(inside);
    if (const int segment = options.akineticSegment - 1;
        segment >= 0 && static_cast<int>(3 * inside) == std::min(segment / 6, 2)) {
        // The first segment of each ring is at the top, and the next towards the RV.
        slice.akineticAngle =
            1.5 * pi - (segment < 12 ? segment % 6 * pi / 3 : (segment - 12) * pi / 2);
    }
    if (level < 0 || level > 1) {
        slice.kind = level < 0 ? PhantomSlice::Kind::Atria : PhantomSlice::Kind::BeyondApex;
        slice.ejection = level < 0 ? -0.3 : 0.1;  // the atria fill while the ventricles empty
        slice.turn = 0;
        slice.akineticAngle.reset();
        slice.rvWidths.assign(rvRays, 0);
    }
    return slice;
}

/// Along a ray: the LV's centre, its inner and outer wall, the RV's inner and outer wall, and
/// where motion ends.
using Knots = std::array<double, 6>;

Knots knotsOf(const PhantomSlice& slice, double angle, double contraction) {
    const double lost =
        slice.ejection * slice.vigour(angle) * contraction * slice.innerMm * slice.innerMm;
    const double outer = std::sqrt(slice.outerMm * slice.outerMm - lost);
    const double width = slice.rvWidthMm(angle);
    const double rv = outer + width * (1 - rvNarrowing * contraction);
    return {0,
            std::sqrt(slice.innerMm * slice.innerMm - lost),
            outer,
            rv,
            rv + PhantomSlice::rvWallMm,
            slice.outerMm + width + fadeMm};
}

/// Linear between the knots, but for the LV wall, where r^2 shifts to keep the area.
double mapRadius(double radius, const Knots& from, const Knots& to) {
    const auto after = std::upper_bound(from.begin(), from.end(), radius) - from.begin();
    if (after == std::ssize(from)) return radius;
    if (after == 2) return std::sqrt(radius * radius - from[1] * from[1] + to[1] * to[1]);
    const double share = (radius - from[after - 1]) / (from[after] - from[after - 1]);
    return to[after - 1] + share * (to[after] - to[after - 1]);
}

double turnAt(const PhantomSlice& slice, double radiusNow, double contraction) {
    return slice.turn * contraction * (1 - smoothRise((radiusNow - slice.outerMm) / fadeMm));
}

/// How many rays it takes to sum over the LV, which is round unless a segment is akinetic.
int distinctRays(const PhantomSlice& slice) {
    return slice.akineticAngle ? 72 : 1;
}

}  // namespace

const ParameterTable<PhantomOptions>& phantomParameters() {
    using Options = PhantomOptions;
    static const auto table =
        ParameterTable<Options>()
            .add(&Options::size, {"size", "Size", "pixels", "The side of each frame", 32, 1024})
            .add(&Options::slices, {"slices", "Slices", "", "From the apex to the base", 1, 64})
            .add(&Options::phases, {"phases", "Phases", "", "Frames in the heartbeat", 1, 100})
            .add(&Options::noise, {"noise", "Noise", "", "As a share of the blood's signal", 0, 1})
            .add(&Options::shading, {"shading", "Coil shading", "",
                                     "How much the signal falls away from the chest wall", 0, 1})
            .add(&Options::efPercent, {"ef", "Ejection fraction", "%", "Of the LV", 0, 85})
            .add(&Options::twistDegrees,
                 {"twist", "Twist", "degrees", "Of the apex against the base", 0, 30})
            .add(&Options::baseFirst,
                 {"base-first", "Base first", "", "Let the slices run from the base to the apex"})
            .add(&Options::seed, {"noise-seed", "Noise seed", "", "Picks the noise", 0, 1e6})
            .add(&Options::akineticSegment,
                 {"akinetic", "Akinetic segment", "",
                  "One of the 16 that does not contract, which lowers the EF; 0 for none", 0, 16});
    return table;
}

double PhantomSlice::rvWidthMm(double angle) const {
    const double turns = angle / (2 * pi);
    const double place = (turns - std::floor(turns)) * rvRays;
    const int ray = static_cast<int>(place);
    return std::lerp(rvWidths[ray % rvRays], rvWidths[(ray + 1) % rvRays], place - ray);
}

double PhantomSlice::vigour(double angle) const {
    // Still within 20 degrees, and whole again at 60: the neighbours are tethered to it.
    if (!akineticAngle) return 1;
    const double degrees = std::abs(std::remainder(angle - *akineticAngle, 2 * pi)) * 180 / pi;
    return smoothRise((degrees - 20) / 40);
}

Label PhantomSlice::labelAt(Polar rest) const {
    if (kind != Kind::Ventricles) return Background;
    if (rest.radius < outerMm) return rest.radius < innerMm ? LvCavity : LvMyocardium;
    return rest.radius < outerMm + rvWidthMm(rest.angle) ? RvCavity : Background;
}

double PhantomSlice::reachMm() const {
    return outerMm + *std::max_element(rvWidths.begin(), rvWidths.end()) + fadeMm;
}

Polar PhantomSlice::moved(Polar rest, double contraction) const {
    const double radius = mapRadius(rest.radius, knotsOf(*this, rest.angle, 0),
                                    knotsOf(*this, rest.angle, contraction));
    return {radius, rest.angle + turnAt(*this, radius, contraction)};
}

Polar PhantomSlice::atRest(Polar now, double contraction) const {
    const double angle = now.angle - turnAt(*this, now.radius, contraction);
    return {mapRadius(now.radius, knotsOf(*this, angle, contraction), knotsOf(*this, angle, 0)),
            angle};
}

PhantomHeart::PhantomHeart(const PhantomOptions& options) : options_(options) {
    phantomParameters().validate(options);
    const int beyond = options.slices >= 5 ? 1 : 0;
    const int within = options.slices - 2 * beyond;
    const double pixelMm = std::clamp(1.4 * options.size, 179.2, 358.4) / options.size;
    const double middle = (options.size - 1) / 2.0;
    centre_ = {middle + 15.3 / pixelMm, middle + 0.2};

    // The apex points to the patient's left, front and feet.
    const Vector3 normal = (options.baseFirst ? 1 : -1) * normalised({0.65, -0.6, -0.45});
    geometry_.spacing = {pixelMm, pixelMm, heartLengthMm / within};
    geometry_.xDirection = normalised({0.6, 0.65, 0});
    geometry_.yDirection = cross(normal, geometry_.xDirection);
    geometry_.oriented = true;
    const PatientPoint corner = PatientPoint{35, -25, -10} +
                                -pixelMm * centre_.x * geometry_.xDirection +
                                -pixelMm * centre_.y * geometry_.yDirection;
    for (int index = 0; index < options.slices; ++index) {
        const int fromBase = options.baseFirst ? index : options.slices - 1 - index;
        slices_.push_back(sliceAt((fromBase - beyond + 0.5) / within, options));
        const double offset = (index - (options.slices - 1) / 2.0) * geometry_.spacing.z;
        geometry_.origins.push_back(corner + offset * normal);
    }
}

int PhantomHeart::esPhase() const {
    return static_cast<int>(std::lround(systoleShare * options_.phases));
}

double PhantomHeart::contraction(int phase) const {
    if (phase == 0) return 0;
    if (phase <= esPhase()) return smoothRise(static_cast<double>(phase) / esPhase());
    // Rapid filling, a slow stretch, then the atria's kick.
    const double t = static_cast<double>(phase - esPhase()) / (options_.phases - esPhase());
    return 1 - 0.7 * smoothRise(t / 0.45) - 0.12 * t - 0.18 * smoothRise((t - 0.72) / 0.28);
}

ImagePoint PhantomHeart::toImage(Polar point) const {
    const double pixels = point.radius / geometry_.spacing.x;
    return {centre_.x + pixels * std::cos(point.angle),
            centre_.y + (options_.baseFirst ? -1 : 1) * pixels * std::sin(point.angle)};
}

Polar PhantomHeart::toPolar(ImagePoint point) const {
    const double x = point.x - centre_.x;
    const double y = (options_.baseFirst ? -1 : 1) * (point.y - centre_.y);
    return {std::sqrt(x * x + y * y) * geometry_.spacing.x, std::atan2(y, x)};
}

ImagePoint PhantomHeart::carry(ImagePoint point, int slice, int from, int to) const {
    const PhantomSlice& model = slices_.at(slice);
    return toImage(model.moved(model.atRest(toPolar(point), contraction(from)), contraction(to)));
}

TrueStrain PhantomHeart::strain(int phase) const {
    // A ring of radius R becomes one of radius r; keeping its area, it thickens by R / r. Beside an
    // akinetic segment r changes along the ring, which lengthens it.
    constexpr int rings = 64;
    constexpr double probe = 1e-4;
    double area = 0;
    double around = 0;
    double across = 0;
    for (const PhantomSlice& model : slices_) {
        if (model.kind != PhantomSlice::Kind::Ventricles) continue;
        const int rays = distinctRays(model);
        for (int place = 0; place < rings * rays; ++place) {
            const int ray = place / rings;
            const double angle = 2 * pi * ray / rays;
            const double rest =
                std::lerp(model.innerMm, model.outerMm, (place % rings + 0.5) / rings);
            const double radius = model.moved({rest, angle}, contraction(phase)).radius;
            const double beside = model.moved({rest, angle + probe}, contraction(phase)).radius;
            const double weight = rest * (model.outerMm - model.innerMm) / rays;
            area += weight;
            around += weight * std::hypot(radius, (beside - radius) / probe) / rest;
            across += weight * rest / radius;
        }
    }
    return {100 * (around / area - 1), 100 * (across / area - 1)};
}

double PhantomHeart::lvVolumeMl(int phase) const {
    double area = 0;
    for (const PhantomSlice& model : slices_) {
        if (model.kind != PhantomSlice::Kind::Ventricles) continue;
        const int rays = distinctRays(model);
        for (int ray = 0; ray < rays; ++ray)
            area +=
                pi / rays * std::pow(knotsOf(model, 2 * pi * ray / rays, contraction(phase))[1], 2);
    }
    return area * geometry_.spacing.z / 1000;
}

double PhantomHeart::myocardiumMl() const {
    double area = 0;
    for (const PhantomSlice& model : slices_) {
        if (model.kind == PhantomSlice::Kind::Ventricles) area += pi * std::pow(model.outerMm, 2);
    }
    return area * geometry_.spacing.z / 1000 - lvVolumeMl(0);
}

}  // namespace myofield::study
