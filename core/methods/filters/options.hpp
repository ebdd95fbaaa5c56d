#pragma once

#include "core/base/parameters.hpp"

namespace myofield::filters {

/// Whether a colour image is filtered through its brightness, which keeps its hues, or channel by
/// channel.
enum class Colour { Brightness, Channels };

struct EqualiseOptions {
    enum class Method { Global, Adaptive };
    enum class Scope { Stack, Frame };

    Method method = Method::Global;
    Scope scope = Scope::Stack;  ///< one curve for a cine keeps it from flickering
    double clipLimit = 2;
    int tiles = 8;
    Colour colour = Colour::Brightness;
};

struct HomomorphicOptions {
    /// Auto takes Veil for a picture, which has no spacing, and otherwise Shading.
    enum class Form { Auto, Shading, Veil, Published };

    Form form = Form::Auto;
    double scaleMm = 32;  ///< wider than the heart's walls, narrower than a surface coil's fall-off
    double lowGain = 0.1;
    double highGain = 1;  ///< leaves the contrast between tissues as it was
    double background = 0.25;
    double edgeStep = 0.1;  ///< above the noise between cells, below the step between tissues
    Colour colour = Colour::Brightness;
};

struct EdgeOptions {
    enum class Method { Sobel, Canny };

    Method method = Method::Sobel;
    double smoothingMm = 1.5;
    double weak = 0.06;
    double strong = 0.15;
    Colour colour = Colour::Brightness;
};

struct DctOptions {
    double minPsnr = 32;  ///< even 8-bit noise then takes less than half its bytes
};

const ParameterTable<EqualiseOptions>& equaliseParameters();
const ParameterTable<HomomorphicOptions>& homomorphicParameters();
const ParameterTable<EdgeOptions>& edgeParameters();
const ParameterTable<DctOptions>& dctParameters();

}  // namespace myofield::filters
