#pragma once

#include "ui/session/session.hpp"

namespace myofield::ui {

/// A layer as NIfTI, as contours, and as a picture of the frame on show.
std::vector<Export> layerExports(Session& session, Layer layer);

}  // namespace myofield::ui
