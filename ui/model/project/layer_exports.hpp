#pragma once

#include "core/work/exports/exports.hpp"
#include "ui/model/session.hpp"

namespace myofield::ui {

/// A copy of the layer and its settings, for a worker. Throws an Error if it is blank.
exports::Request exportRequest(const Session& session, Layer layer);

/// An entry for each of exports::formats().
std::vector<Export> layerExports(Session& session, Layer layer);

}  // namespace myofield::ui
