#pragma once

#include <map>

#include "core/work/report/pdf/pages.hpp"

namespace myofield::report {

/// An overlay's region, stretched to fill a box, with the labels' outlines as vectors. Making one
/// is most of the work, and any thread may do it.
class FrameFigure {
public:
    FrameFigure() = default;
    /// `widthPoints` is that of the box.
    FrameFigure(const Pages& pages, const io::Overlay& overlay, double widthPoints);

    void draw(const Pages& pages, Box box, const std::string& caption) const;

private:
    void paintImage(cairo_t* cairo, Box box) const;

    std::shared_ptr<cairo_surface_t> image_;
    std::map<Label, std::vector<Contour>> outlines_;  ///< in shares of the box's sides
};

}  // namespace myofield::report
