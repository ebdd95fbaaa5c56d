#include "core/formats/pictures/overlay.hpp"

#include <array>

#include "core/base/contours.hpp"
#include "core/base/masks.hpp"
#include "core/base/outlines.hpp"
#include "core/base/statistics.hpp"
#include "core/base/vectorised.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/pictures/picture.hpp"

namespace myofield::io {
namespace {

constexpr Rgb fieldColour{76, 179, 255};
constexpr Rgb seedColour{255, 255, 255};
constexpr int sheetGap = 4;

Region shownRegion(const Overlay& overlay) {
    return overlay.region.empty() ? Region{0, 0, overlay.image.columns, overlay.image.rows}
                                  : overlay.region;
}

/// The pixel of the image before one of the picture's, and how far past it that lies.
std::pair<int, float> sourceOf(int pixel, int pixels, int first, int count, int size) {
    const double place = std::clamp(first + (pixel + 0.5) * count / pixels - 0.5, 0.0, size - 1.0);
    return {static_cast<int>(place), static_cast<float>(place - static_cast<int>(place))};
}

/// Paints in the frame's coordinates on a picture of one region of it.
class FramePainter {
public:
    FramePainter(Region region, const Mask& grey, int side)
        : region_(region), picture_(grey.columns(), grey.rows()) {
        vectorised([&] {
            std::ranges::transform(grey, picture_.begin(), [](std::uint8_t level) {
                return Rgb{level, level, level};
            });
        });
        scaleX_ = static_cast<double>(picture_.columns()) / region.columns;
        scaleY_ = static_cast<double>(picture_.rows()) / region.rows;
        lineRadius_ = std::max(0.6, side / 640.0);
    }

    /// Blends in `colour`, by a share that `opacityOf` gives for each value of `image`. That may
    /// be only a part of the frame, with its first pixel at `corner`.
    template <class Opacity>
    void wash(ImageView<const float> image, Rgb colour, Opacity opacityOf, PixelIndex corner = {}) {
        const ImagePoint low = place({corner.x - 0.5, corner.y - 0.5});
        const ImagePoint high =
            place({corner.x + image.columns - 0.5, corner.y + image.rows - 0.5});
        const Region part = covering(low, high);
        std::vector<float> columns(part.columns);
        for (int x = 0; x < part.columns; ++x)
            columns[x] =
                static_cast<float>(region_.x - corner.x + (part.x + x + 0.5) / scaleX_ - 0.5);
        vectorised([&] {
            for (int y = part.y; y < part.y + part.rows; ++y) {
                const auto row =
                    static_cast<float>(region_.y - corner.y + (y + 0.5) / scaleY_ - 0.5);
                for (int x = 0; x < part.columns; ++x)
                    blend(picture_(part.x + x, y), colour,
                          opacityOf(sampleLinear(image, columns[x], row)));
            }
        });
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

    /// The picture's pixels between two of its points.
    Region covering(ImagePoint low, ImagePoint high) const {
        const PixelIndex first{std::max(nearestPixel(low).x, 0), std::max(nearestPixel(low).y, 0)};
        const PixelIndex end{std::min(nearestPixel(high).x + 1, picture_.columns()),
                             std::min(nearestPixel(high).y + 1, picture_.rows())};
        return {first.x, first.y, std::max(end.x - first.x, 0), std::max(end.y - first.y, 0)};
    }

    void cover(ImagePoint from, ImagePoint to, double reach, Image<float>& coverage) const {
        const Region near =
            covering({std::min(from.x, to.x) - reach, std::min(from.y, to.y) - reach},
                     {std::max(from.x, to.x) + reach, std::max(from.y, to.y) + reach});
        for (int y = near.y; y < near.y + near.rows; ++y) {
            for (int x = near.x; x < near.x + near.columns; ++x) {
                const double share = reach - distanceToSegment({1.0 * x, 1.0 * y}, from, to);
                coverage(x, y) = std::max(coverage(x, y), static_cast<float>(share));
            }
        }
    }

    static void blend(Rgb& pixel, Rgb colour, double share) {
        if (!(share > 0)) return;
        const auto mixed = [&](int under, int over) {
            return static_cast<std::uint8_t>(
                std::rint(under + std::min(share, 1.0) * (over - under)));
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
        const Region region = boundingRegion(mask, 2);
        if (region.empty()) continue;
        painter.wash(smoothField(crop(mask.view(), region)), labelColour(label),
                     [&](float value) { return value > 0.5F ? overlay.opacity : 0; },
                     {region.x, region.y});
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

// Each of the image's rows is stretched once, and the picture's rows are mixed from those.
Mask renderGrey(const Overlay& overlay, int side) {
    const ImageView<const float> image = overlay.image;
    const Region region = shownRegion(overlay);
    GreyRange range = overlay.range ? *overlay.range : automaticRange(crop(image, region));
    if (overlay.inverted) std::swap(range.black, range.white);
    const std::array mm{region.columns * overlay.spacing.x, region.rows * overlay.spacing.y};
    const auto pixels = [&](int axis) {
        return std::max(1, static_cast<int>(std::lround(side * mm[axis] / std::ranges::max(mm))));
    };
    Mask grey(pixels(0), pixels(1));

    std::vector<std::pair<int, float>> columns(grey.columns());
    for (int x = 0; x < grey.columns(); ++x)
        columns[x] = sourceOf(x, grey.columns(), region.x, region.columns, image.columns);
    const auto rowOf = [&](int y) {
        return sourceOf(y, grey.rows(), region.y, region.rows, image.rows);
    };
    const int top = rowOf(0).first;
    Image<float> wide(grey.columns(), rowOf(grey.rows() - 1).first - top + 2);
    const double scale = 255 / (range.white - range.black);
    for (int y = 0; y < wide.rows(); ++y) {
        const float* row = &image.clamped(0, top + y);
        std::ranges::transform(columns, &wide(0, y), [&](std::pair<int, float> at) {
            const double left = row[at.first];
            const double right = row[std::min(at.first + 1, image.columns - 1)];
            return static_cast<float>((left + at.second * (right - left) - range.black) * scale +
                                      0.5);
        });
    }
    vectorised([&] {
        for (int y = 0; y < grey.rows(); ++y) {
            const std::pair<int, float> at = rowOf(y);
            const float* upper = &wide(0, at.first - top);
            const float* lower = upper + wide.columns();
            std::transform(upper, lower, lower, &grey(0, y), [down = at.second](float a, float b) {
                const float level = a + down * (b - a);
                return static_cast<int>(level > 0 ? (level < 255 ? level : 255) : 0);
            });
        }
    });
    return grey;
}

Image<Rgb> renderOverlay(const Overlay& overlay, int side) {
    FramePainter painter(shownRegion(overlay), renderGrey(overlay, side), side);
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
