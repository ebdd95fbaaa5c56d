#include "core/heart/longaxis/function.hpp"

#include <numbers>

#include "core/base/contours.hpp"
#include "core/base/text.hpp"
#include "core/heart/longaxis/upright.hpp"

namespace myofield::longaxis {
namespace {

/// Two views through the apex differ in length by a few millimetres. More means that one misses it.
constexpr double widestLengthGap = 0.15;

Place inMm(ImagePoint point, const View& view) {
    return {point.x * view.grid.spacing.x, point.y * view.grid.spacing.y};
}

Place valveMiddle(const Outline& outline, const View& view) {
    return (inMm(outline.mitral()[0], view) + inMm(outline.mitral()[1], view)) / 2.0;
}

/// From the apex to the middle of the base.
Place axisOf(const Outline& outline, const View& view) {
    return (inMm(outline.endocardium.front(), view) + inMm(outline.endocardium.back(), view)) /
               2.0 -
           inMm(outline.apex(), view);
}

const Outline& outlineAt(const View& view, int phase, int phases) {
    return view.phases[matchingPhase(phase, phases, static_cast<int>(view.phases.size()))];
}

double midWallMm(const Outline& outline, const View& view) {
    Path middle;
    middle.reserve(wallPoints);
    for (int i = 0; i < wallPoints; ++i) {
        middle.push_back((inMm(outline.endocardium[i], view) + inMm(outline.epicardium[i], view)) /
                         2.0);
    }
    // Ripples would add to the length, and are not shortening.
    return lengthOf(smoothed(middle, 2));
}

template <class Hinge>
double excursionMm(const View& view, const Outline& atEd, Hinge hingeOf) {
    double furthest = 0;
    for (const Outline& outline : view.phases) {
        furthest = std::max(
            furthest,
            along(inMm(hingeOf(atEd), view) - inMm(hingeOf(outline), view), axisOf(atEd, view)));
    }
    return furthest;
}

ViewFunction measureView(const View& view, const Outline& atEd) {
    ViewFunction function{view.chambers};
    const double restingMm = midWallMm(atEd, view);
    for (const Outline& outline : view.phases)
        function.strainPercent.push_back(100 * (midWallMm(outline, view) / restingMm - 1));
    function.peakStrain.value = std::ranges::min(function.strainPercent);
    for (int side = view.chambers == Chambers::Three ? 1 : 0; side < 2; ++side) {
        function.excursionMm.at(side).value =
            excursionMm(view, atEd, [&](const Outline& one) { return one.mitral().at(side); });
    }
    return function;
}

/// Twenty discs of equal height, each an ellipse with one axis in either view.
double discVolumeMl(const View& two, const View& four, int phase, int phases) {
    constexpr int discs = 20;
    std::array<double, discs> areas{};
    areas.fill(std::numbers::pi / 4);
    double longest = 0;
    for (const View* view : {&two, &four}) {
        const Outline& outline = outlineAt(*view, phase, phases);
        const Place axis = axisOf(outline, *view);
        std::vector<double> heights;
        heights.reserve(wallPoints);
        for (const ImagePoint point : outline.endocardium)
            heights.push_back(along(inMm(point, *view) - inMm(outline.apex(), *view), axis));
        for (int disc = 0; disc < discs; ++disc) {
            // A slanting valve cuts the last discs short on one side, and adds as much on the
            // other.
            const double level = std::min((disc + 0.5) / discs * std::abs(axis),
                                          std::min(heights.front(), heights.back()) - 0.01);
            areas.at(disc) *= chordMm(outline.endocardium, heights, level, view->grid.spacing);
        }
        longest = std::max(longest, std::abs(axis));
    }
    double sum = 0;
    for (const double area : areas) sum += area;
    return sum * longest / discs / 1000;
}

/// The area, and the distance from the middle of the valve to the roof straight above it.
std::pair<double, double> atriumSize(const Outline& outline, const View& view) {
    const Line border = outline.wholeAtrium();
    const Place valve = inMm(border.back(), view) - inMm(border.front(), view);
    std::vector<double> sideways;
    sideways.reserve(border.size());
    for (const ImagePoint point : border)
        sideways.push_back(along(inMm(point, view) - valveMiddle(outline, view), valve));
    return {std::abs(signedArea(border)) * view.grid.spacing.x * view.grid.spacing.y,
            chordMm(border, sideways, 0, view.grid.spacing)};
}

Figure atrialVolume(const View& two, const View& four, int phases) {
    for (const View* view : {&two, &four}) {
        if (!view->atriumDoubt.empty() && !view->accepted)
            return {.cause =
                        concat("in the ", nameOf(view->chambers), " view, ", view->atriumDoubt)};
    }
    double widest = 0;
    double volumeMl = 0;
    for (int phase = 0; phase < phases; ++phase) {
        const auto [first, firstLength] = atriumSize(outlineAt(two, phase, phases), two);
        const auto [second, secondLength] = atriumSize(outlineAt(four, phase, phases), four);
        if (!(first * second > widest)) continue;
        widest = first * second;
        // The shorter length, which some use, inflates an atrium that one view cuts at a slant.
        const double lengthMm = (firstLength + secondLength) / 2;
        volumeMl = 8 / (3 * std::numbers::pi) * widest / lengthMm / 1000;
    }
    if (volumeMl > 0 && std::isfinite(volumeMl)) return {volumeMl};
    return {.cause = "the left atrium's contour encloses nothing"};
}

void addStrain(const Tracks& tracks, int phases, Function& function) {
    std::vector<double> sums(phases);
    int count = 0;
    for (const ViewFunction& view : function.views) {
        if (!view.cause.empty()) continue;
        ++count;
        const auto own = static_cast<int>(view.strainPercent.size());
        for (int phase = 0; phase < phases; ++phase)
            sums[phase] += view.strainPercent[matchingPhase(phase, phases, own)];
    }
    std::vector<std::string> causes;
    for (const Chambers chambers : allChambers) {
        if (std::string cause = whyUnusable(tracks, chambers); !cause.empty())
            causes.push_back(std::move(cause));
    }
    if (count < 2) {
        function.gls.cause = "it needs two views, but " + join(causes, ", and ");
        return;
    }
    if (count == 2) function.warnings.push_back("GLS is of two views only: " + causes.front());
    for (double& sum : sums) sum /= count;
    function.gls.value = std::ranges::min(sums);
    function.strainPercent = std::move(sums);
}

void addBiplane(const View& two, const View& four, int edPhase, int phases, Function& function) {
    const double twoMm = std::abs(axisOf(outlineAt(two, edPhase, phases), two));
    const double fourMm = std::abs(axisOf(outlineAt(four, edPhase, phases), four));
    const double edv = discVolumeMl(two, four, edPhase, phases);
    if (!(edv > 0) || std::abs(twoMm - fourMm) > widestLengthGap * std::max(twoMm, fourMm)) {
        function.biplaneEdv.cause =
            concat("the LV is ", fixed(twoMm, 0), " mm long in the 2-chamber view but ",
                   fixed(fourMm, 0), " mm in the 4-chamber view");
        function.biplaneEsv = function.biplaneEf = function.biplaneEdv;
        function.warnings.push_back(function.biplaneEdv.cause +
                                    ": one may miss the apex, or have a wrong hinge");
        return;
    }
    double esv = edv;
    for (int phase = 0; phase < phases; ++phase)
        esv = std::min(esv, discVolumeMl(two, four, phase, phases));
    function.biplaneEdv.value = edv;
    function.biplaneEsv.value = esv;
    function.biplaneEf.value = 100 * (1 - esv / edv);
}

}  // namespace

double chordMm(const Line& outline, const std::vector<double>& heights, double level,
               Spacing spacing) {
    Line cuts;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const std::size_t next = (i + 1) % outline.size();
        if ((heights[i] < level) == (heights[next] < level)) continue;
        const double share = (level - heights[i]) / (heights[next] - heights[i]);
        cuts.push_back({std::lerp(outline[i].x, outline[next].x, share),
                        std::lerp(outline[i].y, outline[next].y, share)});
    }
    double widest = 0;
    for (const ImagePoint one : cuts) {
        for (const ImagePoint other : cuts)
            widest = std::max(widest, distanceMm(one, other, spacing));
    }
    return widest;
}

