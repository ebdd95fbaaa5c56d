#include "core/work/report/pdf/figures.hpp"

#include <numbers>

#include "core/base/text.hpp"
#include "core/heart/segments/segments.hpp"

namespace myofield::report {
namespace {

constexpr double wholeTurn = 2 * std::numbers::pi;
constexpr TextStyle figureTitle{8, ink::text, true};

TextStyle tickStyle(Align align) {
    return {6.5, ink::muted, false, align};
}

/// 1, 2 or 5 times a power of ten, and at least 1.
double tickStep(double span, int ticks) {
    const double rough = std::max(1.0, span / ticks);
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double lead = rough / power;
    return power * (lead > 5 ? 10 : (lead > 2 ? 5 : std::ceil(lead)));
}

/// Maps a chart's values onto its plot.
class ChartAxes {
public:
    ChartAxes(Box plot, const PhaseChart& chart) : plot_(plot), times_(chart.timesMs) {
        const std::size_t phases = chart.series.front().values.size();
        timed_ = phases > 1 && times_.size() == phases && times_.back() > times_.front();
        if (!timed_) {
            times_.resize(phases);
            for (std::size_t i = 0; i < phases; ++i) times_[i] = static_cast<double>(i + 1);
        }
        for (const ChartSeries& series : chart.series) {
            for (const double value : series.values) {
                low_ = std::fmin(low_, value);
                high_ = std::fmax(high_, value);
            }
        }
        step_ = tickStep(high_ - low_, 6);
        low_ = step_ * std::floor(low_ / step_);
        high_ = std::max(step_ * std::ceil(high_ / step_), low_ + step_);
    }

    double xOfPhase(std::size_t phase) const { return xOf(times_[phase]); }
    double yOf(double value) const {
        return plot_.bottom() - plot_.height * (value - low_) / (high_ - low_);
    }

    void draw(const Pages& pages) const {
        for (int tick = 0; low_ + (tick - 0.5) * step_ < high_; ++tick) {
            const double value = low_ + tick * step_;
            pages.line({plot_.x, yOf(value)}, {plot_.right(), yOf(value)},
                       value == 0 ? ink::muted : ink::rule, 0.4);
            pages.label({plot_.x - 4, yOf(value)}, numberLabel(value), tickStyle(Align::Right));
        }
        const double step = tickStep(times_.back() - times_.front(), 7);
        const double first = step * std::ceil(times_.front() / step);
        for (int tick = 0; tick < 9 && first + tick * step <= times_.back(); ++tick) {
            const double time = first + tick * step;
            pages.label({xOf(time), plot_.bottom() + 7}, numberLabel(time),
                        tickStyle(Align::Centre));
        }
        pages.label({plot_.x + plot_.width / 2, plot_.bottom() + 17},
                    timed_ ? "Time (ms)" : "Phase", tickStyle(Align::Centre));
    }

private:
    double xOf(double time) const {
        const double span = times_.back() - times_.front();
        return plot_.x + 6 + (plot_.width - 12) * (span > 0 ? (time - times_.front()) / span : 0.5);
    }

