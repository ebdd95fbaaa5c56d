#include <algorithm>
#include <numbers>

#include "core/base/text.hpp"
#include "core/methods/shape/library.hpp"

namespace myofield::shape {
namespace {

constexpr int generatedCount = 12;
constexpr int generatedPoints = 72;
constexpr double fullTurn = 2 * std::numbers::pi;

template <class Radius>
Contour polarOutline(Radius radiusAt) {
    Contour outline(generatedPoints);
    for (int i = 0; i < generatedPoints; ++i) {
        const double angle = fullTurn * i / generatedPoints;
        outline[i] = {radiusAt(angle) * std::cos(angle), radiusAt(angle) * std::sin(angle)};
    }
    return outline;
}

/// A circle with two, three or four shallow lobes, in four phases each. The twelve average to a
/// circle, and their blends include the flattened septum of a loaded right heart.
std::vector<Contour> cavityOutlines(int index) {
    constexpr double depths[] = {0.12, 0.08, 0.04};
    const int family = index / 4;
    return {polarOutline([&](double angle) {
        return 1 + depths[family] * std::cos((family + 2) * angle - fullTurn * (index % 4) / 4);
    })};
}

/// Walls from 15% to 60% of the outer radius: four even ones, and eight thicker on one side.
std::vector<Contour> ringOutlines(int index) {
    constexpr double walls[] = {0.15, 0.28, 0.42, 0.6,  0.24, 0.24,
                                0.24, 0.24, 0.45, 0.45, 0.45, 0.45};
    const double unevenness = index < 4 ? 0 : 0.35;
    Contour inner = polarOutline([&](double angle) {
        return 1 - walls[index] * (1 + unevenness * std::cos(angle - fullTurn * (index % 4) / 4));
    });
    std::reverse(inner.begin(), inner.end());
    return {polarOutline([](double) { return 1.0; }), inner};
}

/// A cavity that wraps around a septum of radius 1: three spans, two depths, and its deepest part
/// towards either end.
std::vector<Contour> crescentOutlines(int index) {
    constexpr double halfSpans[] = {0.7, 0.9, 1.1};
    const double halfSpan = halfSpans[index % 3];
    const double depth = index / 3 % 2 == 0 ? 0.55 : 1.15;
    const double skew = index < generatedCount / 2 ? 0.45 : -0.45;
    Contour outline(generatedPoints);
    for (int i = 0; i < generatedPoints; ++i) {
        const double phase = fullTurn * i / generatedPoints;
        const double along = std::sin(phase);
        const double across = std::cos(phase);
        const double radius =
            1 + depth * (0.15 + across * (across > 0 ? 0.85 + skew * along : 0.15));
        outline[i] = {radius * std::cos(halfSpan * along), radius * std::sin(halfSpan * along)};
    }
    return {outline};
}

Library libraryOfFormula(const char* name, std::vector<Contour> (*outlines)(int)) {
    Library library;
    for (int i = 0; i < generatedCount; ++i) {
        library.addAligned(shapeOfOutlines(concat(name, " ", i + 1), outlines(i)));
    }
    return library;
}

}  // namespace

const Library& generatedLibrary(Structure structure) {
    if (structure == Structure::LvCavity) {
        static const Library cavities = libraryOfFormula("Cavity", cavityOutlines);
        return cavities;
    }
    if (structure == Structure::Myocardium) {
        static const Library rings = libraryOfFormula("Ring", ringOutlines);
        return rings;
    }
    static const Library crescents = libraryOfFormula("Crescent", crescentOutlines);
    return crescents;
}

}  // namespace myofield::shape
