#pragma once

#include "ui/model/session.hpp"
#include "ui/workspaces/motion/tracked_cine.hpp"

namespace myofield::ui {

/// `latest` is read when an export is asked for, and may then be null.
std::vector<Export> motionExports(const Session& session,
                                  const std::shared_ptr<const TrackedCine>& latest);

}  // namespace myofield::ui
