#include "core/work/report/pdf/pages.hpp"

#include <cairo-pdf.h>
#include <pango/pangocairo.h>

#include <numbers>

#include "core/base/error.hpp"
#include "core/base/printable.hpp"

namespace myofield::report {
namespace {

constexpr double a4Width = 595.276;
constexpr double a4Height = 841.89;
constexpr double pageTop = 40;
constexpr double pageBottom = 794;
constexpr std::size_t longestText = 8000;

template <class T, auto Release>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(Release), Release>>;
using Layout = Owned<PangoLayout, g_object_unref>;

Layout layOut(cairo_t* cairo, const std::string& words, double width, const TextStyle& style) {
    Layout layout(pango_cairo_create_layout(cairo));
    pango_context_set_round_glyph_positions(pango_layout_get_context(layout.get()), FALSE);
    // Without hinting, lines break in a picture where they do in the PDF.
    const Owned<cairo_font_options_t, cairo_font_options_destroy> options(
        cairo_font_options_create());
    cairo_font_options_set_hint_metrics(options.get(), CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_antialias(options.get(), CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(pango_layout_get_context(layout.get()), options.get());
    const Owned<PangoFontDescription, pango_font_description_free> font(
        pango_font_description_new());
    pango_font_description_set_family(font.get(), "Inter, DejaVu Sans, Sans");
    pango_font_description_set_weight(font.get(),
                                      style.bold ? PANGO_WEIGHT_SEMIBOLD : PANGO_WEIGHT_NORMAL);
    pango_font_description_set_absolute_size(font.get(), style.size * PANGO_SCALE);
    pango_layout_set_font_description(layout.get(), font.get());
    // Inter would otherwise redraw "3x5" and "->" as signs.
    const Owned<PangoAttrList, pango_attr_list_unref> features(pango_attr_list_new());
    pango_attr_list_insert(features.get(), pango_attr_font_features_new("calt=0"));
    pango_layout_set_attributes(layout.get(), features.get());
    pango_layout_set_auto_dir(layout.get(), FALSE);
    pango_layout_set_alignment(layout.get(), static_cast<PangoAlignment>(style.align));
    pango_layout_set_wrap(layout.get(), PANGO_WRAP_WORD_CHAR);
    pango_layout_set_spacing(layout.get(), PANGO_SCALE);
    pango_layout_set_width(layout.get(), pango_units_from_double(width));
    // Text from a file may be of any length, and hold any bytes.
    pango_layout_set_text(layout.get(), printable(words.substr(0, longestText)).c_str(), -1);
    return layout;
}

cairo_status_t appendPdfBytes(void* bytes, const unsigned char* data, unsigned size) noexcept {
    try {
        static_cast<std::string*>(bytes)->append(reinterpret_cast<const char*>(data), size);
        return CAIRO_STATUS_SUCCESS;
    } catch (const std::bad_alloc&) {
        return CAIRO_STATUS_NO_MEMORY;
    }
}

}  // namespace

Pages::Pages(const std::string& title, std::string footer, int pictureWidth)
    : footer_(std::move(footer)),
      surface_(
          pictureWidth > 0
              ? cairo_image_surface_create(CAIRO_FORMAT_RGB24, pictureWidth,
                                           static_cast<int>(pictureWidth * a4Height / a4Width))
              : cairo_pdf_surface_create_for_stream(appendPdfBytes, &bytes_, a4Width, a4Height)),
      cairo_(cairo_create(surface_)),
      y_(pageTop) {
    cairo_set_line_join(cairo_, CAIRO_LINE_JOIN_ROUND);
    if (drawsPictures()) {
        cairo_scale(cairo_, pictureWidth / a4Width, pictureWidth / a4Width);
        use(ink::paper);
        cairo_paint(cairo_);
        return;
    }
    cairo_pdf_surface_set_metadata(surface_, CAIRO_PDF_METADATA_TITLE, title.c_str());
    cairo_pdf_surface_set_metadata(surface_, CAIRO_PDF_METADATA_CREATOR,
                                   "Myofield " MYOFIELD_VERSION);
}

Pages::~Pages() {
    cairo_destroy(cairo_);
    cairo_surface_destroy(surface_);
}

double Pages::room() const {
    return pageBottom - y_;
}

void Pages::need(double height) {
    if (y_ + height > pageBottom && y_ > pageTop) closePage();
}

Box Pages::take(double height) {
    need(height);
    y_ += height;
    return {left, y_ - height, width, height};
}

void Pages::closePage() {
    line({left, pageBottom + 8}, {left + width, pageBottom + 8});
    text({left, pageBottom + 13, width - 50, 9}, footer_, {7, ink::muted});
    label({left + width, pageBottom + 17.5}, concat("Page ", page_++),
          {7, ink::muted, false, Align::Right});
    drawsPictures() ? takePicture() : cairo_show_page(cairo_);
    y_ = pageTop;
}

bool Pages::drawsPictures() const {
    return cairo_surface_get_type(surface_) == CAIRO_SURFACE_TYPE_IMAGE;
}

void Pages::takePicture() {
    cairo_surface_flush(surface_);
    Image<Rgb>& picture = pictures_.emplace_back(cairo_image_surface_get_width(surface_),
                                                 cairo_image_surface_get_height(surface_));
    // Four bytes a pixel leave no padding between the rows.
    const auto* pixels =
        reinterpret_cast<const std::uint32_t*>(cairo_image_surface_get_data(surface_));
    for (std::size_t i = 0; i < picture.size(); ++i) {
        picture[i] = {static_cast<std::uint8_t>(pixels[i] >> 16U),
                      static_cast<std::uint8_t>(pixels[i] >> 8U),
                      static_cast<std::uint8_t>(pixels[i])};
    }
    use(ink::paper);
    cairo_paint(cairo_);
}

std::vector<Image<Rgb>> Pages::finishPictures() {
    finish();
    return std::move(pictures_);
}

std::string Pages::finish() {
    closePage();
    cairo_surface_finish(surface_);
    for (const cairo_status_t status : {cairo_status(cairo_), cairo_surface_status(surface_)}) {
        if (status != CAIRO_STATUS_SUCCESS)
            fail("cannot draw the PDF: ", cairo_status_to_string(status));
    }
    return std::move(bytes_);
}

void Pages::use(Rgb colour) const {
    cairo_set_source_rgb(cairo_, colour.red / 255.0, colour.green / 255.0, colour.blue / 255.0);
}

void Pages::stroke(Rgb colour, double weight) const {
    use(colour);
    cairo_set_line_width(cairo_, weight);
    cairo_stroke(cairo_);
}

void Pages::panel(Box box, Rgb colour) const {
    constexpr double quarter = std::numbers::pi / 2;
    const double radius = std::min(4.0, box.height / 2);
    cairo_new_path(cairo_);
    cairo_arc(cairo_, box.right() - radius, box.bottom() - radius, radius, 0, quarter);
    cairo_arc(cairo_, box.x + radius, box.bottom() - radius, radius, quarter, 2 * quarter);
    cairo_arc(cairo_, box.x + radius, box.y + radius, radius, 2 * quarter, 3 * quarter);
    cairo_arc(cairo_, box.right() - radius, box.y + radius, radius, 3 * quarter, 4 * quarter);
    use(colour);
    cairo_fill(cairo_);
}

void Pages::line(ImagePoint from, ImagePoint to, Rgb colour, double weight) const {
    cairo_move_to(cairo_, from.x, from.y);
    cairo_line_to(cairo_, to.x, to.y);
    stroke(colour, weight);
}

void Pages::text(Box box, const std::string& words, const TextStyle& style) const {
    const Layout layout = layOut(cairo_, words, box.width, style);
    pango_layout_set_ellipsize(layout.get(), PANGO_ELLIPSIZE_END);
    pango_layout_set_height(layout.get(), pango_units_from_double(box.height + 2));
    use(style.colour);
    cairo_move_to(cairo_, box.x, box.y);
    pango_cairo_show_layout(cairo_, layout.get());
    cairo_new_path(cairo_);
}

void Pages::label(ImagePoint at, const std::string& words, const TextStyle& style) const {
    constexpr double room = 400;
    text({at.x - room * static_cast<int>(style.align) / 2, at.y - 0.61 * style.size, room, 0},
         words, style);
}

double Pages::heightOf(const std::string& words, double within, const TextStyle& style) const {
    int height = 0;
    pango_layout_get_size(layOut(cairo_, words, within, style).get(), nullptr, &height);
    return pango_units_to_double(height);
}

}  // namespace myofield::report
