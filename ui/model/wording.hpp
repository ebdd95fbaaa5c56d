#pragma once

#include <QStringList>

#include <algorithm>
#include <string>

namespace myofield::ui {

inline QString qt(const std::string& text) {
    return QString::fromStdString(text);
}

/// Starts each line with a capital. The core words its messages for the middle of a line, and a
/// path at their start stays as it is.
inline QString capitalised(const QString& text) {
    QStringList lines = text.split('\n');
    for (QString& line : lines) {
        const bool startsWithWord = std::ranges::all_of(
            line.section(' ', 0, 0), [](QChar letter) { return letter.isLetter(); });
        if (startsWithWord) line = line.left(1).toUpper() + line.mid(1);
    }
    return lines.join('\n');
}

}  // namespace myofield::ui
