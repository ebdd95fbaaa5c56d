#include "core/heart/longaxis/hinges.hpp"

#include <map>

#include "core/base/statistics.hpp"

namespace myofield::longaxis {
namespace {

constexpr double patchStepMm = 1.5;  ///< about a pixel of a cine
constexpr int patchReach = 7;
constexpr int patchSide = 2 * patchReach + 1;
/// The patch fades over about half the wall's thickness.
constexpr double patchSigmaMm = 5;
/// An annulus moves at up to 20 cm/s, which is 8 mm in a phase of 40 ms, and some of that is
/// expected.
constexpr int searchReach = 5;
/// The first patch's share in each match. It limits drift, but the tissue's look changes.
constexpr float firstPatchShare = 0.25F;
/// Patches with less variance of tone than this are taken for noise.
constexpr float noiseVariance = 0.002F;

Image<float> tonesAround(const Upright& view, Place middle, int phase, int reach) {
    Image<float> tones(2 * reach + 1, 2 * reach + 1);
    for (int y = -reach; y <= reach; ++y) {
        for (int x = -reach; x <= reach; ++x) {
            // What is brighter than blood is fat or inflow, and would outweigh the wall.
            tones(reach + x, reach + y) = static_cast<float>(
                std::min(view.tone(middle + patchStepMm * Place(x, y), phase), 1.2));
        }
    }
    return tones;
}

const Image<float>& patchWeights() {
    static const Image<float> weights = [] {
        Image<float> bell(patchSide, patchSide);
        for (int y = 0; y < patchSide; ++y) {
            for (int x = 0; x < patchSide; ++x) {
                const double away = std::hypot(x - patchReach, y - patchReach) * patchStepMm;
                bell(x, y) = static_cast<float>(std::exp(-std::pow(away / patchSigmaMm, 2) / 2));
            }
        }
        const auto sum = static_cast<float>(mean(bell) * static_cast<double>(bell.size()));
        for (float& weight : bell) weight /= sum;
        return bell;
    }();
    return weights;
}

/// Weights whose sum over another patch, divided by that patch's deviation, is their correlation.
Image<float> patternAt(const Upright& view, Place middle, int phase) {
    Image<float> pattern = tonesAround(view, middle, phase, patchReach);
    const Image<float>& weights = patchWeights();
    float sum = 0;
    float squares = 0;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
        sum += weights[i] * pattern[i];
        squares += weights[i] * pattern[i] * pattern[i];
    }
    const float deviation = std::sqrt(squares - sum * sum + noiseVariance);
    for (std::size_t i = 0; i < pattern.size(); ++i)
        pattern[i] = weights[i] * (pattern[i] - sum) / deviation;
    return pattern;
}

Place bestMatch(const Upright& view, const Image<float>& pattern, Place near, int phase) {
    constexpr int side = 2 * searchReach + 1;
    const Image<float> tones = tonesAround(view, near, phase, patchReach + searchReach);
    const Image<float>& weights = patchWeights();
    Image<float> scores(side, side);
    for (int top = 0; top < side; ++top) {
        std::array<float, side> product{};
        std::array<float, side> sum{};
        std::array<float, side> squares{};
        for (int y = 0; y < patchSide; ++y) {
            for (int x = 0; x < patchSide; ++x) {
                const float* row = &tones(x, top + y);
                const float own = pattern(x, y);
                const float weight = weights(x, y);
#pragma omp simd
                for (int left = 0; left < side; ++left) {
                    product[left] += own * row[left];
                    sum[left] += weight * row[left];
                    squares[left] += weight * row[left] * row[left];
                }
            }
        }
        for (int left = 0; left < side; ++left) {
            scores(left, top) =
                product[left] / std::sqrt(squares[left] - sum[left] * sum[left] + noiseVariance);
        }
    }
    const auto preference = [&](PixelIndex at) {
        return scores(at.x, at.y) -
               0.005 * std::norm(Place(at.x - searchReach, at.y - searchReach));
    };
    PixelIndex best{searchReach, searchReach};
    for (int y = 1; y < side - 1; ++y) {
        for (int x = 1; x < side - 1; ++x) {
            if (preference({x, y}) > preference(best)) best = {x, y};
        }
    }
    const auto peak = [&](int dx, int dy) {
        const double before = scores(best.x - dx, best.y - dy);
        const double after = scores(best.x + dx, best.y + dy);
        const double bend = before - 2 * scores(best.x, best.y) + after;
        return bend < 0 ? std::clamp((before - after) / (2 * bend), -0.5, 0.5) : 0;
    };
    return near + patchStepMm *
                      Place(best.x - searchReach + peak(1, 0), best.y - searchReach + peak(0, 1));
}

/// Follows it forwards and backwards round the heartbeat. The spread is between those two.
Course followBothWays(const Upright& view, Sighting start, const Expectation& expected) {
    const int phases = view.phases();
    const Image<float> first = patternAt(view, start.place, start.phase);
    std::array<Path, 2> ways{Path(phases, start.place), Path(phases, start.place)};
    for (const int way : {0, 1}) {
        int phase = start.phase;
        for (int step = 1; step < phases; ++step) {
            const Place last = ways.at(way)[phase];
            Image<float> pattern = patternAt(view, last, phase);
            for (std::size_t i = 0; i < pattern.size(); ++i)
                pattern[i] += firstPatchShare * (first[i] - pattern[i]);
            const int next = (phase + (way == 0 ? 1 : phases - 1)) % phases;
            ways.at(way)[next] = bestMatch(view, pattern, expected(last, phase, next), next);
            phase = next;
        }
    }
    Course course{ways[0]};
    for (int phase = 0; phase < phases; ++phase) {
        const double share = static_cast<double>((phase - start.phase + phases) % phases) / phases;
        course.places[phase] += share * (ways[1][phase] - ways[0][phase]);
        course.spreadMm += std::abs(ways[1][phase] - ways[0][phase]) / phases;
    }
    return course;
}

/// The median place, moved by the median motion.
Course consensusOf(const std::vector<Course>& courses) {
    const std::size_t phases = courses.front().places.size();
    Path centres;
    for (const Course& course : courses) {
        Place sum;
        for (const Place place : course.places) sum += place;
        centres.push_back(sum / static_cast<double>(phases));
    }
    Course agreed;
    std::vector<double> inMotion;
    std::vector<double> inPlace;
    for (std::size_t phase = 0; phase < phases; ++phase) {
        Path offsets;
        offsets.reserve(courses.size());
        for (std::size_t i = 0; i < courses.size(); ++i)
            offsets.push_back(courses[i].places[phase] - centres[i]);
        const Place offset = medianOf(offsets);
        agreed.places.push_back(medianOf(centres) + offset);
        for (std::size_t i = 0; i < courses.size(); ++i) {
            inMotion.push_back(std::abs(offsets[i] - offset));
            inPlace.push_back(std::abs(courses[i].places[phase] - agreed.places.back()));
        }
    }
    // Neighbouring points of a wall move alike, so their places may differ more than their motion.
    agreed.spreadMm = std::max(median(inMotion), median(inPlace) / 2);
    return agreed;
}

/// How well the patches along a course fix it: 0 on a straight wall, along which they can slide,
/// and 1 where they have borders in every direction.
double cornerness(const Upright& view, const Path& places) {
    double sum = 0;
    for (int phase = 0; phase < view.phases(); ++phase) {
        const Image<float> tones = tonesAround(view, places[phase], phase, patchReach + 1);
        Place aligned;
        double all = noiseVariance;
        for (int y = 0; y < patchSide; ++y) {
            for (int x = 0; x < patchSide; ++x) {
                const Place slope(tones(x + 2, y + 1) - tones(x, y + 1),
                                  tones(x + 1, y + 2) - tones(x + 1, y));
                const double weight = patchWeights()(x, y);
                aligned += weight * slope * slope;
                all += weight * std::norm(slope);
            }
        }
        sum += 1 - (std::abs(aligned) + noiseVariance) / all;
    }
    return sum / view.phases();
}

Course followAgain(const Upright& view, const Path& places, const Expectation& expected) {
    std::vector<Sighting> sightings;
    for (int phase = 0; phase < view.phases(); phase += 1 + view.phases() / 10)
        sightings.push_back({places[phase], phase});
    return followSightings(view, sightings, expected);
}

}  // namespace

