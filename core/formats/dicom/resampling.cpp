#include "core/formats/dicom/resampling.hpp"

namespace myofield::dicom {
namespace {

/// Headers round their positions. Without this, pixels that coincide would be blurred a little.
double snappedToPixel(double at) {
    const double whole = std::round(at);
    return std::abs(at - whole) < 0.01 ? whole : at;
}

float interpolatedAt(ImageView<const float> image, double x, double y) {
    if (!(x >= -0.5 && y >= -0.5 && x <= image.columns - 0.5 && y <= image.rows - 0.5)) return 0;
    return sampleLinear(image, static_cast<float>(snappedToPixel(x)),
                        static_cast<float>(snappedToPixel(y)));
}

}  // namespace

void resample(ImageView<const float> source, const ImageGrid& sourceGrid, ImageView<float> target,
              const ImageGrid& targetGrid) {
    const auto inSource = [&](double x, double y) {
        return sourceGrid.toImage(targetGrid.toPatient({x, y}));
    };
    for (int y = 0; y < target.rows; ++y) {
        const ImagePoint first = inSource(0, y);
        const ImagePoint second = inSource(1, y);
        for (int x = 0; x < target.columns; ++x) {
            target(x, y) = interpolatedAt(source, first.x + x * (second.x - first.x),
                                          first.y + x * (second.y - first.y));
        }
    }
}

}  // namespace myofield::dicom
