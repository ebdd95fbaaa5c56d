#pragma once

#include <cstring>

#include "core/base/raster.hpp"

namespace myofield::test {

/// A raster with a page for each slice of `planes`, and a channel for each of its phases.
template <class T>
Raster pictureOf(const Volume<T>& planes) {
    Raster picture(sampleTypeOf<T>, planes.extent().onePhase(), planes.phases());
    std::memcpy(picture.planes().data, planes.data(), picture.planes().bytes());
    return picture;
}

inline bool samePicture(const Raster& a, const Raster& b) {
    return a.type() == b.type() && a.extent() == b.extent() && a.channels() == b.channels() &&
           std::memcmp(a.planes().data, b.planes().data, a.planes().bytes()) == 0;
}

}  // namespace myofield::test
