#include "core/base/masks.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"

namespace myofield {
namespace {

bool isBlank(const std::uint8_t* row, int count) {
    std::uint8_t any = 0;
    for (int x = 0; x < count; ++x) any |= row[x];
    return any == 0;
}

template <class Out, class In, class Rule>
Image<Out> mapPixels(ImageView<const In> image, Rule rule) {
    Image<Out> result(image.columns, image.rows);
    std::transform(image.begin(), image.end(), result.begin(), rule);
    return result;
}

/// Turns distances along the columns into distances in the plane, for one row: the lower envelope
/// of a parabola per pixel (Felzenszwalb and Huttenlocher).
void spreadAlongRow(float* row, int count, double step, std::vector<double>& heights,
                    std::vector<int>& apexes, std::vector<double>& starts) {
    for (int x = 0; x < count; ++x) heights[x] = (row[x] / step) * (row[x] / step);
    const auto crossing = [&](double a, double b) {
        return (heights[static_cast<int>(b)] + b * b - heights[static_cast<int>(a)] - a * a) /
               (2 * (b - a));
    };
    int top = 0;
    apexes[0] = 0;
    starts[0] = -HUGE_VAL;
    for (int x = 1; x < count; ++x) {
        double start = crossing(apexes[top], x);
        while (start <= starts[top]) start = crossing(apexes[--top], x);
        starts[top + 1] = start;
        apexes[++top] = x;
    }
    for (int x = count - 1; x >= 0; --x) {
        while (starts[top] > x) --top;
        const double offset = x - apexes[top];
        row[x] = static_cast<float>(step * std::sqrt(offset * offset + heights[apexes[top]]));
    }
}

}  // namespace

Mask threshold(ImageView<const float> field, float level) {
    return mapPixels<std::uint8_t>(field, [level](float value) { return value > level; });
}

LabelVolume threshold(const Volume<float>& field, float level) {
    LabelVolume mask(field.extent());
    std::transform(field.begin(), field.end(), mask.begin(),
                   [level](float value) { return value > level; });
    return mask;
}

Mask maskOfLabel(MaskView labels, std::uint8_t label) {
    return mapPixels<std::uint8_t>(labels, [label](std::uint8_t value) { return value == label; });
}

Image<float> toField(MaskView mask) {
    return mapPixels<float>(mask, [](std::uint8_t value) { return value != 0 ? 1.0F : 0.0F; });
}

std::size_t countLabel(std::span<const std::uint8_t> labels, std::uint8_t label) {
    // Short runs are counted in bytes, which is eight times as wide a vector.
    constexpr std::size_t run = 240;
    std::size_t count = 0;
    for (std::size_t start = 0; start < labels.size(); start += run) {
        std::uint8_t inRun = 0;
        for (const auto value : labels.subspan(start, std::min(run, labels.size() - start))) {
            inRun += value == label ? 1 : 0;
        }
        count += inRun;
    }
    return count;
}

std::size_t countInside(std::span<const std::uint8_t> mask) {
    return mask.size() - countLabel(mask, 0);
}

double dice(std::span<const std::uint8_t> a, std::span<const std::uint8_t> b,
            std::optional<std::uint8_t> label) {
    if (a.size() != b.size()) fail("masks of different sizes cannot be compared");
    std::size_t shared = 0;
    std::size_t total = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const bool inA = label ? a[i] == *label : a[i] != 0;
        const bool inB = label ? b[i] == *label : b[i] != 0;
        shared += inA && inB;
        total += inA + inB;
    }
    return total == 0 ? 1 : 2 * static_cast<double>(shared) / static_cast<double>(total);
}

std::optional<ImagePoint> centroid(MaskView mask) {
    ImagePoint sum;
    double count = 0;
    for (int y = 0; y < mask.rows; ++y) {
        if (isBlank(mask.row(y), mask.columns)) continue;
        for (int x = 0; x < mask.columns; ++x) {
            if (mask(x, y) == 0) continue;
            sum = {sum.x + x, sum.y + y};
            ++count;
        }
    }
    if (count == 0) return std::nullopt;
    return ImagePoint{sum.x / count, sum.y / count};
}

