#include "core/heart/longaxis/upright.hpp"

#include "core/base/statistics.hpp"

namespace myofield::longaxis {
namespace {

constexpr double crossingStepMm = 0.5;
constexpr int crossingSteps = 300;  ///< to each side of the LV's axis
constexpr int widestBreathShiftMm = 12;
/// Cines show blood two to five times as bright as muscle.
constexpr double leastBloodToMuscle = 1.4;

std::optional<Crossing> crossingOf(const Upright& view, const Geometry& geometry, MaskView labels,
                                   int slice) {
    const auto height = [&](Place place) {
        return dot(view.grid().toPatient(view.toImage(place)) - geometry.origins[slice],
                   geometry.normal());
    };
    const Place slope(height(1) - height(0), height(Place(0, 1)) - height(0));
    const auto placeAt = [&](double step) {
        const double across = (step - crossingSteps) * crossingStepMm;
        return Place(across, -(height(0) + across * slope.real()) / slope.imag());
    };
    std::vector<std::uint8_t> met(2 * crossingSteps + 1);
    int first = -1;
    int last = -1;
    for (int step = 0; step < std::ssize(met); ++step) {
        const PixelIndex pixel = nearestPixel(
            geometry.toImage(view.grid().toPatient(view.toImage(placeAt(step))), slice));
        if (labels.contains(pixel.x, pixel.y)) met[step] = labels(pixel.x, pixel.y);
        if (met[step] != LvCavity) continue;
        if (first < 0) first = step;
        last = step;
    }
    if (last - first < 4) return std::nullopt;
    const auto endOfWall = [&](int step, int way) {
        while (step + way >= 0 && step + way < std::ssize(met) && met[step + way] == LvMyocardium)
            step += way;
        return placeAt(step + way / 2.0);
    };
    Crossing crossing{{placeAt(first - 0.5), placeAt(last + 0.5)},
                      {endOfWall(first, -1), endOfWall(last, 1)}};
    const auto right = std::ranges::find(met, RvCavity) - met.begin();
    if (right < first) crossing.rvFreeWall = placeAt(static_cast<double>(right) - 0.5);
    return crossing;
}

struct Signals {
    std::vector<float> wall;
    std::vector<float> rim;  ///< the blood next to it
    std::vector<float> cavity;
};

void addSignals(const Upright& view, const std::vector<Crossing>& crossings, int phase,
                double shiftMm, Signals& signals) {
    for (const Crossing& crossing : crossings) {
        for (const int side : {0, 1}) {
            const Place inner = crossing.endocardium.at(side);
            for (const double share : {0.2, 0.5, 0.8}) {
                const auto towards = [&](Place other, double part) {
                    return view.signal(inner + part * (other - inner) + shiftMm, phase);
                };
                signals.cavity.push_back(towards(crossing.middle(), share));
                signals.rim.push_back(towards(crossing.middle(), share / 3));
                if (crossing.thicknessMm(side) > 0)
                    signals.wall.push_back(towards(crossing.epicardium.at(side), share));
            }
        }
    }
}

}  // namespace

double lengthOf(const Path& path) {
    double sum = 0;
    for (std::size_t i = 1; i < path.size(); ++i) sum += std::abs(path[i] - path[i - 1]);
    return sum;
}

Path evenlySpaced(const Path& path, int count) {
    const double step = lengthOf(path) / (count - 1);
    Path even{path.front()};
    double passed = 0;
    for (std::size_t i = 1; i < path.size(); ++i) {
        const double piece = std::abs(path[i] - path[i - 1]);
        while (std::ssize(even) < count - 1 &&
               step * static_cast<double>(even.size()) < passed + piece) {
            const double share = (step * static_cast<double>(even.size()) - passed) / piece;
            even.push_back(path[i - 1] + share * (path[i] - path[i - 1]));
        }
        passed += piece;
    }
    even.resize(count, path.back());
    return even;
}

Path smoothed(Path path, int passes) {
    for (int pass = 0; pass < passes; ++pass) {
        const Path was = path;
        for (std::size_t i = 1; i + 1 < path.size(); ++i)
            path[i] = (was[i - 1] + 2.0 * was[i] + was[i + 1]) / 4.0;
    }
    return path;
}

Place medianOf(const Path& places) {
    std::vector<double> across;
    std::vector<double> up;
    for (const Place place : places) {
        across.push_back(place.real());
        up.push_back(place.imag());
    }
    return {median(across), median(up)};
}

Upright::Upright(const View& view, const HeartAxes& axes)
    : stack_(*view.stack),
      slice_(view.slice),
      grid_(view.grid),
      origin_(grid_.toImage(axes.centre)) {
    const auto inPlane = [&](Vector3 way) {
        return Place(dot(way, grid_.xDirection), dot(way, grid_.yDirection));
    };
    toBase_ = inPlane(axes.toBase) / std::abs(inPlane(axes.toBase));
    across_ = toBase_ * Place(0, 1);
    const Vector3 firstSide = view.chambers == Chambers::Two ? axes.toAnterior : axes.toRv;
    if (along(inPlane(firstSide), across_) > 0) across_ = -across_;
}

ImagePoint Upright::toImage(Place place) const {
    const Place mm = place.real() * across_ + place.imag() * toBase_;
    return {origin_.x + mm.real() / grid_.spacing.x, origin_.y + mm.imag() / grid_.spacing.y};
}

Place Upright::toPlace(ImagePoint point) const {
    const Place mm((point.x - origin_.x) * grid_.spacing.x,
                   (point.y - origin_.y) * grid_.spacing.y);
    return {along(mm, across_), along(mm, toBase_)};
}

Line Upright::toImage(const Path& path) const {
    Line line;
    line.reserve(path.size());
    for (const Place place : path) line.push_back(toImage(place));
    return line;
}

float Upright::signal(Place place, int phase) const {
    const ImagePoint at = toImage(place);
    return sampleLinear(stack_.pixels.frame(slice_, phase), static_cast<float>(at.x),
                        static_cast<float>(at.y));
}

Crossings findCrossings(const Upright& view, const Geometry& geometry, const LabelVolume& labels) {
    Crossings all(view.phases());
    for (int phase = 0; phase < view.phases(); ++phase) {
        const int own = matchingPhase(phase, view.phases(), labels.phases());
        for (int slice = 0; slice < labels.slices(); ++slice) {
            if (const auto crossing = crossingOf(view, geometry, labels.frame(slice, own), slice))
                all[phase].push_back(*crossing);
        }
        std::ranges::sort(all[phase], {}, [](const Crossing& one) { return one.middle().imag(); });
    }
    return all;
}

bool alignCrossings(Crossings& crossings, Upright& view) {
    const auto signalsAt = [&](double shiftMm) {
        Signals signals;
        for (int phase = 0; phase < view.phases(); ++phase)
            addSignals(view, crossings[phase], phase, shiftMm, signals);
        return signals;
    };
    double shiftMm = 0;
    double clearest = 0;
    for (int tried = -widestBreathShiftMm; tried <= widestBreathShiftMm; ++tried) {
        const Signals signals = signalsAt(tried);
        const double contrast = mean(signals.rim) - mean(signals.wall);
        if (contrast <= clearest) continue;
        clearest = contrast;
        shiftMm = tried;
    }
    const Signals all = signalsAt(shiftMm);
    view.muscle = median(all.wall);
    // The upper quartile passes over the papillary muscles.
    const double blood = quantile(all.cavity, 0.75);
    if (!(view.muscle > 0 && blood > leastBloodToMuscle * view.muscle)) return false;

    view.blood.clear();
    for (int phase = 0; phase < view.phases(); ++phase) {
        Signals own;
        addSignals(view, crossings[phase], phase, shiftMm, own);
        view.blood.push_back(std::max(quantile(own.cavity, 0.75), (blood + view.muscle) / 2));
        for (Crossing& crossing : crossings[phase]) {
            for (Place& place : crossing.endocardium) place += shiftMm;
            for (Place& place : crossing.epicardium) place += shiftMm;
            if (crossing.rvFreeWall) *crossing.rvFreeWall += shiftMm;
        }
    }
    return true;
}

}  // namespace myofield::longaxis
