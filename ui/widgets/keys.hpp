#pragma once

#include <QAbstractButton>
#include <QShortcut>

#include <functional>

namespace myofield::ui {

/// A key that works anywhere in the window while `owner` is visible and enabled.
inline void addKey(QWidget* owner, const QKeySequence& key, std::function<void()> action) {
    QObject::connect(new QShortcut(key, owner), &QShortcut::activated, owner, std::move(action));
}

/// Clicks at once. A button's own shortcut waits for an animation, and loses repeats.
inline void addKey(QAbstractButton* button, const QKeySequence& key) {
    addKey(button, key, [button] { button->click(); });
}

}  // namespace myofield::ui
