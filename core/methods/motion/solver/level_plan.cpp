#include "core/methods/motion/solver/level_plan.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/error.hpp"
#include "core/methods/motion/solver/matrix_plan.hpp"
#include "core/methods/motion/solver/pixel_terms.hpp"

namespace myofield::motion {
namespace {

/// Hands out offsets, each at the start of a cache line.
struct Allotter {
    std::size_t end = 0;

    std::size_t take(std::size_t floats) {
        return std::exchange(end, end + (floats + 31) / 32 * 32);
    }
};

/// Plans one level: its arrays, and the separable operators between them.
class LevelPlanner {
public:
    LevelPlanner(Plan& plan, Level& level, std::array<Samples, 3> samples)
        : plan_(plan), level_(level), lattice_(level.lattice), samples_(samples) {
        for (int axis = 0; axis < lattice_.dimensions; ++axis) {
            values_[axis] = tapsAlong(lattice_, axis, samples[axis], false);
            if (potential()) slopes_[axis] = tapsAlong(lattice_, axis, samples[axis], true);
            if (plan.route == Route::Cells)
                level.cells[axis] = plan.cells.add(lattice_.axes[axis], samples[axis],
                                                   values_[axis], slopes_[axis]);
        }
    }

    void layOut(std::size_t priorSize) {
        const MatrixShape& shape = level_.shape;
        KeptLayout& kept = level_.kept;
        Allotter room;
        kept.prior = room.take(priorSize);
        kept.moving = room.take(4 * pixels());
        kept.fixed = room.take(pixels());
        kept.cleared = room.take(shape.pitch);
        for (std::size_t* vector :
             {&kept.best, &kept.trial, &kept.gradient, &kept.step, &kept.residual, &kept.direction,
              &kept.product, &kept.inverseDiagonal}) {
            *vector = room.take(shape.vectorSize());
        }
        kept.matrix = room.take(shape.planes() * shape.planeSize());
        kept.end = room.end;
        plan_.keptSize = std::max(plan_.keptSize, room.end);

        const int axes = lattice_.dimensions;
        const std::size_t productSize =
            static_cast<std::size_t>(level_.productStrides[2]) * lattice_.axes[2].nodes;
        ScratchLayout& scratch = level_.scratch;
        Allotter stepping;
        scratch.costs =
            stepping.take(static_cast<std::size_t>(level_.grid.rows) * level_.grid.slices);
        scratch.gathered = stepping.take(axes * lattice_.nodes());
        if (plan_.route == Route::Bands) {
            scratch.field = stepping.take(axes * pixels());
            scratch.terms = stepping.take(termCount(axes) * pixels());
            scratch.products =
                stepping.take((potential() ? axes * axes : shape.planes()) * productSize);
        } else {
            scratch.terms = stepping.take((1 + axes) * pixels());
            const std::size_t columns = static_cast<std::size_t>(nodes(1)) * level_.grid.columns;
            scratch.products = stepping.take(potential() ? potentialColumnSums * columns : 0);
        }
        Allotter preparing;
        scratch.frames = preparing.take(2 * plan_.extent.size());
        scratch.images = preparing.take(2 * pixels());
        scratch.refined = preparing.take(lattice_.parameters());
        scratch.between = std::max(stepping.end, preparing.end);
    }

    void planImages(std::array<int, 3> sizes, double blurMm) {
        const ScratchLayout& at = level_.scratch;
        const Separable shrink = alongAxes([&](int axis) {
            return blurBand(plan_.bands, sizes[axis], samples_[axis],
                            std::min<double>(blurMm / lattice_.voxelMm(axis), sizes[axis]));
        });
        level_.shrink = copies(shrink, 2, at.frames, plan_.extent.size(), at.images, pixels());
    }

    void planRefinement(const Level& coarser) {
        const Separable subdivide = alongAxes([&](int axis) {
            return subdivisionBand(plan_.bands, coarser.lattice.axes[axis].nodes,
                                   lattice_.axes[axis].nodes);
        });
        level_.refine = copies(subdivide, lattice_.components(), coarser.kept.best,
                               coarser.shape.pitch, level_.scratch.refined, lattice_.nodes());
    }

