#pragma once

#include "api/myofield/myofield.hpp"
#include "core/base/stack.hpp"

namespace myofield::api {

struct CineAccess {
    static const std::shared_ptr<const Stack>& stackOf(const Cine& cine);
};

/// Throws an Error unless `labels` fill `extent`.
LabelVolume toLabelVolume(std::span<const std::uint8_t> labels, const Extent& extent);

}  // namespace myofield::api
