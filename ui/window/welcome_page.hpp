#pragma once

#include <QWidget>

#include "ui/model/project/opener.hpp"

namespace myofield::ui {

/// The first screen: what to do, and the ways to open a study.
QWidget* makeWelcomePage(Session& session, Opener& opener);

}  // namespace myofield::ui