    void planStep() {
        const ScratchLayout& at = level_.scratch;
        const int axes = lattice_.dimensions;
        for (int a = 0; a < axes; ++a) {
            Separable expand = alongAxes(
                [&](int axis) { return expansionBand(plan_.bands, nodes(axis), taps(axis, a)); });
            expand.from = level_.kept.trial + (potential() ? 0 : a * level_.shape.pitch);
            expand.to = at.field + a * pixels();
            level_.expand.push_back(expand);

            Separable gather = alongAxes(
                [&](int axis) { return gatherBand(plan_.bands, nodes(axis), taps(axis, a)); });
            gather.from = at.terms + a * pixels();
            gather.to = at.gathered + a * lattice_.nodes();
            level_.gather.push_back(gather);

            for (int b = 0; b < (potential() ? axes : a + 1); ++b) planProduct(a, b);
        }
    }

private:
    std::size_t pixels() const { return level_.grid.size(); }
    bool potential() const { return lattice_.basis == Basis::LanczosPotential; }
    int nodes(int axis) const { return lattice_.axes[axis].nodes; }

    /// A potential's displacement along an axis takes the kernel's slope along that axis.
    const std::vector<Taps>& taps(int axis, int displaced) const {
        return potential() && axis == displaced ? slopes_[axis] : values_[axis];
    }

    template <class MakeBand>
    Separable alongAxes(MakeBand makeBand) const {
        Separable op;
        for (int axis = 0; axis < lattice_.dimensions; ++axis) op.axes[axis] = makeBand(axis);
        return op;
    }

    static std::vector<Separable> copies(const Separable& op, int count, std::size_t from,
                                         std::size_t fromStep, std::size_t to, std::size_t toStep) {
        std::vector<Separable> all(count);
        for (int i = 0; i < count; ++i) all[i] = {op.axes, from + i * fromStep, to + i * toStep};
        return all;
    }

    void planProduct(int a, int b) {
        Separable product = !potential() && a > 0 ? level_.products[0] : alongAxes([&](int axis) {
            return productBand(plan_.bands, nodes(axis), productOffsets(lattice_, axis),
                               taps(axis, a), taps(axis, b));
        });
        product.from = level_.scratch.terms + (lattice_.dimensions + pairIndex(a, b)) * pixels();
        product.to = level_.scratch.products + level_.products.size() * product.outputs();
        level_.products.push_back(product);
    }

    Plan& plan_;
    Level& level_;
    const Lattice& lattice_;
    std::array<Samples, 3> samples_;
    std::array<std::vector<Taps>, 3> values_, slopes_;
};

std::size_t scratchSizeOf(const Level& level) {
    std::size_t between = 0;
    for (const auto* ops :
         {&level.shrink, &level.refine, &level.expand, &level.gather, &level.products}) {
        if (ops->empty()) continue;
        const Separable& op = ops->front();
        // A GPU takes parameters from x.
        const bool fromX = ops == &level.refine || ops == &level.expand;
        between = std::max(
            between, ops->size() * std::max(op.betweenPasses(false), op.betweenPasses(fromX)));
    }
    return level.scratch.between + (between + 31) / 32 * 32;
}

}  // namespace

void addLevel(Plan& plan, Level level, double samplesPerStep, double smoothness, double blurCells) {
    const Lattice& lattice = level.lattice;
    const std::array<int, 3> sizes{plan.extent.columns, plan.extent.rows, plan.extent.slices};
    const double cellMm = lattice.axes[0].step * lattice.spacing.x;
    std::array<Samples, 3> samples;
    double samplesPerCell = 1;
    for (int axis = 0; axis < lattice.dimensions; ++axis) {
        const double wanted = std::round(lattice.axes[axis].step / samplesPerStep);
        const double step = std::clamp<double>(wanted, 1, std::max(1, sizes[axis] / 2));
        const int count = static_cast<int>(std::ceil(sizes[axis] / step));
        samples[axis] = {count, (sizes[axis] - 1 - (count - 1) * step) / 2, step};
        level.pixelsPerMm[axis] = static_cast<float>(1 / (step * lattice.voxelMm(axis)));
        samplesPerCell *= lattice.axes[axis].step / step;
    }
    level.grid = {samples[0].count, samples[1].count, samples[2].count};
    level.firstStep = plan.levels.empty() ? 0 : plan.steps();
    if (lattice.nodes() > (lattice.dimensions == 3 ? 500'000 : 4'000'000)) {
        fail("a lattice of ", lattice.nodes(), " nodes is too large: choose a wider one");
    }

    planMatrix(plan, level, smoothness * samplesPerCell);
    LevelPlanner planner(plan, level, samples);
    planner.layOut(plan.hasPrior ? lattice.parameters() : 0);
    planner.planImages(sizes, blurCells * cellMm);
    if (!plan.levels.empty()) planner.planRefinement(plan.levels.back());
    if (plan.route == Route::Bands) planner.planStep();
    plan.scratchSize = std::max(plan.scratchSize, scratchSizeOf(level));
    plan.levels.push_back(std::move(level));
}

}  // namespace myofield::motion
