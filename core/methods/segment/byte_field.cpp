#include "core/methods/segment/byte_field.hpp"

#include <cmath>

#include "core/compute/host_memory.hpp"

namespace myofield {

ByteField::ByteField(Extent extent) : ByteField(extent, allocateOnHost(extent.size())) {
    std::fill_n(begin(), extent.size(), 0);
}

Image<float> ByteField::frame(int slice) const {
    Image<float> values(extent_.columns, extent_.rows);
    const std::uint8_t* first = begin() + extent_.index(0, 0, slice);
    std::transform(first, first + values.size(), values.begin(),
                   [](std::uint8_t byte) { return static_cast<float>(byte) / one; });
    return values;
}

void ByteField::paste(const Image<float>& values, int slice, int left, int top) {
    for (int y = 0; y < values.rows(); ++y) {
        std::uint8_t* row = begin() + extent_.index(left, top + y, slice);
        for (int x = 0; x < values.columns(); ++x) {
            // Exactly one half rounds down, since it lies outside. So does a diverged run's NaN.
            const float value = values(x, y) > 0 ? std::min(values(x, y), 1.0F) : 0;
            row[x] = static_cast<std::uint8_t>(value * one + 0.4999F);
        }
    }
}

bool ByteField::operator==(const ByteField& other) const {
    return extent_ == other.extent_ && std::equal(begin(), end(), other.begin());
}

LabelVolume threshold(const ByteField& field) {
    LabelVolume inside(field.extent());
    std::transform(field.begin(), field.end(), inside.begin(),
                   [](std::uint8_t byte) { return byte > 127; });
    return inside;
}

}  // namespace myofield
