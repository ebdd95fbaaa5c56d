#include "core/work/report/pdf/typesetter.hpp"

#include <mutex>
#include <utility>
#include <vector>

#include "core/base/printable.hpp"

namespace myofield::report {
namespace {

constexpr std::size_t longestText = 8000;
/// All text is set at this size and then scaled, since Pango would load a font for each size.
constexpr double fontSize = 10;

struct Spares {
    std::mutex mutex;
    std::vector<std::unique_ptr<Typesetter>> all;
};

Spares& spares() {
    static Spares kept;
    return kept;
}

}  // namespace

void Typesetter::GiveBack::operator()(Typesetter* typesetter) const {
    std::unique_ptr<Typesetter> own(typesetter);
    const std::scoped_lock lock(spares().mutex);
    spares().all.push_back(std::move(own));
}

Typesetter::Loan Typesetter::borrow() {
    if (const std::scoped_lock lock(spares().mutex); !spares().all.empty()) {
        Loan loan(spares().all.back().release());
        spares().all.pop_back();
        return loan;
    }
    return Loan(new Typesetter());
}

Typesetter::Typesetter() : font_(pango_font_description_new()) {
    const Owned<PangoFontMap, g_object_unref> fonts(pango_cairo_font_map_new());
    const Owned<PangoContext, g_object_unref> context(pango_font_map_create_context(fonts.get()));
    pango_context_set_round_glyph_positions(context.get(), FALSE);
    // Without hinting, lines break in a picture where they do in the PDF.
    const Owned<cairo_font_options_t, cairo_font_options_destroy> options(
        cairo_font_options_create());
    cairo_font_options_set_hint_metrics(options.get(), CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_antialias(options.get(), CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(context.get(), options.get());
    layout_.reset(pango_layout_new(context.get()));

    pango_font_description_set_family(font_.get(), "Inter, DejaVu Sans, Sans");
    pango_font_description_set_absolute_size(font_.get(), fontSize * PANGO_SCALE);
    // Inter would otherwise redraw "3x5" and "->" as signs.
    const Owned<PangoAttrList, pango_attr_list_unref> features(pango_attr_list_new());
    pango_attr_list_insert(features.get(), pango_attr_font_features_new("calt=0"));
    pango_layout_set_attributes(layout_.get(), features.get());
    pango_layout_set_auto_dir(layout_.get(), FALSE);
    pango_layout_set_wrap(layout_.get(), PANGO_WRAP_WORD_CHAR);
}

void Typesetter::set(const std::string& words, double size, bool bold, Align align, double width) {
    // A text is often measured and then shown.
    if (const Setting wanted{words, size, bold, align, width};
        std::exchange(last_, wanted) == wanted)
        return;
    scale_ = size / fontSize;
    PangoLayout* layout = layout_.get();
    pango_font_description_set_weight(font_.get(),
                                      bold ? PANGO_WEIGHT_SEMIBOLD : PANGO_WEIGHT_NORMAL);
    pango_layout_set_font_description(layout, font_.get());
    pango_layout_set_alignment(layout, static_cast<PangoAlignment>(align));
    pango_layout_set_spacing(layout, pango_units_from_double(1 / scale_));
    pango_layout_set_width(layout, pango_units_from_double(width / scale_));
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_NONE);
    pango_layout_set_height(layout, -1);
    // Text from a file may be of any length, and hold any bytes.
    pango_layout_set_text(layout, printable(words.substr(0, longestText)).c_str(), -1);
}

double Typesetter::height() const {
    int height = 0;
    pango_layout_get_size(layout_.get(), nullptr, &height);
    return scale_ * pango_units_to_double(height);
}

void Typesetter::show(cairo_t* cairo, double x, double y, double room) {
    if (pango_layout_get_line_count(layout_.get()) > 1 && height() > room) {
        pango_layout_set_ellipsize(layout_.get(), PANGO_ELLIPSIZE_END);
        pango_layout_set_height(layout_.get(), pango_units_from_double(room / scale_));
        last_ = {};
    }
    cairo_save(cairo);
    cairo_translate(cairo, x, y);
    cairo_scale(cairo, scale_, scale_);
    cairo_move_to(cairo, 0, 0);
    pango_cairo_show_layout(cairo, layout_.get());
    cairo_new_path(cairo);
    cairo_restore(cairo);
}

}  // namespace myofield::report
