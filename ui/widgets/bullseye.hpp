#pragma once

#include <QWidget>

#include "ui/model/pictures.hpp"

namespace myofield::ui {

/// The 16 segments of the LV as seen from the apex, with a colour bar.
class Bullseye : public QWidget {
public:
    struct Scale {
        double low = 0;
        double high = 1;
        QString unit;
        int decimals = 0;
        ColourMap map = ColourMap::Sequential;
    };

    Bullseye();

    /// In the AHA's order: 6 basal, 6 mid and 4 apical, each ring from anterior through the
    /// septum. A segment that is NaN or missing stays blank.
    void setValues(std::vector<double> values, Scale scale);
    const std::vector<double>& values() const { return values_; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<double> values_;
    Scale scale_;
};

}  // namespace myofield::ui
