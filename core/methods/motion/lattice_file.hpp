#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/methods/motion/field.hpp"

namespace myofield::motion {

/// The bytes of a .lattice file: the parameters alone of fields that share a grid and a lattice.
std::string encodeLattices(std::span<const Field> fields);

/// Those fields exactly. Throws an Error for a file that is damaged or of a later version.
std::vector<Field> decodeLattices(std::string_view bytes);

}  // namespace myofield::motion
