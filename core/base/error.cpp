#include "core/base/error.hpp"

#include <algorithm>
#include <new>

#include "core/base/printable.hpp"

namespace myofield {

std::string describe(const std::exception& error) {
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "out of memory";
    std::string line = error.what();
    std::replace(line.begin(), line.end(), '\n', ' ');
    return printable(line);
}

}  // namespace myofield
