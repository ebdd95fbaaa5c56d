#include "core/heart/analysis/parts.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/base/vectorised.hpp"

namespace myofield::analysis {
namespace {

std::vector<PixelRun> runsOf(std::span<const std::uint8_t> mask, int columns) {
    const auto find = [&](int value, int from, int to) {
        const void* found = std::memchr(mask.data() + from, value, to - from);
        if (found == nullptr) return to;
        return static_cast<int>(static_cast<const std::uint8_t*>(found) - mask.data());
    };
    const int count = static_cast<int>(mask.size());
    std::vector<PixelRun> runs;
    runs.reserve(count / columns);
    for (int begin = find(1, 0, count); begin < count; begin = find(1, runs.back().end, count))
        runs.push_back({begin, find(0, begin, (begin / columns + 1) * columns)});
    return runs;
}

LabelVolume maskOfRange(std::span<const std::uint8_t> labels, Label low, Label high) {
    auto mask = LabelVolume::unset({static_cast<int>(labels.size()), 1});
    vectorised([&] {
        std::ranges::transform(labels, mask.begin(),
                               [=](std::uint8_t label) { return label >= low && label <= high; });
    });
    return mask;
}

/// The runs of a mask, in sets that merge as they are found to touch.
class RunSets {
public:
    RunSets(std::span<const std::uint8_t> mask, int columns)
        : columns_(columns),
          runs_(runsOf(mask, columns)),
          parents_(runs_.size()),
          rowStarts_(mask.size() / columns + 1) {
        std::iota(parents_.begin(), parents_.end(), 0);
        for (int row = 0, run = 0; row < std::ssize(rowStarts_); ++row) {
            while (run < std::ssize(runs_) && runs_[run].begin < row * columns) ++run;
            rowStarts_[row] = run;
        }
    }

    void joinRows(int earlier, int later) {
        const int shift = (later - earlier) * columns_;
        int a = rowStarts_[earlier];
        int b = rowStarts_[later];
        while (a < rowStarts_[earlier + 1] && b < rowStarts_[later + 1]) {
            if (runs_[a].begin + shift < runs_[b].end && runs_[b].begin < runs_[a].end + shift) {
                const int rootA = rootOf(a);
                const int rootB = rootOf(b);
                parents_[std::max(rootA, rootB)] = std::min(rootA, rootB);
            }
            ++(runs_[a].end + shift < runs_[b].end ? a : b);
        }
    }

    std::vector<Part> parts() {
        std::vector<Part> all;
        std::vector<std::size_t> partOfRoot(runs_.size());
        for (int i = 0; i < std::ssize(runs_); ++i) {
            const int root = rootOf(i);
            if (root == i) {
                partOfRoot[i] = all.size();
                all.emplace_back();
            }
            Part& part = all[partOfRoot[root]];
            part.runs.push_back(runs_[i]);
            part.size += runs_[i].end - runs_[i].begin;
        }
        return all;
    }

private:
    /// The first run of a set is its root.
    int rootOf(int run) {
        while (parents_[run] != run) run = parents_[run] = parents_[parents_[run]];
        return run;
    }

    int columns_;
    std::vector<PixelRun> runs_;
    std::vector<int> parents_;
    std::vector<int> rowStarts_;
};

}  // namespace

std::vector<ImagePoint> Part::runEnds(int columns) const {
    std::vector<ImagePoint> ends;
    ends.reserve(2 * runs.size());
    for (const PixelRun run : runs) {
        const auto [y, x] = std::div(run.begin, columns);
        ends.push_back({1.0 * x, 1.0 * y});
        ends.push_back({x + run.end - run.begin - 1.0, 1.0 * y});
    }
    return ends;
}

std::vector<Part> connectedParts(std::span<const std::uint8_t> mask, Extent extent) {
    RunSets sets(mask, extent.columns);
    for (int row = 0; row < extent.rows * extent.slices; ++row) {
        if (row % extent.rows > 0) sets.joinRows(row - 1, row);
        if (row >= extent.rows) sets.joinRows(row - extent.rows, row);
    }
    std::vector<Part> parts = sets.parts();
    std::ranges::stable_sort(parts, std::greater(), &Part::size);
    return parts;
}

std::vector<Part> partsOfLabels(std::span<const std::uint8_t> labels, Extent extent, Label low,
                                Label high) {
    return connectedParts(maskOfRange(labels, low, high), extent);
}

Part pixelsOfLabels(std::span<const std::uint8_t> labels, int columns, Label low, Label high) {
    Part all{runsOf(maskOfRange(labels, low, high), columns)};
    for (const PixelRun run : all.runs) all.size += run.end - run.begin;
    return all;
}

}  // namespace myofield::analysis
