#include "core/base/error.hpp"

#include <algorithm>
#include <new>

namespace myofield {

std::string describe(const std::exception& error) {
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "out of memory";
    std::string line = error.what();
    std::replace(line.begin(), line.end(), '\n', ' ');
    return line;
}

}  // namespace myofield
