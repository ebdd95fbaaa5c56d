#include "core/methods/motion/corrections.hpp"
#include "core/base/vectorised.hpp"
#include "core/methods/motion/solver/lattice_bands.hpp"

#include <algorithm>
#include <climits>

namespace myofield::motion {
namespace {

/// The cost of a difference between neighbouring nodes, against that of missing a landmark.
constexpr float stiffness = 0.01F;

/// The nodes that the landmarks reach, and two more on each side for the change to fade out in.
Region nodesAround(const Lattice& lattice, std::span<const std::array<Taps, 2>> landmarks) {
    constexpr int margin = 2;
    std::array<int, 2> first{INT_MAX, INT_MAX};
    std::array<int, 2> end{};
    for (const auto& taps : landmarks) {
        for (int axis = 0; axis < 2; ++axis) {
            if (taps[axis].count == 0) continue;
            first[axis] = std::min(first[axis], std::max(taps[axis].first - margin, 0));
            end[axis] = std::max(end[axis], std::min(taps[axis].first + taps[axis].count + margin,
                                                     lattice.axes[axis].nodes));
        }
    }
    if (end[0] == 0 || end[1] == 0) return {};
    return {first[0], first[1], end[0] - first[0], end[1] - first[1]};
}

/// The spline's weights at one pixel along an axis, and their central differences per millimetre.
struct PixelTaps {
    int first = 0;
    int count = 0;
    std::array<float, 6> values{};
    std::array<float, 6> slopes{};

