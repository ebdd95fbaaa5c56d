#pragma once

#include <QWidget>

#include "ui/model/session.hpp"

namespace myofield::ui {

/// The version, the mouse and the keys, with those of the current tab's tools.
void showHelp(QWidget& window, const Session& session);

}  // namespace myofield::ui
