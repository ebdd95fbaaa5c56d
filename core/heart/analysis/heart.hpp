#pragma once

#include "core/heart/analysis/analysis.hpp"
#include "core/methods/wall/walls.hpp"

namespace myofield::analysis {

/// With this many phases in a beat, each looks much like the next.
inline constexpr int leastCinePhases = 8;

/// The reader's strokes on one frame.
struct FrameHints {
    SliceHints cavity;
    SliceHints wall;  ///< for all that the outer border holds
    SliceHints right;
    SliceHints muscle;
};

/// What is known of one frame.
struct FrameModel {
    std::optional<wall::Walls> left;
    std::optional<wall::Ring> right;  ///< the RV is the part of it outside the left ventricle
    float cost = 0;                   ///< of the left wall: lower is clearer
    bool corrected = false;           ///< the left ventricle
    bool rightCorrected = false;
    bool inside = true;  ///< false once the frame is known to lie beyond the left ventricle
};

/// The borders of every frame, as the stages of an analysis hand them on.
class Heart {
public:
    /// Takes the corrected frames from the request, which must outlive it.
    explicit Heart(const Request& request);

    /// Takes that structure's corrected frames from the request again.
    void takeCorrected(Structure structure);
    /// Takes the borders of a structure from the request's labels.
    void fix(StructureFrame at);

    const Request& request() const { return *request_; }
    int slices() const { return request_->stack->pixels.slices(); }
    int phases() const { return request_->stack->pixels.phases(); }
    int frames() const { return slices() * phases(); }
    Spacing spacing() const { return request_->stack->geometry.spacing; }
    bool hasSlice(int slice) const { return slice >= 0 && slice < slices(); }
    bool cine() const { return phases() >= leastCinePhases; }
    int wrapped(int phase) const { return (phase % phases() + phases()) % phases(); }

    FrameIndex frameAt(int index) const { return {index % slices(), index / slices()}; }
    int indexOf(FrameIndex at) const { return at.phase * slices() + at.slice; }
    FrameModel& operator[](FrameIndex at) { return models_[indexOf(at)]; }
    const FrameModel& operator[](FrameIndex at) const { return models_[indexOf(at)]; }
    wall::Slice image(FrameIndex at) const;

    int middleSlice = 0;  ///< where the analysis starts
    int towardsApex = 1;  ///< 1 or -1, in slices
    float rightSide = 0;  ///< the ray of the left ventricle that points at the right one

private:
    const Request* request_;
    std::vector<FrameModel> models_;
};

/// Throws an Error unless the clicks, strokes and corrected frames fit the stack.
void validate(const Request& request);
void validateFrame(const Request& request, FrameIndex frame);
/// Throws an Error unless the request has labels on the stack's grid.
void validateLabels(const Request& request);

/// 0 in a frame without an RV.
float rightAreaMm2(const Heart& heart, FrameIndex at);

FrameHints hintsOn(const Request& request, FrameIndex frame);
/// The borders that a frame's labels have.
FrameModel modelOfLabels(MaskView labels, const wall::Slice& image);
/// The same for the LV alone.
std::optional<wall::Walls> wallsOfLabels(MaskView labels, const wall::Slice& image);

}  // namespace myofield::analysis
