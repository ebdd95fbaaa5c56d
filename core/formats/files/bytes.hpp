#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string>

// Numbers in binary files. The caller checks the bounds.
namespace myofield::io {

static_assert(std::endian::native == std::endian::little, "files are written little-endian");

template <class T>
T loadBytes(const char* from, bool swapped = false) {
    std::array<char, sizeof(T)> bytes;
    std::memcpy(bytes.data(), from, sizeof(T));
    if (swapped) std::reverse(bytes.begin(), bytes.end());
    T value;
    std::memcpy(&value, bytes.data(), sizeof(T));
    return value;
}

template <class T>
void storeBytes(char* to, T value) {
    std::memcpy(to, &value, sizeof(T));
}

template <class T>
void appendBytes(std::string& to, T value) {
    to.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

}  // namespace myofield::io
