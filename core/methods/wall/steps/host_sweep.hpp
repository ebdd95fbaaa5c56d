#pragma once

#include "core/methods/wall/steps/host_team.hpp"
#include "core/methods/wall/steps/wall_grid.hpp"

namespace myofield::wall {

/// The totals last until this thread sweeps again.
Totals sweep(HostTeam& team, const WallGrid& grid);

}  // namespace myofield::wall
