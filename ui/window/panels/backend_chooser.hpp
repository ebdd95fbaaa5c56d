#pragma once

#include <QWidget>

#include "ui/model/session.hpp"

namespace myofield::ui {

/// Auto, CPU or GPU for the session's jobs. It looks for the GPU in the background.
QWidget* makeBackendChooser(Session& session);

}  // namespace myofield::ui
