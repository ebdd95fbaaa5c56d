#pragma once

#include <span>
#include <vector>

#include "core/base/points.hpp"
#include "core/base/volume.hpp"

namespace myofield::analysis {

/// Neighbouring pixels of one row, by their indices.
struct PixelRun {
    int begin = 0;
    int end = 0;
};

/// Some pixels that hang together.
struct Part {
    std::vector<PixelRun> runs;  ///< in the order of the pixels
    int size = 0;

    int first() const { return runs.front().begin; }
    /// In a frame of that width. The part's outermost pixels are among them.
    std::vector<ImagePoint> runEnds(int columns) const;

    template <class Test>
    bool anyPixel(Test test) const {
        for (const PixelRun run : runs) {
            for (int i = run.begin; i < run.end; ++i) {
                if (test(i)) return true;
            }
        }
        return false;
    }

    template <class Visit>
    void forEachPixel(Visit visit) const {
        for (const PixelRun run : runs) {
            for (int i = run.begin; i < run.end; ++i) visit(i);
        }
    }
};

/// The parts of a mask of one phase, which holds 0 and 1, the largest first. Pixels join along x, y
/// and the slices.
std::vector<Part> connectedParts(std::span<const std::uint8_t> mask, Extent extent);

/// The same for the pixels whose label lies from `low` to `high`.
std::vector<Part> partsOfLabels(std::span<const std::uint8_t> labels, Extent extent, Label low,
                                Label high);

/// All those pixels of a frame as one Part, whether they hang together or not.
Part pixelsOfLabels(std::span<const std::uint8_t> labels, int columns, Label low, Label high);

}  // namespace myofield::analysis
