#pragma once

#include <span>

#include "core/compute/run_loop.hpp"
#include "gpu/phasefield/legendre_cell.cuh"
#include "gpu/runtime/memory.cuh"

// The default form, for problems that are in device memory already.
namespace myofield::gpu {

struct Front {
    phasefield::Schedule schedule;
    int columns, rows;
    float* field;  ///< the start, and after each advance the latest u
    const float* forcing;
    const float* edges = nullptr;  ///< null if g is 1 throughout
};

/// Over all problems. The counts only grow, so nothing has to be reset between launches.
struct FrontProgress {
    int roundsDone;
    int roundsWanted;
    int diverged;
};

/// The rounds of one launch.
struct RoundSpan {
    LegendreScheme scheme;
    FrontProgress* progress;
    int first, end;
};

/// Problems without edges that are small enough to stay in one block's registers throughout.
class CropFronts {
public:
    static bool takes(const Front& front);
    explicit CropFronts(std::span<const Front> fronts);
    void launch(const RoundSpan& rounds);

private:
    DeviceBuffer<Front> fronts_;
    int threads_ = 0;
};

/// Problems of any size, of which only the tiles near the front are worked on.
class TiledFronts {
public:
    struct Sheet;
    explicit TiledFronts(std::span<const Front> fronts);
    void launch(const RoundSpan& rounds);

private:
    DeviceBuffer<Sheet> sheets_;
    DeviceBuffer<float> planes_;
    DeviceBuffer<int2> active_;
    DeviceBuffer<int> counters_;
    std::size_t planeSize_ = 0;
    int tiles_ = 0;
};

/// One problem's place in the padded planes, where every patch is whole and aligned.
struct TiledFronts::Sheet {
    Front front;
    int tilesAcross, tilesDown;
    int firstTile;
    int stride;
    std::size_t origin;  ///< of the first patch
    int roundsDone = 0;
    int roundsWanted = 1;
};

class DeviceFronts {
public:
    DeviceFronts(std::span<const Front> fronts, const phasefield::Evolution& evolution);
    /// Up to that many rounds of each problem that has not ended.
    Advance advance(long rounds);

private:
    LegendreScheme scheme_;
    CropFronts crops_;
    TiledFronts tiled_;
    DeviceBuffer<FrontProgress> progress_{1};
    int roundsDone_ = 0;
};

}  // namespace myofield::gpu
