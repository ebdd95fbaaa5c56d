#pragma once

#include <QFrame>

#include "ui/model/session.hpp"

namespace myofield::ui {

/// Floats on `stage` with the session's latest message: over `picture`, a part of it, while that
/// is visible. A note goes by itself.
QFrame* makeBanner(Session& session, QWidget& stage, QWidget& picture);

}  // namespace myofield::ui
