#include "core/base/volume.hpp"

#include "core/base/error.hpp"

namespace myofield {

std::string toText(const Extent& extent) {
    return concat(extent.columns, " x ", extent.rows, " x ", extent.slices,
                  extent.phases > 1 ? concat(" x ", extent.phases) : "");
}

Extent checkedExtent(std::int64_t columns, std::int64_t rows, std::int64_t slices,
                     std::int64_t phases) {
    const std::string claim = concat(columns, " x ", rows, " x ", slices, " x ", phases);
    if (columns < 1 || rows < 1 || slices < 1 || phases < 1) {
        fail("the image size ", claim, " is not valid");
    }
    // In this order no product can overflow.
    if (columns > maxImageSide || rows > maxImageSide || slices > maxFrames || phases > maxFrames ||
        slices * phases > maxFrames || columns * rows * slices * phases > maxVoxels) {
        fail("the image size ", claim, " is too large: the limits are ", maxImageSide,
             " pixels a side, ", maxFrames, " frames and ", maxVoxels, " pixels in all");
    }
    return {static_cast<int>(columns), static_cast<int>(rows), static_cast<int>(slices),
            static_cast<int>(phases)};
}

}  // namespace myofield
