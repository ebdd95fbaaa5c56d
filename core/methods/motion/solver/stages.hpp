#pragma once

#include "core/methods/motion/solver/batch.hpp"
#include "core/methods/motion/solver/pixel_terms.hpp"

// The stages that treat each element alone. Each is called with (pair, column, row).
namespace myofield::motion {

/// Row 0 is the fixed frame and row 1 the moving one.
struct LoadFrames {
    BatchView batch;
    std::size_t size;
    std::size_t to;

    MYOFIELD_HD void operator()(int pair, int i, int row) const {
        const int frame = row == 0 ? batch.pairs[pair].fixed : batch.pairs[pair].moving;
        batch.scratch(pair)[to + row * size + i] =
            static_cast<float>(batch.frames[frame * size + i]) * (1 / fullIntensity);
    }
};

/// Keeps the fixed image, and the moving one as texels with central differences.
struct KeepImages {
    BatchView batch;
    KeptLayout kept;
    std::size_t images;
    Extent grid;
    float pixelsPerMm[3];

    /// A central difference, or a one-sided one at the border.
    struct Difference {
        int before;
        int after;
        float scale;

        MYOFIELD_HD float of(const float* at) const { return (at[after] - at[-before]) * scale; }
    };

    MYOFIELD_HD Difference along(int axis, int place, int size, int stride) const {
        const int before = place > 0 ? stride : 0;
        const int after = place + 1 < size ? stride : 0;
        return {before, after, pixelsPerMm[axis] * (before == after ? 0.5F : 1.0F)};
    }

    /// What is the same along a row.
    struct Row {
        const float* fixed;
        const float* moving;
        float* keptFixed;
        Texel* texels;
        Difference down;
        Difference deeper;
    };

    MYOFIELD_HD Row rowOf(int pair, int row) const {
        const std::size_t first = static_cast<std::size_t>(row) * grid.columns;
        const float* fixed = batch.scratch(pair) + images + first;
        return {fixed,
                fixed + grid.size(),
                batch.kept(pair) + kept.fixed + first,
                reinterpret_cast<Texel*>(batch.kept(pair) + kept.moving) + first,
                along(1, row % grid.rows, grid.rows, grid.columns),
                along(2, row / grid.rows, grid.slices, grid.columns * grid.rows)};
    }

    MYOFIELD_HD void keep(const Row& row, int x) const {
        row.keptFixed[x] = row.fixed[x];
        const float* at = row.moving + x;
        row.texels[x] =
            Texel{{*at, along(0, x, grid.columns, 1).of(at), row.down.of(at), row.deeper.of(at)}};
    }

    MYOFIELD_HD void operator()(int pair, int x, int row) const { keep(rowOf(pair, row), x); }
};

/// Sets a level's first trial; a row is a component.
struct SetTrial {
    BatchView batch;
    MatrixShape shape;
    std::size_t from;
    bool fromKept;
    std::size_t to;

    MYOFIELD_HD void operator()(int pair, int node, int component) const {
        const float* source = (fromKept ? batch.kept(pair) : batch.scratch(pair)) + from;
        batch.kept(pair)[to + component * shape.pitch + node] =
            source[component * shape.nodes + node];
    }
};

struct ResetState {
    BatchView batch;

    MYOFIELD_HD void operator()(int pair, int /*column*/, int /*row*/) const {
        batch.states[pair] = {};
    }
};

/// Sorts the products into the compact matrix, and adds the penalty's. A row is one row of the
/// lattice, for one entry of one plane.
struct PackMatrix {
    BatchView batch;
    MatrixShape shape;
    std::size_t products;
    std::size_t productSize;
    int productsPerPlane;
    std::size_t matrix;
    int nodes[3];
    int strides[3];

    MYOFIELD_HD int rows() const { return shape.planes() * shape.entries * nodes[1] * nodes[2]; }

    /// What is the same along a row.
    struct Row {
        const float* products;
        const float* penalty;
        float* matrix;
    };

    MYOFIELD_HD Row rowOf(int pair, int row) const {
        const int line = row % (nodes[1] * nodes[2]);
        const int array = row / (nodes[1] * nodes[2]);
        const int entry = array % shape.entries;
        const int plane = array / shape.entries;
        const bool diagonal =
            plane == pairIndex(0, 0) || plane == pairIndex(1, 1) || plane == pairIndex(2, 2);
        const bool penalised = diagonal && entry <= shape.components && shape.firstPenalty >= 0;
        const int within = entry * shape.pitch + line * nodes[0];
        return {batch.scratch(pair) + products + plane * productSize +
                    batch.productOffsets[shape.firstEntry + entry] + line % nodes[1] * strides[1] +
                    line / nodes[1] * strides[2],
                penalised ? batch.penalties + shape.firstPenalty + within : nullptr,
                batch.kept(pair) + matrix + plane * shape.planeSize() + within};
    }

    MYOFIELD_HD void pack(const Row& row, int x) const {
        float sum = row.penalty != nullptr ? row.penalty[x] : 0;
        for (int p = 0; p < productsPerPlane; ++p)
            sum += row.products[p * productSize + x * strides[0]];
        row.matrix[x] = sum;
    }

    MYOFIELD_HD void operator()(int pair, int x, int row) const { pack(rowOf(pair, row), x); }
};

/// Where pixelTerms() finds its inputs. Each back end has its own loop over a row.
struct Linearisation {
    BatchView batch;
    KeptLayout kept;
    ScratchLayout scratch;
    Extent grid;
    float pixelsPerMm[3];

    static Linearisation of(const BatchView& batch, const Level& level) {
        const auto& scale = level.pixelsPerMm;
        return {batch, level.kept, level.scratch, level.grid, {scale[0], scale[1], scale[2]}};
    }

    /// Where the pixel at `index` along an axis looks in the moving image.
    MYOFIELD_HD AxisPlace placeOf(int axis, int index, float displacementMm) const {
        return {static_cast<float>(index) + displacementMm * pixelsPerMm[axis],
                axis == 0 ? grid.columns : (axis == 1 ? grid.rows : grid.slices)};
    }
};

}  // namespace myofield::motion