    PixelTaps(const Lattice& lattice, int axis, int pixel) {
        const Taps before = tapsAt(lattice, axis, pixel - 1);
        const Taps here = tapsAt(lattice, axis, pixel);
        const Taps after = tapsAt(lattice, axis, pixel + 1);
        if (before.count == 0 || after.count == 0) return;
        first = before.first;
        // Nodes are two pixels apart or more, so the three places reach five of them at most.
        count = after.first + after.count - first;
        const auto half = static_cast<float>(0.5 / lattice.voxelMm(axis));
        for (int i = 0; i < here.count; ++i) values[here.first - first + i] = here.weights[i];
        for (int i = 0; i < before.count; ++i) slopes[i] -= half * before.weights[i];
        for (int i = 0; i < after.count; ++i)
            slopes[after.first - first + i] += half * after.weights[i];
    }
};

/// One Newton step that raises the change in area at a pixel to `wanted`, if it is less.
void widenAt(const Lattice& lattice, const PixelTaps& across, const PixelTaps& down, float wanted,
             std::span<float> parameters) {
    const auto forNodes = [&](auto visit) {
        for (int j = 0; j < down.count; ++j) {
            const std::size_t row =
                static_cast<std::size_t>(down.first + j) * lattice.axes[0].nodes + across.first;
            for (int i = 0; i < across.count; ++i) {
                visit(parameters[row + i], parameters[lattice.nodes() + row + i],
                      across.slopes[i] * down.values[j], across.values[i] * down.slopes[j]);
            }
        }
    };
    float xx = 1, xy = 0, yx = 0, yy = 1;
    forNodes([&](float u, float v, float byX, float byY) {
        xx += u * byX;
        xy += u * byY;
        yx += v * byX;
        yy += v * byY;
    });
    const float missing = wanted - (xx * yy - xy * yx);
    if (missing <= 0) return;
    float steepness = 1e-4F;  // keeps the step finite where the field has collapsed to a point
    forNodes([&](float, float, float byX, float byY) {
        const float byU = yy * byX - yx * byY;
        const float byV = xx * byY - xy * byX;
        steepness += byU * byU + byV * byV;
    });
    forNodes([&](float& u, float& v, float byX, float byY) {
        u += missing / steepness * (yy * byX - yx * byY);
        v += missing / steepness * (xx * byY - xy * byX);
    });
}

}  // namespace

LandmarkFit::LandmarkFit(const Lattice& lattice, std::vector<Landmark> landmarks)
    : lattice_(lattice), landmarks_(std::move(landmarks)), supports_(landmarks_.size()) {
    std::vector<std::array<Taps, 2>> taps(landmarks_.size());
    std::ranges::transform(landmarks_, taps.begin(), [&](const Landmark& landmark) {
        return std::array{tapsAt(lattice, 0, landmark.point.x),
                          tapsAt(lattice, 1, landmark.point.y)};
    });
    box_ = nodesAround(lattice, taps);
    const int nodes = box_.columns * box_.rows;
    matrix_ = BandedMatrix(nodes, 3 * box_.columns + 3);
    for (int node = 0; node < nodes; ++node) {
        matrix_(node, node) = 4 * stiffness;
        if (node % box_.columns > 0) matrix_(node - 1, node) = -stiffness;
        if (node >= box_.columns) matrix_(node - box_.columns, node) = -stiffness;
    }
    for (std::size_t i = 0; i < landmarks_.size(); ++i) {
        const auto& [across, down] = taps[i];
        if (across.count == 0 || down.count == 0) continue;
        Support& support = supports_[i] = {
            (down.first - box_.y) * box_.columns + across.first - box_.x, across.count, down.count};
        for (int y = 0; y < down.count; ++y) {
            for (int x = 0; x < across.count; ++x)
                support.weights[y][x] = across.weights[x] * down.weights[y];
        }
        addToMatrix(support, static_cast<float>(landmarks_[i].weight));
    }
    matrix_.factor();
}

void LandmarkFit::addToMatrix(const Support& support, float weight) {
    for (int y = 0; y < support.rows; ++y) {
        for (int x = 0; x < support.columns; ++x) {
            const int node = support.corner + y * box_.columns + x;
            const float own = weight * support.weights[y][x];
            float* entries = &matrix_(node, node);
            for (int i = x; i < support.columns; ++i) entries[i - x] += own * support.weights[y][i];
            for (int j = y + 1; j < support.rows; ++j) {
                // Weights beyond the support are 0, and a row of the matrix has room for them.
                float* below = entries + ((j - y) * box_.columns - x);
                const std::array<float, 4> others = support.weights[j];
                for (int i = 0; i < 4; ++i) below[i] += own * others[i];
            }
        }
    }
}

LandmarkFit::Pulls LandmarkFit::pullsTowards(std::span<const Landmark> destinations) const {
    // Every landmark is spread over four columns, though the last few may lie beyond the box.
    const std::size_t nodes = static_cast<std::size_t>(box_.columns) * box_.rows;
    std::vector<std::array<float, 2>> sums(nodes + 3);
    vectorised([&] {
        // Neighbouring landmarks would wait for each other's sums, so they are taken far apart.
        constexpr std::size_t apart = 53;
        for (std::size_t first = 0; first < apart; ++first) {
            for (std::size_t i = first; i < landmarks_.size(); i += apart) {
                const auto& [from, weight] = landmarks_[i];
                const ImagePoint to = destinations[i].point;
                const auto x = static_cast<float>(weight * (to.x - from.x) * lattice_.spacing.x);
                const auto y = static_cast<float>(weight * (to.y - from.y) * lattice_.spacing.y);
                const Support& support = supports_[i];
                for (int row = 0; row < support.rows; ++row) {
                    const std::array<float, 4> shares = support.weights[row];
                    auto* own = &sums[support.corner + row * box_.columns];
                    for (int column = 0; column < 4; ++column) {
                        own[column][0] += shares[column] * x;
                        own[column][1] += shares[column] * y;
                    }
                }
            }
        }
    });
    Pulls pulls{std::vector<float>(nodes), std::vector<float>(nodes)};
    for (std::size_t node = 0; node < nodes; ++node)
        std::tie(pulls[0][node], pulls[1][node]) = std::pair(sums[node][0], sums[node][1]);
    return pulls;
}

// The stiffness acts on the change alone. Adding its force on the present values to the pulls lets
// the equations give the new values, without finding where the field takes each landmark now.
void LandmarkFit::apply(Pulls pulls, std::span<float> part) const {
    const auto nodesOf = [&](std::size_t axis) {
        return ImageView<float>{&part[axis * lattice_.nodes()], lattice_.axes[0].nodes,
                                lattice_.axes[1].nodes};
    };
    for (std::size_t axis = 0; axis < 2; ++axis) {
        Image<float> framed(box_.columns + 2, box_.rows + 2);
        paste(crop(nodesOf(axis), box_), 1, 1, framed.view());
        for (int y = 1, node = 0; y <= box_.rows; ++y) {
            for (int x = 1; x <= box_.columns; ++x, ++node) {
                pulls[axis][node] +=
                    stiffness * (4 * framed(x, y) - framed(x - 1, y) - framed(x + 1, y) -
                                 framed(x, y - 1) - framed(x, y + 1));
            }
        }
    }
    const BandedMatrix::Sides solved = matrix_.solve(std::move(pulls));
    for (std::size_t axis = 0; axis < 2; ++axis)
        paste(Image<float>({solved[axis].data(), box_.columns, box_.rows}), box_.x, box_.y,
              nodesOf(axis));
}

Unfolder::Unfolder(const Lattice& lattice, Region region)
    : lattice_(lattice.movedBy(1 - region.x, 1 - region.y)),
      window_{region.columns + 2, region.rows + 2, 2} {
    const std::array taps{tapsAlong(lattice_, 0, {window_.columns}, false),
                          tapsAlong(lattice_, 1, {window_.rows}, false)};
    const Band down = expansionBand(bands_, lattice.axes[1].nodes, taps[1]);
    for (int along = 0; along < 2; ++along) {
        const Band across =
            expansionBand(bands_, lattice.axes[0].nodes, taps[0], 1 / lattice.voxelMm(along));
        shifts_[along] = {{across, down}, along * lattice.nodes(), window_.index(0, 0, along)};
    }
}

std::vector<PixelIndex> Unfolder::foldsOf(std::span<const float> part) const {
    constexpr float leastArea = 0.02F;
    auto shifts = Volume<float>::unset(window_);
    std::vector<float> between(shifts_.size() * shifts_[0].betweenPasses(false));
    applySeparables(bands_, shifts_, part.data(), shifts.data(), between.data());
    std::vector<PixelIndex> folds;
    vectorised([&folds, u = shifts.frame(0), v = shifts.frame(1)] {
        for (int y = 1; y + 1 < u.rows; ++y) {
            const auto folded = [&](int x) {
                return (2 + u(x + 1, y) - u(x - 1, y)) * (2 + v(x, y + 1) - v(x, y - 1)) -
                           (u(x, y + 1) - u(x, y - 1)) * (v(x + 1, y) - v(x - 1, y)) <
                       4 * leastArea;
            };
            int any = 0;
            for (int x = 1; x + 1 < u.columns; ++x) any |= folded(x) ? 1 : 0;
            for (int x = 1; any != 0 && x + 1 < u.columns; ++x) {
                if (folded(x)) folds.push_back({x, y});
            }
        }
    });
    return folds;
}

bool Unfolder::unfold(std::span<float> part) const {
    // A pixel is widened well past the limit, so that mending its neighbours does not undo it.
    constexpr float wantedArea = 0.08F;
    constexpr int mostSweeps = 100;
    int sweep = 0;
    for (; sweep < mostSweeps; ++sweep) {
        const std::vector<PixelIndex> folds = foldsOf(part);
        if (folds.empty()) break;
        for (const auto [x, y] : folds)
            widenAt(lattice_, {lattice_, 0, x}, {lattice_, 1, y}, wantedArea, part);
    }
    return sweep > 0;
}

}  // namespace myofield::motion
