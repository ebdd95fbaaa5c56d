#include "tests/accuracy/public_sets.hpp"

#include <QDir>
#include <QFile>
#include <QTextStream>

#include <cstdio>

#include "core/base/contours.hpp"
#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/formats/load.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "tests/support/test_support.hpp"

namespace myofield::test {
namespace {

template <class T>
Volume<T> asTwoPhases(const Volume<T>& first, const Volume<T>& second) {
    Extent extent = first.extent();
    extent.phases = 2;
    Volume<T> both(extent);
    std::copy(second.begin(), second.end(), std::copy(first.begin(), first.end(), both.begin()));
    return both;
}

Patient readAcdc(const std::string& folder) {
    Stack stack = io::readNifti(folder + "/ED.nii.gz");
    stack.pixels = asTwoPhases(stack.pixels, io::readNifti(folder + "/ES.nii.gz").pixels);
    return {.stack = std::make_shared<const Stack>(std::move(stack)),
            .labels = asTwoPhases(io::readNiftiLabels(folder + "/ED_seg.nii.gz"),
                                  io::readNiftiLabels(folder + "/ES_seg.nii.gz"))};
}

Contour readContour(const QString& path) {
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly)) fail("cannot read ", path.toStdString());
    QTextStream text(&file);
    Contour contour;
    for (ImagePoint point; (text >> point.x >> point.y).status() == QTextStream::Ok;) {
        contour.push_back({point.x - 1, point.y - 1});
    }
    return contour;
}

Patient readSunnybrook(const std::string& folder) {
    Patient patient{.stack = load::loadStudy(folder + "/dicom").stacks.front()};
    const std::vector<FrameSource>& sources = patient.stack->sources;
    patient.labels = LabelVolume(patient.stack->pixels.extent());
    const QDir contours(QString::fromStdString(folder + "/contours"));
    // Outer ones first, as the inner are filled over them.
    for (const QString& name :
         contours.entryList({"*-ocontour-*"}) + contours.entryList({"*-icontour-*"})) {
        const std::string image = concat("/", name.section('-', 2, 2).toInt(), ".dcm");
        const auto source =
            std::find_if(sources.begin(), sources.end(),
                         [&](const FrameSource& one) { return ("/" + one.file).ends_with(image); });
        if (source == sources.end()) fail("no frame for the contour ", name.toStdString());
        const auto index = static_cast<int>(source - sources.begin());
        const DrawnContour drawn{{index % patient.labels.slices(), index / patient.labels.slices()},
                                 name.contains("ocontour"),
                                 readContour(contours.filePath(name))};
        fillPolygon(drawn.points, drawn.outer ? LvMyocardium : LvCavity,
                    patient.labels.frame(drawn.frame.slice, drawn.frame.phase));
        patient.contours.push_back(drawn);
    }
    return patient;
}

std::vector<Patient> readSet(const std::string& set, Patient (*read)(const std::string&),
                             const QStringList& names = {}) {
    std::vector<Patient> patients;
    if (dataPath(set).empty()) return patients;
    const QDir folder(QString::fromStdString(dataPath(set)));
    for (const QString& name : folder.entryList(names, QDir::Dirs | QDir::NoDotAndDotDot)) {
        patients.push_back(read(folder.filePath(name).toStdString()));
        patients.back().name = name.toStdString();
    }
    return patients;
}

}  // namespace

const std::vector<Patient>& acdcPatients() {
    static const std::vector<Patient> patients = readSet("acdc", readAcdc, {"*0", "*5"});
    return patients;
}

const std::vector<Patient>& sunnybrookPatients() {
    static const std::vector<Patient> patients = readSet("sunnybrook", readSunnybrook);
    return patients;
}

std::optional<ImagePoint> deepestPoint(MaskView labels, Label label) {
    const Image<float> depth = signedDistance(maskOfLabel(labels, label));
    const auto index =
        static_cast<int>(std::max_element(depth.begin(), depth.end()) - depth.begin());
    if (depth[index] <= 0) return std::nullopt;
    const int row = index / labels.columns;
    return ImagePoint{static_cast<double>(index % labels.columns), static_cast<double>(row)};
}

analysis::Request clickedRequest(const Patient& patient) {
    const LabelVolume& labels = patient.labels;
    // Sunnybrook's diastolic contours lie in the first phase, or in one just before it.
    for (int back = 0; back < labels.phases(); ++back) {
        const int phase = (labels.phases() - back) % labels.phases();
        std::vector<analysis::Click> centres;
        for (int slice = 0; slice < labels.slices(); ++slice) {
            const auto centre = centroid(maskOfLabel(labels.frame(slice, phase), LvCavity));
            if (centre) centres.push_back({*centre, slice});
        }
        if (centres.empty()) continue;
        analysis::Request request{.stack = patient.stack, .lv = centres[centres.size() / 2]};
        const int slice = request.lv->slice;
        if (const auto point = deepestPoint(labels.frame(slice, phase), RvCavity))
            request.rv = {*point, slice};
        return request;
    }
    fail(patient.name, " has no labels");
}

void printRow(const std::string& what, const std::string& figures) {
    std::printf("| %s | %s |\n", what.c_str(), figures.c_str());
    std::fflush(stdout);
}

}  // namespace myofield::test
