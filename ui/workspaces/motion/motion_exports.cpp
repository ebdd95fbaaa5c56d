#include "ui/workspaces/motion/motion_exports.hpp"

#include "core/base/error.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/methods/motion/lattice_file.hpp"

namespace myofield::ui {
namespace {

using CineWriter = void (*)(const TrackedCine& cine, int phase, const std::string& path);

void writeDisplacement(const TrackedCine& cine, int phase, const std::string& path) {
    io::checkNiftiOutput(path);
    const motion::DenseField field = cine.tracking.fields.at(phase).dense();
    io::writeFile(path,
                  io::encodeDisplacement(path, field.x, field.y, field.z, cine.stack->geometry));
}

void writeLattices(const TrackedCine& cine, int /*phase*/, const std::string& path) {
    io::writeFile(path, motion::encodeLattices(cine.tracking.fields));
}

void writeStrain(const TrackedCine& cine, int /*phase*/, const std::string& path) {
    if (cine.strain.empty()) {
        fail("there is no strain to export: it needs contours of the wall");
    }
    io::writeFile(path, strain::toCsv(cine.strain, cine.stack->phaseTimesMs));
}

void writeCarriedLabels(const TrackedCine& cine, int /*phase*/, const std::string& path) {
    if (cine.labels.empty()) fail("there are no contours to export: draw one, and track again");
    io::checkNiftiOutput(path);
    io::writeNifti(path, strain::trackedLabels(cine.tracking, cine.labels, cine.strain),
                   cine.stack->geometry, io::phaseStepMs(*cine.stack));
}

}  // namespace

std::vector<Export> motionExports(const Session& session,
                                  const std::shared_ptr<const TrackedCine>& latest) {
    const auto writing = [&](CineWriter write) {
        return [&session, &latest, write]() -> Export::Writer {
            if (!latest) fail("there is nothing to export yet: press Track first");
            return [write, cine = latest, phase = session.view.phase()](const std::string& path) {
                write(*cine, phase, path);
            };
        };
    };
    return {{"Displacement to this phase (NIfTI)", ".nii.gz", writing(writeDisplacement)},
            {"Fields of all phases (lattice)", ".lattice", writing(writeLattices)},
            {"Strain (CSV)", ".csv", writing(writeStrain)},
            {"Tracked labels (NIfTI)", ".nii.gz", writing(writeCarriedLabels)}};
}

}  // namespace myofield::ui
