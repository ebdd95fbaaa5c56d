#pragma once

#include <string>
#include <vector>

#include "core/work/report/pdf/pages.hpp"

namespace myofield::report {

/// With a true minus sign, and a dash for a value that is absent or NaN.
std::string numberLabel(std::optional<double> value, int decimals = 0);

struct ChartSeries {
    std::string name;
    std::vector<double> values;  ///< by phase; NaN leaves a gap
    Rgb colour;
};

/// Curves over the heartbeat.
struct PhaseChart {
    std::string title;
    std::vector<ChartSeries> series;
    std::vector<double> timesMs;  ///< without them the axis counts phases from 1
    int edPhase = 0;
    int esPhase = 0;
};

void drawChart(const Pages& pages, Box box, const PhaseChart& chart);

struct BullseyeFigure {
    std::string title;
    std::vector<double> values;  ///< of segments 1 to 16; NaN stays blank
    double pale = 0;             ///< the values at the two ends of the colour bar
    double deep = 1;
    Rgb hue;
    int decimals = 0;
};

/// As seen from the apex: anterior at the top and the septum on the left.
void drawBullseye(const Pages& pages, Box box, const BullseyeFigure& figure);

}  // namespace myofield::report
