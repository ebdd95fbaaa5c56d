#pragma once

#include <functional>
#include <string>

#include "core/formats/pictures/overlay.hpp"

namespace myofield::exports {

/// Frames of one size, drawn when they are asked for.
struct Movie {
    int frames = 0;
    double framesPerSecond = 0;
    std::function<Image<io::Rgb>(int)> draw;
};

/// An animated GIF that loops.
std::string encodeGif(const Movie& movie);
/// H.264, by running the `ffmpeg` on the PATH. Linking its libraries would slow every start.
std::string encodeMp4(const Movie& movie);

}  // namespace myofield::exports
