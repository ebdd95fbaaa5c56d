#pragma once

#include <string>
#include <variant>

#include "core/base/stack.hpp"

// PNG and TIFF. A build without libpng or libtiff says so in an Error.
namespace myofield::io {

/// A picture with the samples that its file has, as planes [x, y, page, channel]: `frame(page,
/// channel)` is one image. The channels are grey; grey and alpha; RGB; or RGB and alpha.
struct Picture {
    std::variant<Volume<std::uint8_t>, Volume<std::uint16_t>, Volume<float>> samples;

    const Extent& extent() const;
    int pages() const { return extent().slices; }
    int channels() const { return extent().phases; }
    /// 1 or 3: the channels before alpha.
    int colourChannels() const { return channels() >= 3 ? 3 : 1; }
    bool operator==(const Picture&) const = default;
};

/// By its contents or its name.
bool isPicture(const std::string& path);

/// Palettes and samples under 8 bits widen to 8 bits; signed, 32-bit and 64-bit ones become float.
Picture readPicture(const std::string& path);
/// Its luminance, with a slice for each page and pixels of 1 mm.
Stack readPictureStack(const std::string& path);

/// Throws unless the name ends in .png, .tif or .tiff and can be written.
void checkPictureOutput(const std::string& path);
/// In the format that the name says. PNG takes neither float samples nor several pages.
std::string encodePicture(const std::string& path, const Picture& picture);
void writePicture(const std::string& path, const Picture& picture);

}  // namespace myofield::io
