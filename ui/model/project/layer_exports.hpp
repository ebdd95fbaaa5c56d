#pragma once

#include "core/work/exports/exports.hpp"
#include "ui/model/session.hpp"

namespace myofield::ui {

/// With a copy of the work, for a worker. Throws an Error if the layer is blank.
exports::Request exportRequest(const Session& session, Layer layer);

/// An entry for each of exports::formats() that suits the layer.
std::vector<Export> layerExports(Session& session, Layer layer);

}  // namespace myofield::ui
