#pragma once

#include "core/base/volume.hpp"
#include "core/compute/backend.hpp"
#include "core/methods/wall/kernels.hpp"

namespace myofield::wall {

/// Runs batches of searches on a back end. Results come in the order of their tasks.
class Searcher {
public:
    explicit Searcher(const Backend& backend);
    /// For many batches on one cine, which must outlive it.
    Searcher(const Backend& backend, const Volume<float>& cine);

    int threads() const { return threads_; }  ///< of the host
    /// How many searches run at once.
    int width() const { return kernels_->width(); }

    /// followWalls for each of `follow`, then findWalls for each of `find`.
    std::vector<Found> walls(std::vector<WallTask> follow, std::span<const SeedTask> find = {});
    /// followCrescent for each.
    std::vector<std::optional<Ring>> crescents(std::span<const CrescentTask> tasks);

private:
    std::unique_ptr<Kernels> kernels_;
    int threads_;
};

}  // namespace myofield::wall
