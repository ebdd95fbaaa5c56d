#include "core/work/cohort/caption.hpp"

#include <pango/pangocairo.h>

#include "core/base/printable.hpp"

namespace myofield::cohort {

void drawCaption(Image<io::Rgb>& picture, Region box, const std::string& text, io::Rgb colour) {
    constexpr std::size_t longestCaption = 1000;
    const std::string line = printable(text.substr(0, longestCaption));
    Image<std::uint8_t> ink(cairo_format_stride_for_width(CAIRO_FORMAT_A8, box.columns), box.rows);

    cairo_surface_t* surface = cairo_image_surface_create_for_data(
        &ink[0], CAIRO_FORMAT_A8, box.columns, box.rows, ink.columns());
    cairo_t* cairo = cairo_create(surface);
    PangoLayout* layout = pango_cairo_create_layout(cairo);
    PangoFontDescription* font = pango_font_description_from_string("DejaVu Sans, Sans");
    pango_font_description_set_absolute_size(font, 0.7 * box.rows * PANGO_SCALE);
    pango_layout_set_font_description(layout, font);
    pango_layout_set_auto_dir(layout, FALSE);
    pango_layout_set_width(layout, box.columns * PANGO_SCALE);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    pango_layout_set_text(layout, line.c_str(), -1);
    pango_cairo_show_layout(cairo, layout);
    pango_font_description_free(font);
    g_object_unref(layout);
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);

    for (int y = 0; y < box.rows; ++y) {
        for (int x = 0; x < box.columns; ++x) {
            const auto mixed = [&](int under, int over) {
                return static_cast<std::uint8_t>(under + (over - under) * ink(x, y) / 255);
            };
            io::Rgb& pixel = picture(box.x + x, box.y + y);
            pixel = {mixed(pixel.red, colour.red), mixed(pixel.green, colour.green),
                     mixed(pixel.blue, colour.blue)};
        }
    }
}

}  // namespace myofield::cohort
