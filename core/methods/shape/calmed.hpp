#pragma once

#include "core/methods/shape/rays.hpp"

namespace myofield::shape {

/// A slice, blurred as much as its noise calls for.
class CalmedSlice {
public:
    CalmedSlice(ImageView<const float> image, Spacing spacing);

    Spacing spacing() const { return spacing_; }
    /// The sigma of what is left of it.
    float noise() const { return noise_; }
    /// `sign` is 1 to look for a bright region and -1 for a dark one.
    Relief relief(float sign) const;

    /// Whether a difference of intensities stands out from the noise and in the slice's range.
    bool standsOut(double contrast) const;
    bool distinct(const Pool& pool) const {
        return pool.bounded() && standsOut(pool.inside - pool.rim);
    }
    /// Whether it shows objects on a plain ground, and so no anatomy.
    bool twoToned() const { return twoToned_; }

private:
    void measureRange();
    double shareOfThirdTones() const;

    Image<float> image_;
    Spacing spacing_;
    float darkest_ = 0;
    float brightest_ = 0;
    float noise_ = 0;
    bool twoToned_ = false;
};

}  // namespace myofield::shape
