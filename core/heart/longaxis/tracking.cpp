#include "core/heart/longaxis/tracking.hpp"

#include "core/base/statistics.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/longaxis/atrium.hpp"
#include "core/heart/longaxis/hinges.hpp"
#include "core/heart/longaxis/wall_path.hpp"
#include "core/methods/motion/tracking.hpp"

namespace myofield::longaxis {
namespace {

/// The ends of the wall are looked for in about this many phases.
constexpr int sightedPhases = 12;
/// A hinge that is less certain than half the wall's thickness gives no figure.
constexpr double widestHingeSpreadMm = 4;
constexpr double leastWallClarity = 0.7;
/// The veins and the appendage open into up to half of the atrium's border.
constexpr double leastAtriumClarity = 0.5;

/// One view while it is being tracked.
struct Chase {
    View& view;
    Upright upright;
    Crossings crossings;
    std::array<Course, 2> ends;  ///< of the wall
    motion::Tracking motion;
    int esPhase = 0;

    Place carry(Place place, int from, int to) const {
        return upright.toPlace(motion.carry(upright.toImage(place), 0, from, to));
    }
    Expectation expectation() const {
        return [this](Place place, int from, int to) {
            const ImagePoint at = upright.toImage(place);
            return upright.toPlace(to == (from + 1) % upright.phases()
                                       ? motion.steps[from].carry(at, 0)
                                       : motion.steps[to].carryBack(at, 0));
        };
    }
};

/// A valve is narrower than its ventricle is long, and lies across it.
bool formValve(Place first, Place second, const WallPath& wall) {
    const Place valve = second - first;
    const Place axis = first + valve / 2.0 - wall.endocardium[wall.apex()];
    const double width = std::abs(valve) / std::abs(axis);
    return width >= 0.2 && width <= 0.8 && std::abs(along(valve, axis)) <= 0.6 * std::abs(valve);
}

/// Short-axis contours that run on into the atrium lead the wall past the valve. So if its ends
/// form none, it is sought again without the basal ones. The first wall stands if that fails too.
std::optional<WallPath> wallBelowValve(const Chase& chase, int phase) {
    constexpr double deepestAtriumMm = 35;
    const std::vector<Crossing>& all = chase.crossings[phase];
    std::optional<WallPath> first;
    for (std::vector<Crossing> used = all;
         used.size() > 1 && (all.back().middle() - used.back().middle()).imag() < deepestAtriumMm;
         used.pop_back()) {
        std::optional<WallPath> wall = findWall(chase.upright, phase, used);
        if (wall && formValve(wall->endocardium.front(), wall->endocardium.back(), *wall))
            return wall;
        if (!first) first = std::move(wall);
    }
    return first;
}

void followEnds(Chase& chase, int threads) {
    const int phases = chase.upright.phases();
    const int count = std::min(phases, sightedPhases);
    const auto phaseAt = [&](int i) { return (chase.view.edPhase + i * phases / count) % phases; };
    std::vector<std::optional<WallPath>> walls(count);
    parallelFor(count, threads, [&](int i) { walls[i] = wallBelowValve(chase, phaseAt(i)); });
    parallelFor(2, threads, [&](int side) {
        std::vector<Sighting> sightings;
        for (int i = 0; i < count; ++i) {
            if (!walls[i]) continue;
            const Path& inner = walls[i]->endocardium;
            sightings.push_back({side == 0 ? inner.front() : inner.back(), phaseAt(i)});
        }
        chase.ends.at(side) = followSightings(chase.upright, sightings, chase.expectation());
    });
    const auto height = [&](int phase) {
        return (chase.ends[0].places[phase] + chase.ends[1].places[phase]).imag();
    };
    for (int phase = 0; phase < phases; ++phase) {
        if (height(phase) < height(chase.esPhase)) chase.esPhase = phase;
    }
}

motion::Tracking motionAround(const Chase& chase, const WallPath& wall, const Backend& backend,
                              RunControl& control) {
    constexpr double marginMm = 20;
    constexpr double atriumMm = 60;
    const View& view = chase.view;
    Volume<float> cine({view.grid.columns, view.grid.rows, 1, chase.upright.phases()});
    // Fat and inflow are brighter than blood, and would outweigh the wall.
    const auto brightest = static_cast<float>(1.2 * median(chase.upright.blood));
    for (int phase = 0; phase < cine.phases(); ++phase) {
        std::ranges::transform(view.stack->pixels.frame(view.slice, phase),
                               cine.frame(0, phase).begin(),
                               [&](float value) { return std::min(value, brightest); });
    }
    Path covered = wall.epicardium;
    covered.push_back(covered.front() + Place(0, atriumMm));
    covered.push_back(wall.epicardium.back() + Place(0, atriumMm));
    const Line corners = chase.upright.toImage(covered);
    const auto span = [&](double ImagePoint::*axis, double pixelMm, int size) {
        const auto [low, high] = std::ranges::minmax(corners, {}, axis);
        const double first = std::clamp(low.*axis - marginMm / pixelMm, 0.0, size - 1.0);
        const double last = std::clamp(high.*axis + marginMm / pixelMm, first, size - 1.0);
        return std::pair(static_cast<int>(first), static_cast<int>(last - first) + 1);
    };
    const auto [x, columns] = span(&ImagePoint::x, view.grid.spacing.x, view.grid.columns);
    const auto [y, rows] = span(&ImagePoint::y, view.grid.spacing.y, view.grid.rows);
    return motion::track(
        cine, view.grid.spacing,
        {.reference = view.edPhase, .region = {x, y, columns, rows}, .composed = true},
        {.dimensions = motion::Dimensions::Two}, backend, control);
}

/// The wall from one of its tracked ends to the other, with as many points on each side of the
/// apex.
std::array<Path, 2> wallBetween(const WallPath& wall, const std::array<Place, 2>& ends) {
    std::array<Path, 2> borders;
    const int apex = wall.apex();
    for (const int side : {0, 1}) {
        const int way = side == 0 ? -1 : 1;
        int last = apex;
        for (int i = apex; i >= 0 && i < std::ssize(wall.endocardium); i += way) {
            if (std::abs(wall.endocardium[i] - ends.at(side)) <
                std::abs(wall.endocardium[last] - ends.at(side)))
                last = i;
        }
        const Place depth = wall.epicardium[last] - wall.endocardium[last];
        for (const int border : {0, 1}) {
            const Path& whole = border == 0 ? wall.endocardium : wall.epicardium;
            Path half{whole[apex]};
            for (int i = apex; (last - i) * way > 2; i += way) half.push_back(whole[i + way]);
            half.push_back(ends.at(side) + (border == 0 ? Place() : depth));
            half = evenlySpaced(half, apexPoint + 1);
            Path& joined = borders.at(border);
            if (side == 0) joined.assign(half.rbegin(), half.rend());
            if (side == 1) joined.insert(joined.end(), half.begin() + 1, half.end());
        }
    }
    return borders;
}

/// `path` in another phase. Its ends go with the hinges, and what the motion field lacks of that is
/// spread along it, down to nothing at its middle.
Path carried(const Chase& chase, const Path& path, int from, int to) {
    Path moved;
    const double middle = static_cast<double>(path.size() - 1) / 2;
    for (int i = 0; i < std::ssize(path); ++i) {
        const Path& end = chase.ends.at(i < middle ? 0 : 1).places;
        // The outer border lies against fat that stays behind, so its own end may lack more of
        // the descent than the hinge does.
        const Place own = i < middle ? path.front() : path.back();
        const Place lack((end[to] - chase.carry(end[from], from, to)).real(),
                         (end[to] - end[from] + own - chase.carry(own, from, to)).imag());
        moved.push_back(chase.carry(path[i], from, to) + std::abs(i / middle - 1) * lack - path[i]);
    }
    // Smoothing the motion, rather than the contour, keeps it from shrinking.
    moved = smoothed(moved, 2);
    for (std::size_t i = 0; i < path.size(); ++i) moved[i] += path[i];
    return moved;
}

bool leavesImage(const Chase& chase, const Path& path) {
    const ImageGrid& grid = chase.view.grid;
    return std::ranges::any_of(chase.upright.toImage(path), [&](ImagePoint at) {
        return at.x < 0 || at.y < 0 || at.x > grid.columns - 1 || at.y > grid.rows - 1;
    });
}

std::string wallDoubtOf(const Chase& chase, const WallPath& wall) {
    if (leavesImage(chase, wall.epicardium)) return "part of the LV lies outside the image";
    if (wall.clarity < leastWallClarity) return "too little of the LV's wall can be seen";
    if (std::max(chase.ends[0].spreadMm, chase.ends[1].spreadMm) > widestHingeSpreadMm)
        return "a mitral hinge could not be followed";
    const int ed = chase.view.edPhase;
    if (!formValve(chase.ends[0].places[ed], chase.ends[1].places[ed], wall))
        return "the ends of the wall do not form a valve";
    return {};
}

void addTricuspid(Chase& chase) {
    View& view = chase.view;
    const Path& septal = chase.ends[0].places;
    const std::vector<Crossing>& crossings = chase.crossings[view.edPhase];
    Course lateral =
        findTricuspidHinge(chase.upright, septal, chase.ends[1].places, crossings, view.edPhase);
    if (lateral.places.empty() || lateral.spreadMm > widestHingeSpreadMm ||
        leavesImage(chase, lateral.places))
        view.tricuspidDoubt = "the tricuspid hinge could not be followed";
    for (int phase = 0; phase < chase.upright.phases(); ++phase) {
        // A hinge that was lost is still offered, an annulus's width away, for a reader to place.
        const Place place = lateral.places.empty() ? septal[phase] - 40.0 : lateral.places[phase];
        // The septal leaflet arises on the RV's side, a little nearer the apex than the mitral one.
        Outline& outline = view.phases[phase];
        outline.tricuspid = {outline.epicardium[1], chase.upright.toImage(place)};
    }
}

void addAtrium(Chase& chase) {
    // It is largest, and its valve shut, when the annulus is nearest the apex.
    const int full = chase.esPhase;
    const AtriumPath atrium =
        findAtrium(chase.upright, full, chase.ends[0].places[full], chase.ends[1].places[full]);
    if (atrium.clarity < leastAtriumClarity || leavesImage(chase, atrium.border))
        chase.view.atriumDoubt = "too little of the left atrium's wall can be seen";
    const Path border = evenlySpaced(atrium.border, atriumPoints + 2);
    for (int phase = 0; phase < chase.upright.phases(); ++phase) {
        const Path moved = carried(chase, border, full, phase);
        chase.view.phases[phase].atrium =
            chase.upright.toImage(Path(moved.begin() + 1, moved.end() - 1));
    }
}

void trackView(View& view, const HeartAxes& axes, const Geometry& geometry,
               const LabelVolume& labels, const Backend& backend, RunControl& control) {
    if (!view.stack->unusable.empty()) {
        view.wallDoubt = "the images' spacing or timing cannot be trusted";
        return;
    }
    Chase chase{view, Upright(view, axes)};
    chase.crossings = findCrossings(chase.upright, geometry, labels);
    const int ed = view.edPhase;
    const auto wall =
        alignCrossings(chase.crossings, chase.upright) ? wallBelowValve(chase, ed) : std::nullopt;
    if (!wall) {
        view.wallDoubt = "it shows no LV where the short-axis contours cross it";
        return;
    }
    chase.motion = motionAround(chase, *wall, backend, control);
    if (control.cancelled()) return;
    followEnds(chase, backend.threads());
    view.wallDoubt = wallDoubtOf(chase, *wall);

    const auto [inner, outer] =
        wallBetween(*wall, {chase.ends[0].places[ed], chase.ends[1].places[ed]});
    for (int phase = 0; phase < chase.upright.phases(); ++phase) {
        view.phases.push_back({chase.upright.toImage(carried(chase, inner, ed, phase)),
                               chase.upright.toImage(carried(chase, outer, ed, phase))});
    }
    if (view.chambers == Chambers::Four) addTricuspid(chase);
    if (view.chambers != Chambers::Three) return addAtrium(chase);
    const Course hinge =
        findAortomitralHinge(chase.upright, chase.ends[0].places, chase.ends[1].places,
                             inner[apexPoint], chase.expectation());
    for (int phase = 0; phase < chase.upright.phases(); ++phase)
        view.phases[phase].aortomitral = {chase.upright.toImage(hinge.places[phase])};
}

}  // namespace

Tracks track(std::span<const std::shared_ptr<const Stack>> cines, const Geometry& geometry,
             const LabelVolume& labels, int edPhase, const Backend& backend, RunControl& control) {
    const std::optional<HeartAxes> axes = findAxes(geometry, labels, edPhase);
    if (!axes) return {};
    Tracks tracks{nameViews(cines, *axes)};
    for (View& view : tracks.views) {
        view.edPhase = matchingPhase(edPhase, labels.phases(), view.stack->pixels.phases());
        trackView(view, *axes, geometry, labels, backend, control);
        if (control.cancelled()) return {};
    }
    return tracks;
}

}  // namespace myofield::longaxis
