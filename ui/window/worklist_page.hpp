#pragma once

#include <QWidget>

#include "ui/model/project/opener.hpp"

namespace myofield::ui {

/// A row for each study of the cohort. Enter or a double click opens one.
QWidget* makeWorklistPage(Session& session, Opener& opener);
/// How far the review has come, and the way to the next study. It is hidden without a cohort.
QWidget* makeWorklistBar(Opener& opener, const std::function<void()>& togglePage);

}  // namespace myofield::ui
