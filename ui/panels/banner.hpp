#pragma once

#include <QFrame>

#include "ui/session/session.hpp"

namespace myofield::ui {

/// Floats over the top of `stage` with the session's latest message. A note goes by itself.
QFrame* makeBanner(Session& session, QWidget& stage);

}  // namespace myofield::ui
