#pragma once

#include <string_view>

#include "core/methods/shape/shape.hpp"

namespace myofield::shape {

/// Examples of one structure, aligned with each other.
class Library {
public:
    /// Each is one more unknown of a fit.
    static constexpr int mostShapes = 64;

    const std::vector<Shape>& shapes() const { return shapes_; }
    int size() const { return static_cast<int>(shapes_.size()); }
    bool empty() const { return shapes_.empty(); }

    /// Turns the shape to match the first one, then calls addAligned.
    void add(Shape shape);
    /// Throws an Error if the library is full, or if the shape is of another kind than the first,
    /// so that a blend of the two would resemble neither.
    void addAligned(Shape shape);
    void remove(int index);

    bool operator==(const Library&) const = default;

private:
    std::vector<Shape> shapes_;
};

enum class Structure { LvCavity, Myocardium, RvCavity };

/// Twelve shapes made from formulas: rounded cavities, rings or crescents.
const Library& generatedLibrary(Structure structure);

// The stored form is versioned text. Reading throws an Error for an empty or damaged library.
inline constexpr std::string_view libraryExtension = ".myoshapes";
std::string encodeLibrary(const Library& library);
Library decodeLibrary(std::string_view text);
Library readLibrary(const std::string& path);

}  // namespace myofield::shape
