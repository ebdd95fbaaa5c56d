#pragma once

#include "core/heart/strain/ring.hpp"
#include "core/methods/motion/corrections.hpp"
#include "core/methods/motion/tracking.hpp"

// What is known of how a wall moves, imposed on fields that are splines in plane.
namespace myofield::strain {

/// Makes fields move the tissue as the rings of some slices do.
class RingHolds {
public:
    /// `wall` is the labels that are followed, and outlives this.
    RingHolds(const LabelVolume& wall, int reference) : wall_(wall), reference_(reference) {}

    /// All that can be done before there are fields on that lattice.
    void add(std::vector<SliceRings> slices, const motion::Lattice& lattice, Crew& crew);
    /// Leaves no fold within `region`. Returns how far each myocardial voxel of the wall could be
    /// followed, from 0 to 1, or nothing if there is no ring.
    Volume<float> apply(Region region, motion::Tracking& tracking, int threads) const;

private:
    struct Hold {
        SliceRings slice;
        Cycle shares{};  ///< see trackedShares()
        motion::LandmarkFit fit;
    };

    const LabelVolume& wall_;
    int reference_;
    std::vector<Hold> holds_;
};

/// Removes from each node's path what changes faster than a heart moves, and then any folds within
/// `region`. The cycle has no first phase for this, and the reference phase stays still.
void smoothAndUnfold(motion::Tracking& tracking, std::span<const int> slices, Region region,
                     int threads);

}  // namespace myofield::strain