std::string whyUnusable(const Tracks& tracks, Chambers chambers) {
    const View* view = tracks.find(chambers);
    if (view == nullptr) return concat("there is no ", nameOf(chambers), " view");
    if (view->leftOut) return concat("the reader left out the ", nameOf(chambers), " view");
    if (!view->phases.empty() && (view->wallDoubt.empty() || view->accepted)) return {};
    return concat("in the ", nameOf(chambers), " view, ", view->wallDoubt);
}

Function measure(std::shared_ptr<const Tracks> of, int edPhase, int phases) {
    Function function{std::move(of)};
    const Tracks& tracks = *function.tracks;
    double excursions = 0;
    int hinges = 0;
    for (const View& view : tracks.views) {
        if (std::string cause = whyUnusable(tracks, view.chambers); !cause.empty()) {
            function.views.push_back({view.chambers, std::move(cause)});
            continue;
        }
        function.views.push_back(measureView(view, outlineAt(view, edPhase, phases)));
        if (view.chambers == Chambers::Three) continue;
        for (const Figure& hinge : function.views.back().excursionMm)
            excursions += hinge.value.value_or(0);
        hinges += 2;
    }
    addStrain(tracks, phases, function);

    const View* two = tracks.find(Chambers::Two);
    const View* four = tracks.find(Chambers::Four);
    const std::string noTwo = whyUnusable(tracks, Chambers::Two);
    const std::string noFour = whyUnusable(tracks, Chambers::Four);
    const std::string& cause = noFour.empty() ? noTwo : noFour;
    function.mapse = hinges > 0 ? Figure{excursions / hinges} : Figure{.cause = cause};
    if (hinges == 2) function.warnings.push_back("MAPSE is of one view only: " + cause);
    if (!noFour.empty()) {
        function.tapse.cause = noFour;
    } else if (!four->tricuspidDoubt.empty() && !four->accepted) {
        function.tapse.cause = four->tricuspidDoubt;
    } else {
        function.tapse.value = excursionMm(*four, outlineAt(*four, edPhase, phases),
                                           [](const Outline& one) { return one.tricuspid.at(1); });
    }
    if (cause.empty()) {
        addBiplane(*two, *four, edPhase, phases, function);
        function.atrialVolume = atrialVolume(*two, *four, phases);
    } else {
        function.biplaneEdv = function.biplaneEsv = function.biplaneEf = function.atrialVolume =
            Figure{.cause = cause};
    }
    return function;
}

}  // namespace myofield::longaxis
