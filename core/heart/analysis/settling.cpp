#include "core/heart/analysis/settling.hpp"

#include <algorithm>

#include "core/base/masks.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"

namespace myofield::analysis {
namespace {

void draw(const Layer& layer, Image<float> field, Label label, LabelView labels) {
    phasefield::stampStrokes(field, layer.hints, layer.region);
    vectorised([&, region = layer.region, drawn = std::uint8_t{label}] {
        for (int y = 0; y < region.rows; ++y) {
            const float* from = &field(0, y);
            std::uint8_t* to = &labels(region.x, region.y + y);
            const int columns = region.columns;
#pragma omp simd
            for (int x = 0; x < columns; ++x) to[x] = from[x] > 0.5F ? drawn : +to[x];
        }
    });
}

/// Removes the slivers of RV that its outline leaves on the far side of the left ventricle.
void dropSlivers(LabelView labels, const Layer& layer) {
    const Region region = layer.region;
    if (region.empty()) return;
    Mask rest = maskOfLabel(crop(labels, region), RvCavity);
    const std::size_t whole = countInside(rest);
    const Mask claimed = layer.hints.grow.empty() ? Mask(region.columns, region.rows)
                                                  : crop(layer.hints.grow.view(), region);
    for (int i = 0; i < static_cast<int>(rest.size()); ++i) {
        if (rest[i] == 0) continue;
        const PixelIndex seed{i % region.columns, i / region.columns};
        const Mask part = connectedTo(rest, {&seed, 1});
        if (countInside(part) == whole) return;
        const bool sliver = 4 * countInside(part) < whole && dice(part, claimed) == 0;
        for (int j = i; j < static_cast<int>(rest.size()); ++j) {
            if (part[j] == 0) continue;
            rest[j] = 0;
            if (sliver) labels(region.x + j % region.columns, region.y + j / region.columns) = 0;
        }
    }
}

}  // namespace

void encloseCavity(LabelView labels, Region region) {
    for (int y = region.y; y < region.y + region.rows; ++y) {
        const std::array rows{&labels.clamped(0, y - 1), labels.row(y), &labels.clamped(0, y + 1)};
        for (int x = region.x; x < region.x + region.columns; ++x) {
            if (rows[1][x] != LvCavity) continue;
            const auto enclose = [&](int column) {
                for (std::uint8_t* row : rows) {
                    if (row[column] != LvCavity) row[column] = LvMyocardium;
                }
            };
            // Within a run of cavity, the pixel before has seen to two of the three columns.
            if (x == region.x || rows[1][x - 1] != LvCavity) {
                enclose(std::max(x - 1, 0));
                enclose(x);
            }
            enclose(std::min(x + 1, labels.columns - 1));
        }
    }
}

Layer::Layer(Region where, Image<float> drive, SliceHints strokes, Spacing spacing)
    : region(where), hints(std::move(strokes)) {
    phasefield::obeyHints(drive, hints, region, spacing);
    const Mask start = threshold(drive, 0);
    problem = phasefield::restingProblem(start, std::move(drive), spacing);
}

Summary settle(std::vector<Layers> frames, std::span<const LabelView> into, Spacing spacing,
               const Backend& backend, RunControl& control) {
    const int count = static_cast<int>(frames.size());
    std::vector<phasefield::Problem> problems;
    std::vector<std::size_t> firstProblem(count);
    for (int i = 0; i < count; ++i) {
        firstProblem[i] = problems.size();
        for (Layer& layer : frames[i]) {
            if (!layer.region.empty()) problems.push_back(std::move(layer.problem));
        }
    }
    phasefield::Evolved evolved =
        evolve(problems, phasefield::restingEvolution(spacing), backend, control);

    parallelFor(count, backend.threads(), [&](int i) {
        std::size_t next = firstProblem[i];
        for (std::size_t k = 0; k < layers.size(); ++k) {
            if (frames[i][k].region.empty()) continue;
            problems[next] = {};  // freed here, since one thread would take long over them all
            draw(frames[i][k], std::move(evolved.fields[next++]), layers[k], into[i]);
        }
        encloseCavity(into[i], frames[i].back().region);
        dropSlivers(into[i], frames[i].front());
    });
    return evolved.summary;
}

}  // namespace myofield::analysis
