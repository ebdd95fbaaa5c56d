#pragma once

#include <QDir>

#include "tests/support/test_support.hpp"

namespace myofield::test {

/// ACDC's patients whose number is a multiple of 5 are kept out of all training and tuning.
inline bool isHeldOut(const QString& patient) {
    return patient.toInt() % 5 == 0;
}

/// Their folders, in order.
inline QStringList heldOutFolders() {
    const QDir acdc(QString::fromStdString(dataPath("acdc")));
    QStringList folders;
    for (const QString& patient : acdc.entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        if (isHeldOut(patient)) folders << acdc.filePath(patient);
    }
    return folders;
}

}  // namespace myofield::test
