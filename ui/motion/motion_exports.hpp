#pragma once

#include "ui/motion/tracked_cine.hpp"
#include "ui/session/session.hpp"

namespace myofield::ui {

/// `latest` is read when an export is asked for, and may then be null.
std::vector<Export> motionExports(const Session& session,
                                  const std::shared_ptr<const TrackedCine>& latest);

}  // namespace myofield::ui
