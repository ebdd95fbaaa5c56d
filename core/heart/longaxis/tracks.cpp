#include "core/heart/longaxis/tracks.hpp"

#include <algorithm>

namespace myofield::longaxis {
namespace {

/// A drag pulls on the contour over about this many points to each side.
constexpr double dragReach = 2.5;

/// The share of a drag that each phase takes.
std::vector<double> dragShares(const View& view, Handle handle) {
    const auto count = static_cast<int>(view.phases.size());
    const auto held = [&](int phase) {
        return phase == view.edPhase || std::ranges::any_of(view.dragged, [&](Handle other) {
                   return other.phase == phase && other.part == handle.part &&
                          (other.point == handle.point ||
                           (handle.part != Part::Tricuspid &&
                            std::abs(other.point - handle.point) <= dragReach));
               });
    };
    std::vector<double> shares(count);
    for (const int way : {1, count - 1}) {
        int steps = 1;
        while (steps < count && !held((handle.phase + way * steps) % count)) ++steps;
        for (int step = 0; step < steps; ++step) {
            shares[(handle.phase + way * step) % count] =
                steps == count ? 1 : 1 - static_cast<double>(step) / steps;
        }
    }
    return shares;
}

}  // namespace

const char* nameOf(Chambers chambers) {
    return std::array{"2-chamber", "3-chamber", "4-chamber"}.at(static_cast<int>(chambers));
}

const char* keyOf(Chambers chambers) {
    return std::array{"2ch", "3ch", "4ch"}.at(static_cast<int>(chambers));
}

Line Outline::wholeAtrium() const {
    if (atrium.empty()) return {};
    Line whole = atrium;
    whole.insert(whole.begin(), mitral()[0]);
    whole.push_back(mitral()[1]);
    return whole;
}

const View* Tracks::find(Chambers chambers) const {
    const auto found = std::ranges::find(views, chambers, &View::chambers);
    return found == views.end() ? nullptr : &*found;
}

bool Tracks::touchedByPerson() const {
    return !cutsBase || std::ranges::any_of(views, &View::touchedByPerson);
}

int matchingPhase(int phase, int among, int count) {
    return static_cast<int>(std::lround(static_cast<double>(phase) * count / among)) % count;
}

void drag(View& view, Handle handle, ImagePoint to) {
    const auto member = infoOf(handle.part).line;
    const ImagePoint from = (view.phases.at(handle.phase).*member).at(handle.point);
    // A hinge and the apex stand for the whole wall there, so its outer border goes along.
    const bool wholeWall = handle.part == Part::Endocardium && handle.point % apexPoint == 0;
    const std::vector<double> shares = dragShares(view, handle);
    const auto pull = [&](Line& line, double share) {
        for (int point = 0; point < std::ssize(line); ++point) {
            if (handle.part == Part::Tricuspid && point != handle.point) continue;
            const double away = (point - handle.point) / dragReach;
            const double weight = share * std::exp(-away * away / 2);
            line[point].x += weight * (to.x - from.x);
            line[point].y += weight * (to.y - from.y);
        }
    };
    for (std::size_t phase = 0; phase < shares.size(); ++phase) {
        pull(view.phases[phase].*member, shares[phase]);
        if (wholeWall) pull(view.phases[phase].epicardium, shares[phase]);
    }
    view.dragged.insert(handle);
}

ImageGrid gridOf(const Stack& stack, int slice) {
    const Geometry& geometry = stack.geometry;
    return {stack.pixels.columns(),     stack.pixels.rows(), geometry.spacing,
            geometry.origins.at(slice), geometry.xDirection, geometry.yDirection};
}

}  // namespace myofield::longaxis
