#pragma once

#include <algorithm>
#include <atomic>
#include <vector>

#include "core/base/flush_denormals.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"
#include "core/methods/network/cpu/features.hpp"
#include "core/methods/network/cpu/product.hpp"

namespace myofield::network::cpu {

/// What one row of a product stands for: a pixel, or a tile of pixels.
struct Site {
    int x = 0;
    int y = 0;
    int frame = 0;
};

/// A grid of sites in each of some frames.
struct Sites {
    int columns = 0;
    int rows = 0;
    FrameRange frames;

    int count() const { return columns * rows * frames.count(); }

    template <class Visit>
    void visit(int first, int number, const Visit& visitSite) const {
        Site site{first % columns, first / columns % rows, frames.begin + first / columns / rows};
        for (int i = 0; i < number; ++i) {
            visitSite(site, i);
            if (++site.x < columns) continue;
            site.x = 0;
            if (++site.y < rows) continue;
            site.y = 0;
            ++site.frame;
        }
    }
};

/// The threads of one prediction, each with its block of rows.
class Workers {
public:
    explicit Workers(int threads) : blocks_(threads) {}

    int threads() const { return static_cast<int>(blocks_.size()); }

    /// Runs a layer: `gather(site, row)` writes each site's inputs, and `scatter(site, row)` takes
    /// its products. A block goes through all three steps while it is in the core's cache.
    template <class Gather, class Scatter>
    void multiply(const Product& product, const Sites& sites, const Gather& gather,
                  const Scatter& scatter) {
        const Product::Shape shape = product.shape();
        const int count = sites.count();
        std::atomic<int> next = 0;
        const int busy = std::min(threads(), (count + shape.rows - 1) / shape.rows);
        parallelFor(busy, threads(), [&](int worker) {
            const FlushDenormals flushing;
            Product::Block& block = blocks_[worker];
            block.turnTo(product);
            for (int first = next.fetch_add(shape.rows); first < count;
                 first = next.fetch_add(shape.rows)) {
                const int rows = std::min(shape.rows, count - first);
                vectorised([&] {
                    sites.visit(first, rows, [&](const Site& site, int row) {
                        gather(site, block.in() + row * shape.inputs);
                    });
                });
                block.multiply();
                vectorised([&] {
                    sites.visit(first, rows, [&](const Site& site, int row) {
                        scatter(site, block.out() + row * shape.outputs);
                    });
                });
            }
        });
    }

private:
    std::vector<Product::Block> blocks_;
};

}  // namespace myofield::network::cpu
