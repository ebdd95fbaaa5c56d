#pragma once

#include "core/methods/network/views.hpp"

namespace myofield::network::cpu {

Volume<float> shownIn(Views views, const Volume<float>& images, int threads);
/// Turns back what the network saw in those.
Volume<Shares> meanOver(Views views, const Volume<Shares>& seen, int threads);

}  // namespace myofield::network::cpu
