#pragma once

#include <span>

#include "core/heart/longaxis/tracks.hpp"

namespace myofield::longaxis {

/// How the heart lies in the patient, from the short-axis labels of one phase.
struct HeartAxes {
    PatientPoint centre;  ///< on the LV's axis, in the middle of the cavity
    Vector3 toBase;       ///< these three are of unit length, and at right angles
    Vector3 toRv;
    Vector3 toAnterior;   ///< towards the LV's anterior wall
    double radiusMm = 0;  ///< of the cavity, where it is widest
};

/// Absent unless the stack is oriented, with the LV cavity in three slices and the RV in one.
std::optional<HeartAxes> findAxes(const Geometry& geometry, const LabelVolume& labels, int phase);

/// Whether both are cines of one visit, and the plane of `other` stands on the short-axis slices.
bool cutsAcross(const Stack& other, const Stack& shortAxis);

/// The best 2-, 3- and 4-chamber view among the slices of `cines`, where there is one, without any
/// outlines. Only their planes count, since series are often misnamed.
std::vector<View> nameViews(std::span<const std::shared_ptr<const Stack>> cines,
                            const HeartAxes& axes);

}  // namespace myofield::longaxis
