#pragma once

#include <memory>

namespace myofield::filters {

/// FFTW's real 2D transforms of one size, which any number of threads may run at once. A spectrum
/// has rows x (columns / 2 + 1) pairs of floats. Neither direction divides by the size.
class Fourier {
public:
    /// False in a build without FFTW, where the constructor throws an Error.
    static bool available();

    Fourier(int columns, int rows);

    /// The spectrum comes from allocateOnHost(), and the image is one of a run of images that does.
    void forward(float* image, float* spectrum) const;
    /// Overwrites the spectrum too.
    void inverse(float* spectrum, float* image) const;

private:
    std::shared_ptr<void> forward_;
    std::shared_ptr<void> inverse_;
};

}  // namespace myofield::filters
