#pragma once

#include <QWidget>

#include "checks/timings/measurements.hpp"

class QChartView;
class QLabel;
class QLogValueAxis;

namespace myofield::ui {

/// One benchmark's time against size, on logarithmic axes: a colour for each variant, dashed for
/// the CPU and solid for the GPU.
class SizePlot : public QWidget {
public:
    SizePlot();

    /// Plots those of `cases` that belong to `benchmark` and have a size in pixels.
    void plot(const std::vector<timings::Case>& cases, const std::string& benchmark);

private:
    QChartView* view_;
    QLabel* empty_;
    QLogValueAxis* size_;
    QLogValueAxis* time_;
};

}  // namespace myofield::ui
