#pragma once

#include <optional>

namespace myofield::ui {

struct Reading {
    std::optional<int> edPhase;
    bool operator==(const Reading&) const = default;
};

}  // namespace myofield::ui
