#include "core/base/masks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/vectorised.hpp"

namespace myofield {
namespace {

/// How many of the indices below `size` pass the test.
template <class Test>
std::size_t countWhere(std::size_t size, Test test) {
    // Counting in bytes makes the vectors eight times as wide.
    constexpr std::size_t lanes = 64;
    std::size_t total = 0;
    vectorised([&total, size, test] {
        std::size_t count = 0;
        std::size_t done = 0;
        while (done + lanes <= size) {
            std::array<std::uint8_t, lanes> counts{};
            for (int turn = 0; turn < UINT8_MAX && done + lanes <= size; ++turn, done += lanes) {
                for (std::size_t i = 0; i < lanes; ++i) counts[i] += test(done + i) ? 1 : 0;
            }
            for (const std::uint8_t own : counts) count += own;
        }
        for (; done < size; ++done) count += test(done) ? 1 : 0;
        total = count;
    });
    return total;
}

template <class Inside>
double diceWhere(std::span<const std::uint8_t> a, std::span<const std::uint8_t> b, Inside inside) {
    const auto bit = [inside](std::uint8_t value) -> std::uint8_t { return inside(value) ? 1 : 0; };
    const std::size_t shared =
        countWhere(a.size(), [=](std::size_t i) { return (bit(a[i]) & bit(b[i])) != 0; });
    const std::size_t either =
        countWhere(a.size(), [=](std::size_t i) { return (bit(a[i]) | bit(b[i])) != 0; });
    return either == 0 ? 1 : 2 * static_cast<double>(shared) / static_cast<double>(shared + either);
}

template <class Inside>
Region regionWhere(MaskView image, int margin, Inside inside) {
    int top = 0;
    int bottom = image.rows;
    std::vector<std::uint8_t> columns(image.columns);
    vectorised([&, image, inside] {
        const auto isBlank = [=](int y, int rows) {
            std::uint8_t any = 0;
            for (const std::uint8_t value : MaskView{image.row(y), image.columns, rows})
                any |= inside(value) ? 1 : 0;
            return any == 0;
        };
        for (const int rows : {8, 1}) {
            while (top + rows <= bottom && isBlank(top, rows)) top += rows;
            while (top + rows <= bottom && isBlank(bottom - rows, rows)) bottom -= rows;
        }
        std::uint8_t* any = columns.data();
        for (int y = top; y < bottom; ++y) {
            const std::uint8_t* row = image.row(y);
            const int count = image.columns;
#pragma omp simd
            for (int x = 0; x < count; ++x) any[x] |= inside(row[x]) ? 1 : 0;
        }
    });
    if (top == bottom) return {};
    const auto left = static_cast<int>(std::ranges::find(columns, 1) - columns.begin());
    const auto right =
        static_cast<int>(columns.rend() - std::find(columns.rbegin(), columns.rend(), 1));
    const PixelIndex low{std::max(left - margin, 0), std::max(top - margin, 0)};
    return {low.x, low.y, std::min(right + margin, image.columns) - low.x,
            std::min(bottom + margin, image.rows) - low.y};
}

template <class Inside>
std::optional<ImagePoint> centroidWhere(MaskView image, Inside inside) {
    const Region region = regionWhere(image, 0, inside);
    if (region.empty()) return std::nullopt;
    ImagePoint sum;
    double count = 0;
    for (int y = region.y; y < region.y + region.rows; ++y) {
        const std::uint8_t* row = image.row(y);
        int own = 0;
        int moment = 0;
        for (int x = region.x; x < region.x + region.columns; ++x) {
            const int weight = inside(row[x]) ? 1 : 0;
            own += weight;
            moment += -weight & x;
        }
        sum = {sum.x + moment, sum.y + 1.0 * own * y};
        count += own;
    }
    return ImagePoint{sum.x / count, sum.y / count};
}

constexpr auto notZero = [](std::uint8_t value) { return value != 0; };

auto equalTo(std::uint8_t label) {
    return [label](std::uint8_t value) { return value == label; };
}

template <class Out, class In, class Rule>
Image<Out> mapPixels(ImageView<const In> image, Rule rule) {
    Image<Out> result(image.columns, image.rows);
    vectorised([&] { std::transform(image.begin(), image.end(), result.begin(), rule); });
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
    return mapPixels<std::uint8_t>(labels, equalTo(label));
}

Image<float> toField(MaskView mask) {
    return mapPixels<float>(mask, [](std::uint8_t value) { return value != 0 ? 1.0F : 0.0F; });
}

std::size_t countLabel(std::span<const std::uint8_t> labels, std::uint8_t label) {
    return countWhere(labels.size(), [=](std::size_t i) { return labels[i] == label; });
}

bool holdsLabel(std::span<const std::uint8_t> labels, std::uint8_t label) {
    return !labels.empty() && std::memchr(labels.data(), label, labels.size()) != nullptr;
}

std::size_t countInside(std::span<const std::uint8_t> mask) {
    return mask.size() - countLabel(mask, 0);
}

double dice(std::span<const std::uint8_t> a, std::span<const std::uint8_t> b,
            std::optional<std::uint8_t> label) {
    if (a.size() != b.size()) fail("masks of different sizes cannot be compared");
    return label ? diceWhere(a, b, equalTo(*label)) : diceWhere(a, b, notZero);
}

std::optional<ImagePoint> centroid(MaskView mask) {
    return centroidWhere(mask, notZero);
}

Region boundingRegion(MaskView mask, int margin) {
    return regionWhere(mask, margin, notZero);
}

std::optional<ImagePoint> centroidOfLabel(MaskView labels, std::uint8_t label) {
    return centroidWhere(labels, equalTo(label));
}

Region regionOfLabel(MaskView labels, std::uint8_t label, int margin) {
    return regionWhere(labels, margin, equalTo(label));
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
