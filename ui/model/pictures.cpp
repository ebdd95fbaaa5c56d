#include "ui/model/pictures.hpp"

#include "core/base/statistics.hpp"

namespace myofield::ui {
namespace {

/// NaN becomes 0.
float unitClamp(float value) {
    return value > 0 ? std::min(value, 1.0F) : 0;
}

}  // namespace

DisplayWindow automaticWindow(std::span<const float> values, bool inverted) {
    if (values.empty()) return {};
    const std::size_t stride = (values.size() / 50'000) | 1;  // odd, so as not to follow a column
    std::vector<float> sample;
    sample.reserve(values.size() / stride + 1);
    for (std::size_t i = 0; i < values.size(); i += stride) sample.push_back(values[i]);
    double low = quantile(sample, 0.002);
    double high = quantile(sample, 0.998);
    if (high <= low) {
        const auto [least, most] = std::minmax_element(values.begin(), values.end());
        low = *least;
        high = *most;
    }
    return {(low + high) / 2, high > low ? high - low : 1, inverted};
}

QImage greyPicture(ImageView<const float> image, DisplayWindow window) {
    QImage picture(image.columns, image.rows, QImage::Format_RGB32);
    if (picture.isNull()) return picture;
    const auto gain = static_cast<float>((window.inverted ? -1 : 1) / window.width);
    const auto level = static_cast<float>(window.level);
    for (int y = 0; y < image.rows; ++y) {
        auto* line = reinterpret_cast<QRgb*>(picture.scanLine(y));
        for (int x = 0; x < image.columns; ++x) {
            const auto grey =
                static_cast<int>(255.9F * unitClamp(0.5F + gain * (image(x, y) - level)));
            line[x] = qRgb(grey, grey, grey);
        }
    }
    return picture;
}

QImage tintedPicture(ImageView<const float> field, const QColor& colour, double opacity) {
    QImage picture(field.columns, field.rows, QImage::Format_ARGB32);
    if (picture.isNull()) return picture;
    const QRgb tint = colour.rgb() & RGB_MASK;
    for (int y = 0; y < field.rows; ++y) {
        auto* line = reinterpret_cast<QRgb*>(picture.scanLine(y));
        for (int x = 0; x < field.columns; ++x) {
            line[x] = tint | static_cast<QRgb>(255 * opacity * unitClamp(field(x, y))) << 24;
        }
    }
    return picture;
}

QColor mapColour(ColourMap map, double share) {
    using Stops = std::array<QRgb, 5>;
    static constexpr Stops sequential{0x2b2a6b, 0x2f6699, 0x2aa198, 0x86cf5c, 0xf8e55a};
    static constexpr Stops diverging{0x2a5cc4, 0x7fa9e8, 0xe4e4e4, 0xee9677, 0xc9302f};
    const Stops& stops = map == ColourMap::Sequential ? sequential : diverging;
    const float place = 4 * unitClamp(static_cast<float>(share));
    const int below = std::min(static_cast<int>(place), 3);
    const auto mix = [&](int (*channel)(QRgb)) {
        return qRound(std::lerp(channel(stops[below]), channel(stops[below + 1]), place - below));
    };
    return {mix(qRed), mix(qGreen), mix(qBlue)};
}

}  // namespace myofield::ui
