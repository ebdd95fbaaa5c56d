#include "core/work/report/pdf/long_axis_section.hpp"

#include <map>

#include "core/base/text.hpp"
#include "core/heart/longaxis/function.hpp"
#include "core/work/report/pdf/figures.hpp"
#include "core/work/report/pdf/frame_figure.hpp"

namespace myofield::report {
namespace {

constexpr double longAxisTableHeight = 140;
constexpr double viewSide = 85;

void drawLongAxisTable(const Pages& pages, Box box, const Report& report) {
    const longaxis::Function& function = *report.longAxis;
    double y = box.y + 6;
    pages.label({box.right(), y}, "per m²", {7, ink::muted, false, Align::Right});
    for (const longaxis::FigureInfo& info : longaxis::figureTable) {
        const std::optional<double>& value = (function.*info.figure).value;
        pages.line({box.x, y + 8}, {box.right(), y + 8});
        y += 16;
        pages.label({box.x, y}, concat(info.name, " (", info.unit, ")"), {8});
        pages.label({box.right() - 36, y}, numberLabel(value, info.decimals),
                    {8.5, ink::text, true, Align::Right});
        if (std::string_view(info.unit) != "ml") continue;
        pages.label({box.right(), y}, numberLabel(report.measures.indexed(value)),
                    {8.5, ink::muted, false, Align::Right});
    }
}

/// A square in millimetres round the outlines of every phase.
Region regionOfView(const longaxis::View& view) {
    longaxis::Line all;
    for (const longaxis::Outline& outline : view.phases) {
        for (const longaxis::PartInfo& info : longaxis::partTable)
            all.insert(all.end(), (outline.*info.line).begin(), (outline.*info.line).end());
    }
    const auto [left, right] = std::ranges::minmax(all, {}, &ImagePoint::x);
    const auto [top, bottom] = std::ranges::minmax(all, {}, &ImagePoint::y);
    const Spacing spacing = view.grid.spacing;
    const double sideMm =
        24 + std::max((right.x - left.x) * spacing.x, (bottom.y - top.y) * spacing.y);
    const auto columns = static_cast<int>(std::clamp(sideMm / spacing.x, 1.0, 4096.0));
    const auto rows = static_cast<int>(std::clamp(sideMm / spacing.y, 1.0, 4096.0));
    return {static_cast<int>(left.x + right.x - columns) / 2,
            static_cast<int>(top.y + bottom.y - rows) / 2, columns, rows};
}

void drawView(const Pages& pages, Box box, const longaxis::View& view, int phase,
              const std::string& caption) {
    io::Overlay overlay = io::Overlay::of(*view.stack, view.slice, phase);
    const Region region = overlay.region = regionOfView(view);
    FrameFigure(pages, overlay, box.width).draw(pages, box, caption);
    cairo_t* cairo = pages.cairo();
    const auto onPage = [&](ImagePoint at) {
        return ImagePoint{box.x + (at.x - region.x + 0.5) * box.width / region.columns,
                          box.y + (at.y - region.y + 0.5) * box.height / region.rows};
    };
    const auto line = [&](const longaxis::Line& points, Rgb colour) {
        cairo_new_path(cairo);
        for (const ImagePoint at : points) cairo_line_to(cairo, onPage(at).x, onPage(at).y);
        pages.stroke(colour, 0.55);
    };
    const auto spot = [&](ImagePoint at, Rgb colour) {
        pages.panel({onPage(at).x - 1, onPage(at).y - 1, 2, 2}, colour);
    };
    const longaxis::Outline& outline = view.phases[phase];
    const auto& [red, green, blue] = longaxis::atriumColour;
    line(outline.wholeAtrium(), {red, green, blue});
    line(outline.epicardium, io::labelColour(LvMyocardium));
    line(outline.endocardium, io::labelColour(LvCavity));
    for (const ImagePoint hinge : outline.mitral()) spot(hinge, io::labelColour(LvCavity));
    for (const ImagePoint hinge : outline.tricuspid) spot(hinge, io::labelColour(RvCavity));
}

std::string longAxisNotes(const longaxis::Function& function) {
    std::string notes =
        "GLS is the shortening of the middle of the wall. MAPSE and TAPSE are along the LV's "
        "axis. ";
    notes += function.uncutCause.empty()
                 ? "The short-axis LV volumes end at the tracked mitral plane."
                 : concat("The short-axis LV volumes count whole slices, since ",
                          function.uncutCause, '.');
    std::map<std::string, std::vector<std::string>> missing;
    for (const longaxis::FigureInfo& info : longaxis::figureTable) {
        const longaxis::Figure& figure = function.*info.figure;
        if (!figure.value) missing[figure.cause].emplace_back(info.name);
    }
    for (const auto& [cause, names] : missing)
        notes += concat(" Missing: ", join(names, ", "), " (", cause, ").");
    return notes;
}

}  // namespace

double longAxisHeight(const Report& report) {
    return report.longAxis && !report.longAxis->views.empty() ? longAxisTableHeight + viewSide : 0;
}

void addLongAxis(Pages& pages, const Report& report) {
    const longaxis::Function& function = *report.longAxis;
    const study::Measures& measures = report.measures;
    Box band = pages.take(longAxisTableHeight);
    band.height -= 8;  // a gap above the images
    drawLongAxisTable(pages, band.column(0, 2, 24), report);
    if (function.gls.value) {
        drawChart(pages, band.column(1, 2, 24),
                  {"Longitudinal strain (%)",
                   {{"GLS", function.strainPercent, ink::accent}},
                   report.stack->phaseTimesMs,
                   measures.edPhase,
                   measures.esPhase});
    }
    const Box strip = pages.take(viewSide + 4);
    int column = 0;
    for (const longaxis::View& view : function.tracks->views) {
        if (!view.stack || view.phases.empty()) continue;
        const bool used = whyUnusable(*function.tracks, view.chambers).empty();
        for (const auto& [name, phase] :
             {std::pair{"ED", measures.edPhase}, {"ES", measures.esPhase}}) {
            Box box = strip.column(column++, 6, 2);
            box.height = box.width;
            drawView(pages, box, view,
                     longaxis::matchingPhase(phase, report.stack->pixels.phases(),
                                             view.stack->pixels.phases()),
                     concat(nameOf(view.chambers), ", ", used ? name : "not used"));
        }
    }
    constexpr TextStyle style{7, ink::muted};
    const std::string notes = longAxisNotes(function);
    pages.text(pages.take(pages.heightOf(notes, Pages::width, style) + 2), notes, style);
}

}  // namespace myofield::report
