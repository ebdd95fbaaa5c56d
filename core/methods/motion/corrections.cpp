#include "core/methods/motion/corrections.hpp"

#include <algorithm>
#include <climits>

namespace myofield::motion {
namespace {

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

template <class Visit>
void LandmarkFit::forNodesOf(std::size_t landmark, Visit visit) const {
    const auto& [across, down] = taps_[landmark];
    for (int j = 0; j < down.count; ++j) {
        for (int i = 0; i < across.count; ++i) {
            visit((down.first + j - box_.y) * box_.columns + across.first + i - box_.x,
                  static_cast<double>(across.weights[i] * down.weights[j]));
        }
    }
}

LandmarkFit::LandmarkFit(const Lattice& lattice, std::vector<Landmark> landmarks)
    : landmarks_(std::move(landmarks)) {
    // The cost of a difference between neighbouring nodes, against that of missing a landmark.
    constexpr double stiffness = 0.01;
    taps_.reserve(landmarks_.size());
    for (const Landmark& landmark : landmarks_)
        taps_.push_back(
            {tapsAt(lattice, 0, landmark.point.x), tapsAt(lattice, 1, landmark.point.y)});
    box_ = nodesAround(lattice, taps_);
    const int nodes = box_.columns * box_.rows;
    matrix_ = BandedMatrix(nodes, 3 * box_.columns + 3);
    for (int node = 0; node < nodes; ++node) {
        matrix_(node, node) = 4 * stiffness;
        if (node % box_.columns > 0) matrix_(node, node - 1) = -stiffness;
        if (node >= box_.columns) matrix_(node, node - box_.columns) = -stiffness;
    }
    for (std::size_t i = 0; i < landmarks_.size(); ++i) {
        forNodesOf(i, [&](int row, double ofRow) {
            forNodesOf(i, [&](int column, double ofColumn) {
                if (column <= row) matrix_(row, column) += landmarks_[i].weight * ofRow * ofColumn;
            });
        });
    }
    matrix_.factor();
}

void LandmarkFit::apply(std::span<const ImagePoint> destinations, Field& field, int slice) const {
    const Lattice& lattice = field.lattice;
    const int nodes = box_.columns * box_.rows;
    std::array<std::vector<double>, 2> changes{std::vector<double>(nodes),
                                               std::vector<double>(nodes)};
    for (std::size_t i = 0; i < landmarks_.size(); ++i) {
        const auto& [point, weight] = landmarks_[i];
        const ImagePoint reached = field.carry(point, slice);
        const double missX = weight * (destinations[i].x - reached.x) * lattice.spacing.x;
        const double missY = weight * (destinations[i].y - reached.y) * lattice.spacing.y;
        forNodesOf(i, [&](int node, double share) {
            changes[0][node] += share * missX;
            changes[1][node] += share * missY;
        });
    }
    for (std::size_t component = 0; component < 2; ++component) {
        matrix_.solve(changes[component]);
        const ImageView<float> values{&field.parts[slice][component * lattice.nodes()],
                                      lattice.axes[0].nodes, lattice.axes[1].nodes};
        for (int node = 0; node < nodes; ++node) {
            values(box_.x + node % box_.columns, box_.y + node / box_.columns) +=
                static_cast<float>(changes[component][node]);
        }
    }
}

bool unfold(Field& field, int slice, Region region) {
    // A pixel is widened well past the limit, so that mending its neighbours does not undo it.
    constexpr float leastArea = 0.02F;
    constexpr float wantedArea = 0.08F;
    constexpr int mostSweeps = 100;
    // The same parameters, seen through a window on the region and one pixel around it.
    Field window{{region.columns + 2, region.rows + 2}, field.lattice, {field.parts[slice]}};
    Lattice& lattice = window.lattice;
    lattice.axes[0].first -= region.x - 1;
    lattice.axes[1].first -= region.y - 1;
    std::vector<PixelIndex> folds;
    int sweep = 0;
    for (; sweep < mostSweeps; ++sweep) {
        const auto [u, v, none] = window.slice(0);
        folds.clear();
        for (int y = 1; y <= region.rows; ++y) {
            for (int x = 1; x <= region.columns; ++x) {
                const float fourAreas =
                    (2 + u(x + 1, y) - u(x - 1, y)) * (2 + v(x, y + 1) - v(x, y - 1)) -
                    (u(x, y + 1) - u(x, y - 1)) * (v(x + 1, y) - v(x - 1, y));
                if (fourAreas < 4 * leastArea) folds.push_back({x, y});
            }
        }
        if (folds.empty()) break;
        for (const auto [x, y] : folds)
            widenAt(lattice, {lattice, 0, x}, {lattice, 1, y}, wantedArea, window.parts[0]);
    }
    field.parts[slice] = std::move(window.parts[0]);
    return sweep > 0;
}

}  // namespace myofield::motion
