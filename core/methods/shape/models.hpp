#pragma once

#include "core/methods/shape/library.hpp"

namespace myofield::shape {

/// Where a shape lies in a slice. It is stretched along its own axes, then turned, then moved.
struct Pose {
    ImagePoint centre;  ///< of its area, in pixels
    double radiusXMm = 1;
    double radiusYMm = 1;
    double angle = 0;  ///< in radians, clockwise on the screen
};

/// What a library's shapes are like, which decides how a seed is turned into a starting pose.
enum class Build { Round, Hollow, Irregular };

/// The signed distance maps phi_i of a library's shapes, on one grid.
class ModelSet {
public:
    static constexpr int side = 128;

    /// Throws an Error if the library is empty.
    explicit ModelSet(const Library& library, int threads = 1);
    /// Made on first use.
    static const ModelSet& generated(Structure structure, int threads = 1);

    int size() const { return static_cast<int>(maps_.size()); }
    Build build() const { return build_; }
    /// In radii, positive inside.
    const Image<float>& map(int index) const { return maps_[index]; }
    /// The grid runs from -halfWidth to halfWidth, in radii.
    double halfWidth() const { return halfWidth_; }
    double pixel() const { return 2 * halfWidth_ / (side - 1); }

    /// The weighted sum of the maps, placed in a slice: about the signed distance to its outline
    /// in millimetres, positive inside. Throws an Error unless there is a weight for each map.
    Image<float> place(const std::vector<double>& weights, const Pose& pose, int columns, int rows,
                       Spacing spacing) const;

    /// Whether that placed shape holds the point.
    bool holds(const std::vector<double>& weights, const Pose& pose, ImagePoint point,
               Spacing spacing) const;

private:
    std::vector<Image<float>> maps_;
    double halfWidth_ = 0;
    Build build_ = Build::Irregular;
};

}  // namespace myofield::shape
