#pragma once

#include <cairo.h>

#include <memory>
#include <string>
#include <vector>

#include "core/formats/pictures/overlay.hpp"
#include "core/work/report/pdf/typesetter.hpp"

namespace myofield::report {

using io::Rgb;

namespace ink {
inline constexpr Rgb text{0x1b, 0x23, 0x2e};
inline constexpr Rgb muted{0x62, 0x6d, 0x7c};
inline constexpr Rgb rule{0xd9, 0xde, 0xe5};
inline constexpr Rgb tint{0xf2, 0xf5, 0xf8};
inline constexpr Rgb paper{0xff, 0xff, 0xff};
inline constexpr Rgb accent{0x17, 0x5c, 0x9c};
inline constexpr Rgb lv{0xd1, 0x34, 0x48};
inline constexpr Rgb rv{0xc9, 0x8f, 0x00};
inline constexpr Rgb caution{0x8a, 0x4d, 0x00};
inline constexpr Rgb cautionTint{0xff, 0xf4, 0xdf};
}  // namespace ink

/// In points, from the page's top left.
struct Box {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;

    double right() const { return x + width; }
    double bottom() const { return y + height; }
    /// One of `count` equal boxes side by side.
    Box column(int index, int count, double gap) const {
        const double each = (width - gap * (count - 1)) / count;
        return {x + index * (each + gap), y, each, height};
    }
};

struct TextStyle {
    double size = 8.5;
    Rgb colour = ink::text;
    bool bold = false;
    Align align = Align::Left;
};

/// A PDF that is filled from the top down, each page with the same footer. Text is never markup.
class Pages {
public:
    static constexpr double left = 42;
    static constexpr double width = 511;
    static constexpr double headingHeight = 33;

    /// With a `pictureWidth` in pixels, each page becomes a picture instead.
    Pages(const std::string& title, std::string footer, int pictureWidth = 0);
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;
    ~Pages();

    /// The height that is left on this page.
    double room() const;
    /// Starts a new page unless that much room is left.
    void need(double height);
    /// The next free band across the page.
    Box take(double height);
    /// It stays with the first `follows` points of its section.
    void heading(const std::string& title, double follows, const std::string& aside = {});
    /// Each ends the last page. The first gives the PDF's bytes.
    std::string finish();
    std::vector<Image<Rgb>> finishPictures();

    bool drawsPictures() const;
    cairo_t* cairo() const { return cairo_; }
    void use(Rgb colour) const;
    void stroke(Rgb colour, double weight) const;
    void panel(Box box, Rgb colour) const;
    void line(ImagePoint from, ImagePoint to, Rgb colour = ink::rule, double weight = 0.5) const;
    /// Wraps within the box, and is cut short with an ellipsis where that ends.
    void text(Box box, const std::string& words, const TextStyle& style = {}) const;
    /// One line, level with `at`, which the style's alignment ties it to.
    void label(ImagePoint at, const std::string& words, const TextStyle& style) const;
    double heightOf(const std::string& words, double within, const TextStyle& style = {}) const;

private:
    void closePage();
    void takePicture();

    Typesetter::Loan typesetter_ = Typesetter::borrow();
    std::string bytes_;
    std::vector<Image<Rgb>> pictures_;
    std::string footer_;
    cairo_surface_t* surface_;
    cairo_t* cairo_;
    double y_;
    int page_ = 1;
};

}  // namespace myofield::report
