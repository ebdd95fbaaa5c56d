#include "core/formats/pictures/overlay.hpp"

#include <array>

#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/base/outlines.hpp"
#include "core/base/statistics.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/pictures/picture.hpp"

namespace myofield::io {
namespace {

constexpr Rgb fieldColour{76, 179, 255};
constexpr Rgb seedColour{255, 255, 255};
constexpr int sheetGap = 4;

/// Paints in the frame's coordinates on a picture of one region of it.
class FramePainter {
public:
    FramePainter(Region region, Spacing spacing, int side) : region_(region) {
        const double wide = region.columns * spacing.x;
        const double high = region.rows * spacing.y;
        const auto pixels = [&](double mm) {
            return std::max(1, static_cast<int>(std::lround(side * mm / std::max(wide, high))));
        };
        picture_ = Image<Rgb>(pixels(wide), pixels(high));
        scaleX_ = static_cast<double>(picture_.columns()) / region.columns;
        scaleY_ = static_cast<double>(picture_.rows()) / region.rows;
        lineRadius_ = std::max(0.6, side / 640.0);
    }

    /// Blends in `colour`, by a share that `opacityOf` gives for each value of `image`.
    template <class Opacity>
    void wash(ImageView<const float> image, Rgb colour, Opacity opacityOf) {
        for (int y = 0; y < picture_.rows(); ++y) {
            const auto row = static_cast<float>(region_.y + (y + 0.5) / scaleY_ - 0.5);
            for (int x = 0; x < picture_.columns(); ++x) {
                const auto column = static_cast<float>(region_.x + (x + 0.5) / scaleX_ - 0.5);
                blend(picture_(x, y), colour, opacityOf(sampleLinear(image, column, row)));
            }
        }
    }

    /// Anti-aliased. Coverage is gathered first, so that joints are not painted twice.
    void outline(const std::vector<Contour>& contours, Rgb colour, double weight = 1) {
        const double reach = weight * lineRadius_ + 0.5;
        Image<float> coverage(picture_.columns(), picture_.rows());
        for (const Contour& contour : contours) {
            for (std::size_t i = 0; i < contour.size(); ++i) {
                cover(place(contour[i]), place(contour[(i + 1) % contour.size()]), reach, coverage);
            }
        }
        for (std::size_t i = 0; i < coverage.size(); ++i) blend(picture_[i], colour, coverage[i]);
    }

    Image<Rgb> take() { return std::move(picture_); }

private:
    ImagePoint place(ImagePoint point) const {
        return {(point.x - region_.x + 0.5) * scaleX_ - 0.5,
                (point.y - region_.y + 0.5) * scaleY_ - 0.5};
    }

    static void cover(ImagePoint from, ImagePoint to, double reach, Image<float>& coverage) {
        const PixelIndex first =
            nearestPixel({std::min(from.x, to.x) - reach, std::min(from.y, to.y) - reach});
        const PixelIndex last =
            nearestPixel({std::max(from.x, to.x) + reach, std::max(from.y, to.y) + reach});
        for (int y = std::max(first.y, 0); y <= std::min(last.y, coverage.rows() - 1); ++y) {
            for (int x = std::max(first.x, 0); x <= std::min(last.x, coverage.columns() - 1); ++x) {
                const double share = reach - distanceToSegment({1.0 * x, 1.0 * y}, from, to);
                coverage(x, y) = std::max(coverage(x, y), static_cast<float>(share));
            }
        }
    }

    static void blend(Rgb& pixel, Rgb colour, double share) {
        if (!(share > 0)) return;
        const auto mixed = [&](int under, int over) {
            return static_cast<std::uint8_t>(
                std::lrint(under + std::min(share, 1.0) * (over - under)));
        };
        pixel = {mixed(pixel.red, colour.red), mixed(pixel.green, colour.green),
                 mixed(pixel.blue, colour.blue)};
    }

