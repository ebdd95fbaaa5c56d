#pragma once

#include "core/methods/motion/field.hpp"

namespace myofield::motion {

/// How well a prediction matches the fixed image.
struct Fidelity {
    double mse = 0;     ///< in the image's units, squared
    double psnrDb = 0;  ///< against the fixed image's range; infinite for a perfect match
};

/// The fixed slice predicted from the moving one, by the field and by block matching.
struct Compensation {
    Image<float> predicted;
    Image<float> difference;  ///< fixed - predicted
    Image<float> blockPredicted;
    Fidelity still;  ///< of the moving slice as it is
    Fidelity field;
    Fidelity blocks;
    int parameters = 0;       ///< the field's, for one slice
    int blockParameters = 0;  ///< two a block; at least as many, while blocks exceed a pixel
};

/// Block matching searches 16 pixels each way in full, then refines to a quarter of a pixel. That
/// takes tens of milliseconds a slice.
Compensation compensate(const Field& field, const Volume<float>& fixed, const Volume<float>& moving,
                        int slice, int fixedPhase = 0, int movingPhase = 0);

}  // namespace myofield::motion
