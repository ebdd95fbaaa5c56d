#pragma once

#include <QWidget>

#include "core/heart/strain/strain.hpp"

class QComboBox;
class QLabel;

namespace myofield::ui {

class Bullseye;
class LineChart;
class ViewState;

/// Strain curves, global or of one segment, over a bullseye of the peaks.
class StrainPanel : public QWidget {
public:
    explicit StrainPanel(ViewState& view);
    void setStrain(strain::Strain strain);
    bool hasStrain() const;

private:
    void refresh();
    void refreshBullseye();

    strain::Strain strain_;
    QLabel* peaks_;
    QComboBox* region_;
    QComboBox* quantity_;
    std::array<LineChart*, 3> charts_;  ///< one for each quantity
    QComboBox* direction_;
    Bullseye* bullseye_;
};

}  // namespace myofield::ui
