#pragma once

#include <array>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/stack.hpp"

// The contours and hinges of an exam's long-axis views, through the heartbeat.
namespace myofield::longaxis {

enum class Chambers { Two, Three, Four };

inline constexpr std::array allChambers{Chambers::Two, Chambers::Three, Chambers::Four};
/// For people, as in "2-chamber", and for files, as in "2ch".
const char* nameOf(Chambers chambers);
const char* keyOf(Chambers chambers);

/// An open curve.
using Line = std::vector<ImagePoint>;

inline constexpr int wallPoints = 41;
inline constexpr int apexPoint = wallPoints / 2;
inline constexpr int atriumPoints = 25;

/// One phase of a view. A point's index names the same piece of tissue in every phase.
struct Outline {
    /// From the base of the septum, or of the anterior wall in the 2-chamber view, round the apex,
    /// to the base of the opposite wall.
    Line endocardium;
    Line epicardium;
    /// The anterior mitral hinge of the 3-chamber view, where the outflow tract parts it from the
    /// septum. It is empty in the other views, whose hinges are the two ends of the endocardium.
    Line aortomitral;
    Line tricuspid;  ///< the septal and the lateral hinge; only in the 4-chamber view
    Line atrium;     ///< the left one, between the mitral hinges; empty in the 3-chamber view

    std::array<ImagePoint, 2> mitral() const {
        return {aortomitral.empty() ? endocardium.front() : aortomitral.front(),
                endocardium.back()};
    }
    ImagePoint apex() const { return endocardium[apexPoint]; }
    /// From one mitral hinge to the other.
    Line wholeAtrium() const;
    bool operator==(const Outline&) const = default;
};

enum class Part { Endocardium, Epicardium, Aortomitral, Tricuspid, Atrium };

struct PartInfo {
    Part part;
    const char* key;  ///< in files
    Line Outline::*line;
    int points;
};

inline constexpr std::array partTable{
    PartInfo{Part::Endocardium, "endocardium", &Outline::endocardium, wallPoints},
    PartInfo{Part::Epicardium, "epicardium", &Outline::epicardium, wallPoints},
    PartInfo{Part::Aortomitral, "aortomitral", &Outline::aortomitral, 1},
    PartInfo{Part::Tricuspid, "tricuspid", &Outline::tricuspid, 2},
    PartInfo{Part::Atrium, "atrium", &Outline::atrium, atriumPoints}};

constexpr const PartInfo& infoOf(Part part) {
    return partTable.at(static_cast<std::size_t>(part));
}

/// One point of an outline.
struct Handle {
    Part part = Part::Endocardium;
    int point = 0;
    int phase = 0;
    auto operator<=>(const Handle&) const = default;
};

struct View {
    Chambers chambers = Chambers::Four;
    std::shared_ptr<const Stack> stack;  ///< null while its images have not been found
    int slice = 0;
    std::string pixelDigest;  ///< by which a project knows the stack again
    ImageGrid grid;
    int edPhase = 0;  ///< of this view; its motion is measured from there

    std::vector<Outline> phases;  ///< empty if no wall was found
    /// Why the wall, the tricuspid hinges and the atrium give no figure. Each is empty if they do.
    std::string wallDoubt;
    std::string tricuspidDoubt;
    std::string atriumDoubt;

    std::set<Handle> dragged;  ///< by a person
    bool accepted = false;     ///< a person has found it right, whatever the doubts
    bool leftOut = false;      ///< by a person

    bool touchedByPerson() const { return !dragged.empty() || accepted || leftOut; }
};

struct Tracks {
    std::vector<View> views;  ///< at most one of each kind, in the order of Chambers
    bool cutsBase = true;     ///< whether the mitral plane may limit the LV's volume

    const View* find(Chambers chambers) const;
    bool touchedByPerson() const;
};

/// The phase, of `count`, that lies at the same share of the heartbeat as `phase` of `among`. Cines
/// are gated to their own heartbeats, which differ in length from one breath-hold to the next.
int matchingPhase(int phase, int among, int count);

/// Moves that point to `to`, and its neighbours along the contour with it. The other phases follow
/// less and less, up to the nearest in which a person placed it. End-diastole stays as it is, and
/// a drag there moves all phases.
void drag(View& view, Handle handle, ImagePoint to);

ImageGrid gridOf(const Stack& stack, int slice);

}  // namespace myofield::longaxis