    Box plot_;
    std::vector<double> times_;
    bool timed_ = false;
    double low_ = 0;
    double high_ = 0;
    double step_ = 1;
};

void drawSeries(const Pages& pages, const ChartAxes& axes, const ChartSeries& series) {
    cairo_t* cairo = pages.cairo();
    for (std::size_t i = 0; i < series.values.size(); ++i) {
        if (std::isfinite(series.values[i])) {
            cairo_line_to(cairo, axes.xOfPhase(i), axes.yOf(series.values[i]));
        } else {
            cairo_new_sub_path(cairo);
        }
    }
    pages.stroke(series.colour, 1.3);
    for (std::size_t i = 0; i < series.values.size(); ++i) {
        if (!std::isfinite(series.values[i])) continue;
        cairo_arc(cairo, axes.xOfPhase(i), axes.yOf(series.values[i]), 1.4, 0, wholeTurn);
        cairo_fill(cairo);
    }
}

/// One hue from pale to deep, which also prints well in grey.
Rgb shadeOf(Rgb hue, double share) {
    const auto mixed = [&](int channel) {
        return static_cast<std::uint8_t>(
            std::lerp(248.0, 1.0 * channel, std::clamp(share, 0.0, 1.0)));
    };
    return {mixed(hue.red), mixed(hue.green), mixed(hue.blue)};
}

void drawColourBar(const Pages& pages, Box bar, const BullseyeFigure& figure) {
    constexpr int steps = 8;
    for (int i = 0; i < steps; ++i) {
        const Box part = bar.column(i, steps, 0.5);
        cairo_rectangle(pages.cairo(), part.x, part.y, part.width, part.height);
        pages.use(shadeOf(figure.hue, (i + 0.5) / steps));
        cairo_fill(pages.cairo());
    }
    const double y = bar.y + bar.height / 2;
    pages.label({bar.x - 4, y}, numberLabel(figure.pale), tickStyle(Align::Right));
    pages.label({bar.right() + 4, y}, numberLabel(figure.deep), tickStyle(Align::Left));
}

}  // namespace

std::string numberLabel(std::optional<double> value, int decimals) {
    if (!value || !std::isfinite(*value)) return "–";
    const std::string digits = fixed(std::abs(*value), decimals);
    return concat(*value < 0 && parseNumber(digits) != 0.0 ? "−" : "", digits);
}

void drawChart(const Pages& pages, Box box, const PhaseChart& chart) {
    pages.label({box.x, box.y + 6}, chart.title, figureTitle);
    const Box plot{box.x + 20, box.y + 26, box.width - 20, box.height - 48};
    const ChartAxes axes(plot, chart);
    axes.draw(pages);
    for (const int phase : {chart.edPhase, chart.esPhase}) {
        const double x = axes.xOfPhase(phase);
        pages.line({x, plot.y}, {x, plot.bottom()}, ink::muted, 0.3);
        pages.label({x, plot.y - 5}, phase == chart.edPhase ? "ED" : "ES",
                    tickStyle(Align::Centre));
        if (chart.edPhase == chart.esPhase) break;
    }
    double legend = box.right() - 28 * static_cast<double>(chart.series.size());
    for (const ChartSeries& series : chart.series) {
        drawSeries(pages, axes, series);
        if (series.name.empty()) continue;
        pages.panel({legend, box.y + 5, 9, 2}, series.colour);
        pages.label({legend + 12, box.y + 6}, series.name, {7});
        legend += 28;
    }
}

void drawBullseye(const Pages& pages, Box box, const BullseyeFigure& figure) {
    cairo_t* cairo = pages.cairo();
    const double radius = box.width / 2 - 1;
    const ImagePoint centre{box.x + box.width / 2, box.y + 17 + radius};
    pages.label({centre.x, box.y + 6}, figure.title, {8, ink::text, true, Align::Centre});
    for (int i = 0; i < segmentCount; ++i) {
        const int ring = i / 6;
        const double sweep = wholeTurn / (ring == 2 ? 4 : 6);
        const double middle = -wholeTurn / 4 - (i % 6) * sweep;
        const double outer = radius * (1 - 0.29 * ring);
        const double inner = outer - 0.29 * radius;
        const double share = (figure.values[i] - figure.pale) / (figure.deep - figure.pale);
        cairo_arc(cairo, centre.x, centre.y, outer, middle - sweep / 2, middle + sweep / 2);
        cairo_arc_negative(cairo, centre.x, centre.y, inner, middle + sweep / 2,
                           middle - sweep / 2);
        cairo_close_path(cairo);
        pages.use(std::isfinite(share) ? shadeOf(figure.hue, share) : ink::tint);
        cairo_fill_preserve(cairo);
        pages.stroke(ink::paper, 1);
        const double reach = (inner + outer) / 2;
        pages.label({centre.x + reach * std::cos(middle), centre.y + reach * std::sin(middle)},
                    numberLabel(figure.values[i], figure.decimals),
                    {6.5, share > 0.62 ? ink::paper : ink::text, false, Align::Centre});
    }
    drawColourBar(pages, {centre.x - 32, centre.y + radius + 7, 64, 4}, figure);
}

}  // namespace myofield::report