Course followSightings(const Upright& view, const std::vector<Sighting>& sightings,
                       const Expectation& expected) {
    std::vector<Course> courses;
    courses.reserve(sightings.size());
    for (const Sighting& sighting : sightings)
        courses.push_back(followBothWays(view, sighting, expected));
    return courses.empty() ? Course() : consensusOf(courses);
}

Course findAortomitralHinge(const Upright& view, const Path& septal, const Path& posterior,
                            Place apex, const Expectation& expected) {
    // The aortic root meets the valve's plane between the two ends of the wall. Leaflets and jets
    // pass by, but its wall is dark there in every phase.
    const auto placeAt = [&](double share, int phase) {
        const Place up = (septal[phase] + posterior[phase]) / 2.0 - apex;
        const Place across = up / std::abs(up) * Place(0, 1);
        return posterior[phase] + share * along(septal[phase] - posterior[phase], across) * across;
    };
    double darkest = INFINITY;
    double found = 0;
    for (int percent = 40; percent <= 80; percent += 2) {
        double sum = 0;
        for (int phase = 0; phase < view.phases(); ++phase) {
            for (const double rise : {0.0, 2.0, 4.0})
                sum += view.tone(placeAt(percent / 100.0, phase) + Place(0, rise), phase);
        }
        if (sum >= darkest) continue;
        darkest = sum;
        found = percent / 100.0;
    }
    Path places(view.phases());
    for (int phase = 0; phase < view.phases(); ++phase) places[phase] = placeAt(found, phase);
    return followAgain(view, places, expected);
}

