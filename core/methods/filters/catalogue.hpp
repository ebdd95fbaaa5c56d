#pragma once

#include <optional>

#include "core/compute/run_control.hpp"
#include "core/methods/filters/filters.hpp"

// The four filters behind one call, for the command line and the window.
namespace myofield::filters {

struct Source {
    Raster image;
    std::optional<Placement> placement;  ///< a picture has none, and its pixels count as 1 mm
};

struct Product : Filtered {
    // The DCT coder's `image` is what `codedFile` decodes to.
    std::string codedFile;
    double psnr = 0;
};

struct Filter {
    std::string name;  ///< on the command line
    std::string title;
    std::string purpose;
    ParameterSet defaults;
    /// Its results fall between whole numbers, or beyond them, so floats suit it where they can be
    /// stored.
    bool prefersFloats = false;
    std::function<Product(const Source&, const ParameterSet&, const Backend&, RunControl&)> run;
};

const std::vector<Filter>& catalogue();

}  // namespace myofield::filters