Region boundingRegion(MaskView mask, int margin) {
    PixelIndex low{mask.columns, mask.rows};
    PixelIndex high{-1, -1};
    for (int y = 0; y < mask.rows; ++y) {
        const std::uint8_t* row = mask.row(y);
        if (isBlank(row, mask.columns)) continue;
        low.y = std::min(low.y, y);
        high.y = y;
        if (!isBlank(row, low.x)) {
            for (low.x = 0; row[low.x] == 0;) ++low.x;
        }
        if (!isBlank(row + high.x + 1, mask.columns - high.x - 1)) {
            for (high.x = mask.columns - 1; row[high.x] == 0;) --high.x;
        }
    }
    if (high.x < 0) return {};
    low = {std::max(low.x - margin, 0), std::max(low.y - margin, 0)};
    return {low.x, low.y, std::min(high.x + margin + 1, mask.columns) - low.x,
            std::min(high.y + margin + 1, mask.rows) - low.y};
}

Mask connectedTo(MaskView mask, std::span<const PixelIndex> seeds) {
    Mask reached(mask.columns, mask.rows);
    std::vector<PixelIndex> pending;
    const auto visit = [&](int x, int y) {
        if (!mask.contains(x, y) || mask(x, y) == 0 || reached(x, y) != 0) return;
        reached(x, y) = 1;
        pending.push_back({x, y});
    };
    for (const PixelIndex seed : seeds) visit(seed.x, seed.y);
    while (!pending.empty()) {
        const auto [x, y] = pending.back();
        pending.pop_back();
        visit(x - 1, y);
        visit(x + 1, y);
        visit(x, y - 1);
        visit(x, y + 1);
    }
    return reached;
}

Mask withHolesFilled(MaskView mask) {
    std::vector<PixelIndex> border;
    for (int x = 0; x < mask.columns; ++x)
        border.insert(border.end(), {{x, 0}, {x, mask.rows - 1}});
    for (int y = 0; y < mask.rows; ++y)
        border.insert(border.end(), {{0, y}, {mask.columns - 1, y}});
    return maskOfLabel(connectedTo(maskOfLabel(mask, 0), border), 0);
}

Image<float> distanceTo(MaskView mask, Spacing spacing) {
    const auto far = static_cast<float>(mask.columns * spacing.x + mask.rows * spacing.y);
    const auto step = static_cast<float>(spacing.y);
    Image<float> distance =
        mapPixels<float>(mask, [far](std::uint8_t value) { return value != 0 ? 0 : far; });
    if (distance.empty()) return distance;
    const auto relax = [&](int y, int from) {
        for (int x = 0; x < mask.columns; ++x) {
            distance(x, y) = std::min(distance(x, y), distance(x, from) + step);
        }
    };
    for (int y = 1; y < mask.rows; ++y) relax(y, y - 1);
    for (int y = mask.rows - 2; y >= 0; --y) relax(y, y + 1);

    std::vector<double> heights(mask.columns);
    std::vector<int> apexes(mask.columns);
    std::vector<double> starts(mask.columns);
    for (int y = 0; y < mask.rows; ++y) {
        // No parabola reaches past a pixel of the mask, so each gap between them stands alone.
        float* const row = &distance(0, y);
        float* const end = row + mask.columns;
        for (float* from = row; from != end;) {
            float* const gap = std::find_if(from, end, [](float value) { return value != 0; });
            if (gap == end) break;
            from = std::find(gap, end, 0.0F);
            float* const first = gap == row ? gap : gap - 1;
            const auto count = static_cast<int>(from - first) + (from == end ? 0 : 1);
            spreadAlongRow(first, count, spacing.x, heights, apexes, starts);
        }
    }
    return distance;
}

Image<float> signedDistance(MaskView mask, Spacing spacing) {
    Image<float> distance = distanceTo(maskOfLabel(mask, 0), spacing);
    const Image<float> outside = distanceTo(mask, spacing);
    // The outline runs half a pixel beyond the last centre inside.
    const auto half = static_cast<float>(std::min(spacing.x, spacing.y) / 2);
    for (std::size_t i = 0; i < distance.size(); ++i) {
        distance[i] = mask.data[i] != 0 ? distance[i] - half : half - outside[i];
    }
    return distance;
}

}  // namespace myofield
