#pragma once

#include <QCheckBox>

namespace myofield::ui {

/// Its object name is its text. A click on it leaves the keys with the image.
inline QCheckBox* checkBox(const QString& text) {
    auto* box = new QCheckBox(text);
    box->setObjectName(text);
    box->setFocusPolicy(Qt::TabFocus);
    return box;
}

}  // namespace myofield::ui
