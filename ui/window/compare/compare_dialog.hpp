#pragma once

#include <QWidget>

#include "ui/model/session.hpp"

namespace myofield::ui {

/// Asks for a project or a file of labels, and shows it beside the work on the current stack. The
/// reader can go on editing, and the comparison follows.
void compareWithFile(Session& session, QWidget& window);

}  // namespace myofield::ui
