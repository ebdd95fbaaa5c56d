#pragma once

#include "core/compute/run_loop.hpp"
#include "core/methods/phasefield/legendre.hpp"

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

    enum Plane {
        Field,
        EvenStage,  ///< both stages equal the field in tiles that are not active
        OddStage,
        FirstRate,
        Inner,  ///< 1 where u may change, else 0
        Forcing,
        Edges,
    };

    /// Its first inner pixel.
    float* plane(int which) const { return planes_ + which * planeSize_; }
    void runStages(const Round& round);
    template <bool hasEdges>
    void runStageAt(int tile, int stage, const Round& round);
    template <bool hasEdges, Position position>
    void runStage(int tile, int stage, float kappa);
    std::optional<Outcome> finishRound(const Round& round);
    std::ptrdiff_t tileStart(int tile) const;

    AllenCahn<float> equation_;
    Schedule schedule_;
    int threads_;
    int columns_, rows_;
    int tilesAcross_, tilesDown_;
    int roundsDone_ = 0;
    bool hasEdges_;

    // Padded, so that every tile is whole and each of its rows is one cache line.
    std::ptrdiff_t stride_;
    std::ptrdiff_t planeSize_;
    std::vector<float> storage_;
    float* planes_;

    std::vector<int> active_;
    std::vector<float> changes_;  ///< of each tile in its latest step
};

}  // namespace myofield::phasefield
