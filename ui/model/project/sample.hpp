#pragma once

#include <QString>

namespace myofield::ui {

/// Where the generated beating heart is kept, so that projects made on it find their images.
QString samplePath(const QString& stateFolder);
/// Writes it unless it is there. It takes a second.
void ensureSample(const QString& path);

}  // namespace myofield::ui
