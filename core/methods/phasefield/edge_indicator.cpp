#include "core/methods/phasefield/edge_indicator.hpp"

#include "core/base/smoothing.hpp"

namespace myofield::phasefield {

Image<float> edgeIndicator(ImageView<const float> image, double sigma, double lambda, double stepX,
                           double stepY) {
    const Image<float> blurred = gaussianBlur(image, sigma / stepX, sigma / stepY);
    const ImageView<const float> smooth = blurred;
    const auto weightX = static_cast<float>(lambda / (4 * stepX * stepX));
    const auto weightY = static_cast<float>(lambda / (4 * stepY * stepY));
    Image<float> edges(image.columns, image.rows);
    for (int y = 0; y < image.rows; ++y) {
        for (int x = 0; x < image.columns; ++x) {
            const float acrossX = smooth.clamped(x + 1, y) - smooth.clamped(x - 1, y);
            const float acrossY = smooth.clamped(x, y + 1) - smooth.clamped(x, y - 1);
            edges(x, y) = 1 / (1 + weightX * acrossX * acrossX + weightY * acrossY * acrossY);
        }
    }
    return edges;
}

}  // namespace myofield::phasefield
