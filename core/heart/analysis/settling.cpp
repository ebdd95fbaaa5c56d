#include "core/heart/analysis/settling.hpp"

#include <algorithm>

#include "core/base/masks.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/analysis/parts.hpp"

namespace myofield::analysis {
namespace {

void draw(const Layer& layer, Image<float> field, Label label, LabelView labels) {
    phasefield::stampStrokes(field, layer.hints, layer.region);
    // A copy of the region can be walked as one row.
    Mask part = crop(labels, layer.region);
    vectorised([&, drawn = std::uint8_t{label}] {
        std::transform(field.begin(), field.end(), part.begin(), part.begin(),
                       [drawn](float u, std::uint8_t old) { return u > 0.5F ? drawn : old; });
    });
    paste(part, layer.region.x, layer.region.y, labels);
}

/// Removes the slivers of RV that its outline leaves on the far side of the left ventricle.
void dropSlivers(LabelView labels, const Layer& layer) {
    const Region region = layer.region;
    if (region.empty()) return;
    const std::vector<Part> parts =
        partsOfLabels(crop(labels, region), {region.columns, region.rows}, RvCavity, RvCavity);
    int whole = 0;
    for (const Part& part : parts) whole += part.size;
    const auto pixelOf = [&](auto& image, int i) -> decltype(auto) {
        return image(region.x + i % region.columns, region.y + i / region.columns);
    };
    const Mask& claimed = layer.hints.grow;
    const auto isClaimed = [&](int i) { return !claimed.empty() && pixelOf(claimed, i) != 0; };
    for (const Part& part : parts) {
        if (4 * part.size < whole && !part.anyPixel(isClaimed))
            part.forEachPixel([&](int i) { pixelOf(labels, i) = Background; });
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
    problem = phasefield::restingProblem({}, std::move(drive), spacing);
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

    forEachFrame(count, 1, backend.threads(), [&](int i, int) {
        std::ranges::fill(into[i], Background);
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