Course findTricuspidHinge(const Upright& view, const Path& septal, const Path& lateral,
                          const std::vector<Crossing>& crossings, int edPhase) {
    // At end-diastole the two valves lie in about one plane, which the RV's free wall runs up to.
    const double level = septal[edPhase].imag();
    std::optional<Place> wall;
    for (const Crossing& crossing : crossings) {
        if (crossing.rvFreeWall && crossing.rvFreeWall->imag() < level &&
            (!wall || crossing.rvFreeWall->real() < wall->real() + 5))
            wall = crossing.rvFreeWall;
    }
    if (!wall) return {};

    // The annulus moves further than the ventricle on one side of it and the atrium on the other.
    // So of the points around there that can be followed, the one that moves furthest is taken.
    constexpr double gapMm = 4;
    constexpr double usualLead = 1.4;  // the usual ratio of TAPSE to MAPSE
    const auto lift = [&](int phase) {
        return (septal[phase] + lateral[phase] - septal[edPhase] - lateral[edPhase]) / 2.0;
    };
    const auto descent = [&](const Course& course) {
        const auto lowest = std::ranges::min(course.places, {}, [](Place at) { return at.imag(); });
        return (course.places[edPhase] - lowest).imag();
    };
    // It moves towards the apex, which lies about half as far inwards from it as downwards.
    const Expectation expected = [&](Place place, int from, int to) {
        return place + usualLead * (lift(to) - lift(from)).imag() * Place(-0.5, 1);
    };
    const auto merit = [&](const Course& course) {
        // On a straight wall a patch slides, and seems to move further than it does. The groove
        // between the atrium and the ventricle is a corner.
        const double fixed = std::min(2 * cornerness(view, course.places), 1.0);
        return fixed * descent(course) - 2 * course.spreadMm;
    };
    // The annulus is narrower than the ventricle, so the search runs inwards from the wall.
    constexpr int columns = 4;
    constexpr int rows = 10;
    std::multimap<double, Course, std::greater<>> ranked;
    for (int seed = 0; seed < columns * rows; ++seed) {
        const int row = seed / columns;
        const Place place(wall->real() + gapMm * (seed % columns), level + gapMm * (row - 6) / 2);
        const int phase = seed * 7 % view.phases();
        Course course = followBothWays(view, {expected(place, edPhase, phase), phase}, expected);
        // One that has strayed into the cavity is on a leaflet or a trabecula.
        if (course.places[edPhase].real() > wall->real() + gapMm * columns) continue;
        const double own = merit(course);
        ranked.emplace(own, std::move(course));
    }
    // A course that was only lucky is not found again from its other phases.
    constexpr int finalists = 3;
    Course best;
    int tried = 0;
    for (auto entry = ranked.begin(); entry != ranked.end() && tried < finalists;
         ++entry, ++tried) {
        Course again = followAgain(view, entry->second.places, expected);
        if (best.places.empty() || merit(again) > merit(best)) best = std::move(again);
    }
    return best;
}

}  // namespace myofield::longaxis
