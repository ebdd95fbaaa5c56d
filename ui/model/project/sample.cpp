#include "ui/model/project/sample.hpp"

#include <QDir>

#include "core/formats/dicom/cine_writer.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/phantom/phantom.hpp"

namespace myofield::ui {

QString samplePath(const QString& stateFolder) {
    return stateFolder + "/sample";
}

void ensureSample(const QString& path) {
    if (QFileInfo(path).isFile() || !QDir(path).isEmpty()) return;
    const std::shared_ptr<const Stack> stack = study::makePhantom().stack;
    const std::string place = path.toStdString();
    io::OutputSet output;
    output.addFolder(place);
    dicom::writeCine(*stack, output.stageFolder(place));
    output.commit();
}

}  // namespace myofield::ui
