#pragma once

#include <pango/pangocairo.h>

#include <memory>
#include <string>
#include <tuple>

namespace myofield::report {

enum class Align { Left, Centre, Right };

/// Sets text in the report's fonts. Loading those takes as long as drawing a report, so a
/// typesetter that is given back serves the next one, on any thread.
class Typesetter {
public:
    struct GiveBack {
        void operator()(Typesetter* typesetter) const;
    };
    using Loan = std::unique_ptr<Typesetter, GiveBack>;
    static Loan borrow();

    /// Lengths are in points. The text wraps within `width`.
    void set(const std::string& words, double size, bool bold, Align align, double width);
    double height() const;
    /// Draws that text from its top left, cut short with an ellipsis where `room` ends below.
    void show(cairo_t* cairo, double x, double y, double room);

private:
    template <class T, auto Release>
    using Owned = std::unique_ptr<T, std::integral_constant<decltype(Release), Release>>;

    using Setting = std::tuple<std::string, double, bool, Align, double>;

    Typesetter();

    Owned<PangoLayout, g_object_unref> layout_;
    Owned<PangoFontDescription, pango_font_description_free> font_;
    double scale_ = 1;
    Setting last_;
};

}  // namespace myofield::report