    Region region_;
    Image<Rgb> picture_;
    double scaleX_;
    double scaleY_;
    double lineRadius_;
};

void paintLabels(const Overlay& overlay, FramePainter& painter) {
    // The cavity's outline comes last, to lie over the inner one of the wall.
    for (const Label label : {RvCavity, LvMyocardium, LvCavity}) {
        const Mask mask = maskOfLabel(overlay.labels, label);
        if (countInside(mask) == 0) continue;
        painter.wash(smoothField(mask), labelColour(label),
                     [&](float value) { return value > 0.5F ? overlay.opacity : 0; });
        painter.outline(smoothOutlines(mask), labelColour(label));
    }
}

}  // namespace

Rgb labelColour(Label label) {
    constexpr std::array<Rgb, 4> colours{{{}, {255, 216, 77}, {74, 222, 143}, {255, 93, 108}}};
    return colours.at(label);
}

GreyRange automaticRange(std::span<const float> values) {
    GreyRange range{quantile(values, 0.005), quantile(values, 0.995)};
    if (range.white <= range.black) range = {quantile(values, 0), quantile(values, 1)};
    if (range.white <= range.black) range.white = range.black + 1;
    return range;
}

Overlay Overlay::of(const Stack& stack, int slice, int phase) {
    return {.image = stack.pixels.frame(slice, phase),
            .spacing = stack.geometry.spacing,
            .inverted = stack.inverted};
}

Image<Rgb> renderOverlay(const Overlay& overlay, int side) {
    const Region region = overlay.region.empty()
                              ? Region{0, 0, overlay.image.columns, overlay.image.rows}
                              : overlay.region;
    GreyRange range = overlay.range ? *overlay.range : automaticRange(crop(overlay.image, region));
    if (overlay.inverted) std::swap(range.black, range.white);

    FramePainter painter(region, overlay.spacing, side);
    painter.wash(overlay.image, {255, 255, 255},
                 [&](float value) { return (value - range.black) / (range.white - range.black); });
    if (overlay.labels.size() > 0) paintLabels(overlay, painter);
    if (overlay.field.size() > 0) {
        painter.wash(overlay.field, fieldColour,
                     [&](float value) { return overlay.opacity * std::min(value, 1.0F); });
        painter.outline(traceContours(overlay.field), fieldColour);
    }
    for (const ImagePoint& seed : overlay.seeds) {
        painter.outline({{seed}}, {}, 4);
        painter.outline({{seed}}, seedColour, 2.8);
    }
    return painter.take();
}

Image<Rgb> renderContactSheet(std::span<const Overlay> frames, int side, int columns) {
    if (frames.empty()) return {};
    const auto count = static_cast<int>(frames.size());
    if (columns < 1) columns = static_cast<int>(std::ceil(std::sqrt(1.3 * count)));
    columns = std::min(columns, count);

    std::vector<Image<Rgb>> tiles;
    tiles.reserve(count);
    int wide = 0;
    int high = 0;
    for (const Overlay& frame : frames) {
        tiles.push_back(renderOverlay(frame, side));
        wide = std::max(wide, tiles.back().columns() + sheetGap);
        high = std::max(high, tiles.back().rows() + sheetGap);
    }
    const int rows = (count + columns - 1) / columns;
    Image<Rgb> sheet(columns * wide - sheetGap, rows * high - sheetGap, {24, 26, 30});
    for (int i = 0; i < count; ++i) {
        paste(tiles[i], i % columns * wide, i / columns * high, sheet.view());
    }
    return sheet;
}

std::string encodeOverlay(const std::string& path, const Image<Rgb>& picture) {
    const Raster raster(SampleType::UInt8, {picture.columns(), picture.rows()}, 3);
    auto* planes = raster.planes().samples<std::uint8_t>();
    const std::size_t count = picture.size();
    for (std::size_t i = 0; i < count; ++i) {
        planes[i] = picture[i].red;
        planes[count + i] = picture[i].green;
        planes[2 * count + i] = picture[i].blue;
    }
    return encodePicture(path, raster);
}

}  // namespace myofield::io
