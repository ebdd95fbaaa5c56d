#pragma once

#include <memory>

#include "core/base/stack.hpp"

// The same images as another scanner or program might store them.
namespace myofield::test {

/// `source(x, y, slice, phase)` gives each value.
template <class T, class Source>
Volume<T> volumeOf(Extent extent, Source source) {
    Volume<T> volume(extent);
    for (int frame = 0; frame < extent.slices * extent.phases; ++frame) {
        const int slice = frame % extent.slices;
        const int phase = frame / extent.slices;
        for (int y = 0; y < extent.rows; ++y) {
            for (int x = 0; x < extent.columns; ++x)
                volume(x, y, slice, phase) = source(x, y, slice, phase);
        }
    }
    return volume;
}

/// `count` phases from `first` on, round the beat; all of them by default.
template <class T>
Volume<T> rolled(const Volume<T>& from, int first, int count = 0) {
    Extent extent = from.extent();
    if (count > 0) extent.phases = count;
    return volumeOf<T>(extent, [&](int x, int y, int slice, int phase) {
        return from(x, y, slice, (phase + first) % from.phases());
    });
}

template <class T>
Volume<T> someSlices(const Volume<T>& from, int first, int count) {
    return volumeOf<T>(
        {from.columns(), from.rows(), count, from.phases()},
        [&](int x, int y, int slice, int phase) { return from(x, y, first + slice, phase); });
}

template <class T>
Volume<T> reversed(const Volume<T>& from) {
    return volumeOf<T>(from.extent(), [&](int x, int y, int slice, int phase) {
        return from(x, y, from.slices() - 1 - slice, phase);
    });
}

template <class T>
Volume<T> mirrored(const Volume<T>& from) {
    return volumeOf<T>(from.extent(), [&](int x, int y, int slice, int phase) {
        return from(from.columns() - 1 - x, y, slice, phase);
    });
}

/// A stack of other pixels at the same spacing, which says nothing else about itself.
inline std::shared_ptr<const Stack> withPixels(const Stack& stack, Volume<float> pixels) {
    const int slices = pixels.slices();
    return std::make_shared<const Stack>(
        Stack{std::move(pixels), Geometry::regular(stack.geometry.spacing, slices)});
}

}  // namespace myofield::test
