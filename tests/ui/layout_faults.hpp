#pragma once

#include <QStringList>
#include <QWidget>

namespace myofield::test {

/// A line for each visible widget in `window` that sticks out of its parent, overlaps a neighbour
/// or has too little room for its text. Content that scrolls up and down is no fault.
QStringList layoutFaults(const QWidget& window);

}  // namespace myofield::test
