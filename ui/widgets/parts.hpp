#pragma once

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>

#include <functional>

#include "ui/model/wording.hpp"

// The pieces of a side panel. Labels show their text as it is, never as HTML.
namespace myofield::ui {

/// A column without margins.
QVBoxLayout* column(QWidget* owner = nullptr, int spacing = 8);
QHBoxLayout* row(QWidget* owner = nullptr, int spacing = 6);

/// `role` names a rule of the style sheet.
QLabel* plainLabel(const QString& text, const char* role = "");
QLabel* heading(const QString& text);
/// Muted, and wrapped.
QLabel* note(const QString& text = {});
/// A tooltip that shows `text` as it is.
QString plainTip(const QString& text);

/// Each button's object name is its text. The icon's name may be empty.
QPushButton* button(const QString& text, const QString& iconName, std::function<void()> clicked);
/// The panel's main action.
QPushButton* primaryButton(const QString& text, const QString& iconName,
                           std::function<void()> clicked);
QToolButton* iconButton(const QString& text, const QString& iconName,
                        std::function<void()> clicked);

/// A title that shows or hides `content` when clicked.
QWidget* fold(const QString& title, QWidget* content, bool open = false);

}  // namespace myofield::ui
