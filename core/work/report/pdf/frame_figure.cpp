#include "core/work/report/pdf/frame_figure.hpp"

#include <turbojpeg.h>

#include "core/base/masks.hpp"
#include "core/base/outlines.hpp"

namespace myofield::report {
namespace {

using Surface = std::shared_ptr<cairo_surface_t>;

Surface blankSurface(int columns, int rows) {
    return {cairo_image_surface_create(CAIRO_FORMAT_RGB24, columns, rows), cairo_surface_destroy};
}

Surface plainSurface(const Image<std::uint8_t>& picture) {
    Surface surface = blankSurface(picture.columns(), picture.rows());
    // Rows of four-byte pixels need no padding.
    if (auto* to = reinterpret_cast<std::uint32_t*>(cairo_image_surface_get_data(surface.get())))
        std::ranges::transform(picture, to, [](std::uint32_t grey) { return grey * 0x010101; });
    cairo_surface_mark_dirty(surface.get());
    return surface;
}

/// A PDF takes a JPEG as it is, in place of the surface's own pixel. Packing the pixels without
/// loss would take longer than all the rest of the report.
Surface jpegSurface(const Image<std::uint8_t>& picture) {
    constexpr int quality = 95;
    Surface surface = blankSurface(1, 1);
    const std::unique_ptr<void, decltype(&tjDestroy)> packer(tjInitCompress(), tjDestroy);
    unsigned char* bytes = nullptr;
    unsigned long size = 0;
    const auto release = [](void* packed) { tjFree(static_cast<unsigned char*>(packed)); };
    if (tjCompress2(packer.get(), picture.data(), picture.columns(), 0, picture.rows(), TJPF_GRAY,
                    &bytes, &size, TJSAMP_GRAY, quality, 0) != 0 ||
        cairo_surface_set_mime_data(surface.get(), CAIRO_MIME_TYPE_JPEG, bytes, size, release,
                                    bytes) != CAIRO_STATUS_SUCCESS) {
        release(bytes);
        throw std::bad_alloc();
    }
    return surface;
}

/// Leaves out the points that lie within `tolerance` of a straight line between their neighbours.
Contour thinned(const Contour& outline, double tolerance) {
    const auto isStraight = [&](std::size_t from, std::size_t to) {
        const ImagePoint a = outline[from];
        const ImagePoint chord{outline[to % outline.size()].x - a.x,
                               outline[to % outline.size()].y - a.y};
        const double squared = chord.x * chord.x + chord.y * chord.y;
        for (std::size_t i = from + 1; i < to; ++i) {
            const ImagePoint off{outline[i].x - a.x, outline[i].y - a.y};
            const double across = chord.x * off.y - chord.y * off.x;
            const double along = chord.x * off.x + chord.y * off.y;
            if (across * across >= tolerance * tolerance * squared || along < 0 || along > squared)
                return false;
        }
        return true;
    };
    Contour kept;
    for (std::size_t from = 0, to = 1; from < outline.size(); from = to++) {
        kept.push_back(outline[from]);
        while (to < outline.size() && isStraight(from, to + 1)) ++to;
    }
    return kept;
}

}  // namespace

FrameFigure::FrameFigure(const Pages& pages, const io::Overlay& overlay, double widthPoints) {
    // The outlines' points are most of what a PDF draws. This is under half a line's width.
    constexpr double tolerancePoints = 0.25;
    const Image<std::uint8_t> grey = io::renderGrey(overlay, static_cast<int>(2.2 * widthPoints));
    image_ = pages.drawsPictures() ? plainSurface(grey) : jpegSurface(grey);
    const Region& region = overlay.region;
    for (const Label label : {RvCavity, LvMyocardium, LvCavity}) {
        for (Contour& outline : smoothOutlines(maskOfLabel(overlay.labels, label))) {
            for (ImagePoint& at : outline)
                at = {(at.x - region.x + 0.5) / region.columns,
                      (at.y - region.y + 0.5) / region.rows};
            outlines_[label].push_back(thinned(outline, tolerancePoints / widthPoints));
        }
    }
}

void FrameFigure::paintImage(cairo_t* cairo, Box box) const {
    cairo_save(cairo);
    cairo_translate(cairo, box.x, box.y);
    cairo_scale(cairo, box.width / cairo_image_surface_get_width(image_.get()),
                box.height / cairo_image_surface_get_height(image_.get()));
    cairo_set_source_surface(cairo, image_.get(), 0, 0);
    cairo_paint(cairo);
    cairo_restore(cairo);
}

void FrameFigure::draw(const Pages& pages, Box box, const std::string& caption) const {
    cairo_t* cairo = pages.cairo();
    cairo_save(cairo);
    cairo_rectangle(cairo, box.x, box.y, box.width, box.height);
    cairo_clip(cairo);
    paintImage(cairo, box);
    for (const auto& [label, outlines] : outlines_) {
        for (const Contour& outline : outlines) {
            for (const ImagePoint at : outline)
                cairo_line_to(cairo, box.x + at.x * box.width, box.y + at.y * box.height);
            cairo_close_path(cairo);
            cairo_new_sub_path(cairo);
        }
        pages.stroke(io::labelColour(label), 0.35 + box.width / 300);
    }
    const double size = box.width > 100 ? 7 : 5.5;
    const double tag = size * (0.8 + 0.52 * static_cast<double>(caption.size()));
    pages.panel({box.x + 2, box.y + 2, tag, 1.5 * size}, ink::text);
    pages.label({box.x + 2 + tag / 2, box.y + 2 + 0.75 * size}, caption,
                {size, ink::paper, false, Align::Centre});
    cairo_restore(cairo);
}

}  // namespace myofield::report
