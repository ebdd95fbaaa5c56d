#pragma once

#include <array>
#include <memory>

namespace myofield::filters {

/// FFTW's transforms along the rows and the columns of real images of one size, which any number of
/// threads may run at once. A row's spectrum has columns / 2 + 1 values. Neither direction divides
/// by the length.
class Fourier {
public:
    using Complex = std::array<float, 2>;

    Fourier(int columns, int rows);

    /// Each row belongs to an image from allocateOnHost(), and complex arrays start at a multiple
    /// of 16 bytes. The inverses may overwrite their input.
    void forwardRow(float* row, Complex* spectrum) const;
    void inverseRow(Complex* spectrum, float* row) const;
    void forwardColumn(Complex* column, Complex* spectrum) const;
    void inverseColumn(Complex* spectrum, Complex* column) const;

private:
    std::shared_ptr<void> forwardRow_;
    std::shared_ptr<void> inverseRow_;
    std::shared_ptr<void> forwardColumn_;
    std::shared_ptr<void> inverseColumn_;
};

}  // namespace myofield::filters
