#pragma once

#include "ui/model/project/opener.hpp"
#include "ui/window/study_page.hpp"
#include "ui/window/timings/timings_panel.hpp"

namespace myofield::ui {

/// Open, save and export; the workspaces' tabs; undo, the back end, timings and help.
QWidget* makeTopBar(Session& session, Opener& opener, StudyPage& page, TimingsPanel& timings);

}  // namespace myofield::ui
