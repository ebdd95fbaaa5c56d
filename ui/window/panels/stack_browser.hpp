#pragma once

#include <QWidget>

#include "ui/model/session.hpp"

namespace myofield::ui {

/// The study's stacks as thumbnails, with the warnings of the current one and the skipped files.
QWidget* makeStackBrowser(Session& session);

}  // namespace myofield::ui
