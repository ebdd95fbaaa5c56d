#include "core/work/report/pdf/pages.hpp"

#include <cairo-pdf.h>

#include <numbers>

#include "core/base/error.hpp"

namespace myofield::report {
namespace {

constexpr double a4Width = 595.276;
constexpr double a4Height = 841.89;
constexpr double pageTop = 40;
constexpr double pageBottom = 794;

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

void Pages::heading(const std::string& title, double follows, const std::string& aside) {
    need(headingHeight + follows);
    const Box box = take(headingHeight);
    label({box.x, box.y + 18}, title, {10.5, ink::accent, true});
    label({box.right(), box.y + 19}, aside, {7, ink::muted, false, Align::Right});
    line({box.x, box.y + 27}, {box.right(), box.y + 27});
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
    if (words.empty()) return;
    typesetter_->set(words, style.size, style.bold, style.align, box.width);
    use(style.colour);
    typesetter_->show(cairo_, box.x, box.y, box.height + 2);
}

void Pages::label(ImagePoint at, const std::string& words, const TextStyle& style) const {
    constexpr double room = 400;
    text({at.x - room * static_cast<int>(style.align) / 2, at.y - 0.61 * style.size, room, 0},
         words, style);
}

double Pages::heightOf(const std::string& words, double within, const TextStyle& style) const {
    typesetter_->set(words, style.size, style.bold, style.align, within);
    return typesetter_->height();
}

}  // namespace myofield::report
