#pragma once

#include "core/base/sampling.hpp"
#include "core/heart/strain/ring.hpp"

namespace myofield::strain {

/// Brings the intensities around a ring to about 0 to 1, whatever the scanner's units.
struct Contrast {
    float dark = 0;
    float scale = 1;

    static Contrast around(const Ring& ring, ImageView<const float> frame, Spacing spacing);
};

/// The part of one frame around its ring, with the noise smoothed.
class Patch {
public:
    Patch() = default;
    Patch(ImageView<const float> frame, const Ring& ring, Spacing spacing, Contrast contrast);

    /// The image at one radius of each ray from the ring's centre. Call it from vectorised() code.
    Cycle along(const Directions& directions, const Cycle& radii) const {
        static_assert(rayCount % SampleBlock::size == 0);
        Cycle values{};
        for (int first = 0; first < rayCount; first += SampleBlock::size) {
            SampleBlock block;
            for (int i = 0, ray = first; i < SampleBlock::size; ++i, ++ray) {
                block.place(i, centreX_ + radii[ray] * directions.x[ray],
                            centreY_ + radii[ray] * directions.y[ray], pixels_.columns(),
                            pixels_.rows());
            }
            addSamples(pixels_, block, &values[first]);
        }
        // The limit keeps a hot pixel from overflowing the sums of squares.
        constexpr float limit = 1e4F;
        for (float& value : values) {
            const float scaled = (value - contrast_.dark) * contrast_.scale;
            const float raised = scaled > -limit ? scaled : -limit;
            value = raised < limit ? raised : limit;
        }
        return values;
    }

private:
    Image<float> pixels_;
    float centreX_ = 0;
    float centreY_ = 0;
    Contrast contrast_;
};

}  // namespace myofield::strain
