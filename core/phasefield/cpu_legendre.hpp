#pragma once

#include "core/phasefield/legendre.hpp"
#include "core/solve/run_loop.hpp"

namespace myofield::phasefield {

/// The default form for one problem on the CPU: stage by stage over the tiles near the front.
class CpuLegendreRun {
public:
    CpuLegendreRun(const Problem& problem, const Schedule& schedule, const Evolution& evolution,
                   int threads);

    Advance advance(long rounds);
    Image<float> field() const;

private:
    enum class Position { First, Middle, Last };

    void runStages(const Round& round);
    template <Position position>
    void runStage(int tile, int stage, float kappa);
    std::optional<Outcome> finishRound(const Round& round);
    std::ptrdiff_t tileStart(int tile) const;

    AllenCahn<float> equation_;
    Schedule schedule_;
    int threads_;
    int columns_, rows_;
    int tilesAcross_, tilesDown_;
    int roundsDone_ = 0;

    // Padded, so that every tile is whole and its rows are aligned.
    Image<float> field_, edges_, forcing_;
    Image<float> inner_;  ///< 1 where u may change, else 0
    Image<float> firstRate_;
    std::array<Image<float>, 2> stages_;  ///< equal to the field in tiles that are not active

    std::vector<int> active_;
    std::vector<float> changes_;  ///< of each tile in its latest step
};

}  // namespace myofield::phasefield
