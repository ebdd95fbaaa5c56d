#pragma once

#include "ui/model/project/opener.hpp"

namespace myofield::ui {

/// Shows the window's dialog that searches a PACS, opens a study from it and sends results to it.
void showPacsDialog(QWidget& window, Session& session, Opener& opener);

}  // namespace myofield::ui
