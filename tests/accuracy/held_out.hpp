#pragma once

#include <QDir>

#include "tests/support/test_support.hpp"

namespace myofield::test {

/// The folders of ACDC's patients whose number is a multiple of 5, in order. They are kept out of
/// all training and tuning.
inline QStringList heldOutFolders() {
    const QDir acdc(QString::fromStdString(dataPath("acdc")));
    QStringList folders;
    for (const QString& patient : acdc.entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        if (patient.toInt() % 5 == 0) folders << acdc.filePath(patient);
    }
    return folders;
}

}  // namespace myofield::test
