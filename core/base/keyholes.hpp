#pragma once

#include "core/base/points.hpp"

namespace myofield {

/// The outer ones of traceContours' outlines, each joined to its holes by cuts of no width.
/// Filling them one by one, by any rule, leaves the holes open.
std::vector<Contour> withKeyholes(const std::vector<Contour>& outlines);

}  // namespace myofield
