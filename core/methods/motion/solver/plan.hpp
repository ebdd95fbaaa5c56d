#pragma once

#include <vector>

#include "core/base/volume.hpp"
#include "core/methods/motion/lattice.hpp"
#include "core/methods/motion/options.hpp"
#include "core/methods/motion/solver/band.hpp"
#include "core/methods/motion/solver/cells.hpp"

// Everything about a solve that depends on sizes and options alone. It is made once on the host
// and serves every pair of a batch.
namespace myofield::motion {

/// One neighbour in a row of the matrix: row k has matrix[stored + k] in column k + partner.
struct alignas(8) StencilEntry {
    int partner = 0;
    int stored = 0;
};

/// The compact symmetric matrix is `planes` x `entries` arrays of one value a node: a plane for
/// each pair of components. Those arrays and the vectors' components lie `pitch` apart, with zeros
/// between them, so the stencil needs no test for the lattice's edge.
struct MatrixShape {
    int nodes = 0;
    int components = 1;
    int pitch = 0;
    int entries = 0;         ///< stored for each node
    int neighbours = 0;      ///< in a whole row
    int firstNeighbour = 0;  ///< in Plan::stencil
    int firstEntry = 0;      ///< in Plan::productOffsets
    int firstPenalty =
        -1;  ///< in Plan::penalties, as a plane's first 1 + components entries, or -1

    int firstSimplex = 0;  ///< in Plan::penalties, as [node, side]: 1 where FoldBarrier has one
    float barrierWeight = 0;
    int strides[3] = {};
    float nodesPerMm[3] = {};

    MYOFIELD_HD int planes() const { return components * (components + 1) / 2; }
    MYOFIELD_HD int vectorSize() const { return components * pitch; }
    MYOFIELD_HD std::size_t planeSize() const { return static_cast<std::size_t>(entries) * pitch; }
};

/// The stored entry for each neighbour in the same slice, or -1 where its mirror image holds it.
struct PlaneEntries {
    static constexpr int reach = 5;
    short entries[reach + 1][2 * reach + 1] = {};

    MYOFIELD_HD int at(int right, int down) const { return entries[down][right + reach]; }
};

/// The arrays that a pair keeps between steps, as offsets in floats. Each from `best` on has zeros
/// around it.
struct KeptLayout {
    std::size_t prior = 0;  ///< without padding; at the same place at every level
    std::size_t moving = 0, fixed = 0;
    std::size_t cleared = 0;
    std::size_t best = 0, trial = 0, gradient = 0, step = 0;
    std::size_t residual = 0, direction = 0, product = 0, inverseDiagonal = 0;
    std::size_t matrix = 0;
    std::size_t end = 0;
};

/// The arrays that live within one step. Setting a level up uses the same room otherwise.
struct ScratchLayout {
    std::size_t field = 0, terms = 0, costs = 0, gathered = 0, products = 0;
    std::size_t frames = 0, images = 0, refined = 0;
    std::size_t between = 0;
};

struct Level {
    Lattice lattice;
    Extent grid;  ///< of its images
    std::array<float, 3> pixelsPerMm{};
    MatrixShape shape;
    KeptLayout kept;
    ScratchLayout scratch;
    int iterations = 0;
    int firstStep = 0;  ///< a level takes one step more than its iterations, to judge the last
    std::array<int, 3> productStrides{};  ///< from a node to the next, in a product
    std::array<AxisCells, 2> cells;       ///< for Route::Cells
    PlaneEntries planeEntries;

    // All within the scratch arrays, except that `expand` and `refine` read the kept ones.
    std::vector<Separable> shrink;  ///< frames to images

    std::vector<Separable> refine;  ///< the level before's best parameters to this lattice

    // For Route::Bands.
    std::vector<Separable> expand;    ///< trial parameters to the field
    std::vector<Separable> gather;    ///< terms to J'f
    std::vector<Separable> products;  ///< terms to J'J
};

/// What the iteration needs of the options.
struct StepRule {
    bool damped = true;
    float tolerance = 0;
    float firstDamping = 1e-3F;  ///< times the greatest diagonal entry
    int cgIterations = 0;
    float cgTolerance = 0;
};

/// How kernels get from parameters to pixels and back, and so which tables and room a plan has.
enum class Route {
    Bands,  ///< a pass for each axis and each term
    Cells,  ///< fused, in 2D
};

struct Plan {
    Extent extent;  ///< of a frame
    Route route = Route::Bands;
    std::vector<Level> levels;
    StepRule rule;
    bool hasPrior = false;
    std::size_t keptSize = 0;
    std::size_t scratchSize = 0;

    BandPool bands;
    CellPool cells;
    std::vector<StencilEntry> stencil;  ///< the diagonal first, then the nearest neighbours
    std::vector<int> productOffsets;    ///< where each stored entry lies in a product
    std::vector<float> penalties;

    int steps() const { return levels.back().firstStep + levels.back().iterations + 1; }
    const Level& levelOf(int step) const {
        std::size_t level = levels.size() - 1;
        while (levels[level].firstStep > step) --level;
        return levels[level];
    }
};

enum class Task {
    Pair,    ///< any two images
    Step,    ///< neighbouring phases, which differ little
    Leap,    ///< phases far apart, of a composed cine
    Polish,  ///< the finest level alone, from a prior that the penalty also holds the field to
};

/// `extent` has one slice if `dimensions` is 2.
Plan makePlan(Extent extent, Spacing spacing, int dimensions, const Options& options, Task task,
              Route route);

}  // namespace myofield::motion
