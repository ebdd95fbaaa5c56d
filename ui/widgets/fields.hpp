#pragma once

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QWheelEvent>

namespace myofield::ui {

/// A field that lets the wheel scroll its panel, unless it has the focus.
template <class Field>
class CalmField : public Field {
public:
    explicit CalmField(const QString& name) {
        this->setObjectName(name);
        this->setFocusPolicy(Qt::StrongFocus);
    }

protected:
    void wheelEvent(QWheelEvent* event) override {
        this->hasFocus() ? Field::wheelEvent(event) : event->ignore();
    }
};

class ChoiceField : public CalmField<QComboBox> {
public:
    explicit ChoiceField(const QString& name) : CalmField(name) {
        setFocusPolicy(Qt::TabFocus);
        setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    }
};

/// Shows no more decimals than its value needs, and reports a value once it is typed in full.
class NumberField : public CalmField<QDoubleSpinBox> {
public:
    NumberField(const QString& name, double minimum, double maximum, int decimals)
        : CalmField(name) {
        setDecimals(decimals);
        setRange(minimum, maximum);
        setKeyboardTracking(false);
        setMinimumWidth(60);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        setLocale(QLocale::c());
    }

    QString textFromValue(double value) const override {
        return QString::number(value, 'f', QLocale::FloatingPointShortest);
    }
};

}  // namespace myofield::ui
