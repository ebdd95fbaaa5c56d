#include "ui/project/sample.hpp"

#include <QDir>

#include "core/io/nifti.hpp"
#include "core/io/output.hpp"
#include "core/study/phantom.hpp"
#ifdef MYOFIELD_WITH_DICOM
#include "core/dicom/cine_writer.hpp"
#endif

namespace myofield::ui {

QString samplePath(const QString& stateFolder) {
    return stateFolder + "/sample";
}

void ensureSample(const QString& path) {
    if (QFileInfo(path).isFile() || !QDir(path).isEmpty()) return;
    const std::shared_ptr<const Stack> stack = study::makePhantom().stack;
    const std::string place = path.toStdString();
    io::OutputSet output;
#ifdef MYOFIELD_WITH_DICOM
    output.addFolder(place);
    dicom::writeCine(*stack, output.stageFolder(place));
#else
    output.addFolder(QFileInfo(path).path().toStdString());
    output.add(place,
               io::encodeNifti(place, stack->pixels, stack->geometry, io::phaseStepMs(*stack)));
#endif
    output.commit();
}

}  // namespace myofield::ui
