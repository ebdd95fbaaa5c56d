#include "tests/dicom/series.hpp"

#include <QDir>
#include <QFileInfo>

#include <dcmtk/dcmdata/dcdatset.h>
#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcpath.h>
#include <dcmtk/dcmdata/dcpixel.h>
#include <dcmtk/dcmdata/dcpixseq.h>
#include <dcmtk/dcmdata/dcpxitem.h>
#include <dcmtk/dcmdata/dcrleerg.h>
#include <dcmtk/dcmdata/dcuid.h>
#include <dcmtk/dcmjpeg/djencode.h>
#include <dcmtk/dcmjpls/djencode.h>
#include <openjpeg.h>
#include <zip.h>

#include "core/base/error.hpp"
#include "core/formats/dicom/toolkit.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/load.hpp"

namespace myofield::test {
namespace {

void require(const OFCondition& status, const std::string& doing) {
    if (status.bad()) fail("the test could not ", doing, ": ", status.text());
}

/// Encodes through `scratch`, and cuts the frame into two fragments.
void putJpeg2000(DcmDataset& dataset, const std::vector<int>& pixels, const std::string& scratch) {
    opj_image_cmptparm_t plane{.dx = 1, .dy = 1, .w = seriesColumns, .h = seriesRows, .prec = 16};
    opj_image_t* image = opj_image_create(1, &plane, OPJ_CLRSPC_GRAY);
    image->x1 = seriesColumns;
    image->y1 = seriesRows;
    std::copy(pixels.begin(), pixels.end(), image->comps[0].data);
    opj_cparameters_t parameters;
    opj_set_default_encoder_parameters(&parameters);
    parameters.numresolution = 2;
    opj_codec_t* codec = opj_create_compress(OPJ_CODEC_J2K);
    opj_stream_t* stream = opj_stream_create_default_file_stream(scratch.c_str(), OPJ_FALSE);
    opj_setup_encoder(codec, &parameters, image);
    opj_start_compress(codec, image, stream);
    opj_encode(codec, stream);
    opj_end_compress(codec, stream);
    opj_stream_destroy(stream);
    opj_destroy_codec(codec);
    opj_image_destroy(image);

    const std::string code = io::readFile(scratch);
    auto* fragments = new DcmPixelSequence(DCM_PixelSequenceTag);
    for (const std::string& part : {std::string(), code.substr(0, 40), code.substr(40)}) {
        auto* item = new DcmPixelItem(DCM_PixelItemTag);
        item->putUint8Array(reinterpret_cast<const Uint8*>(part.data()), part.size());
        fragments->insert(item);
    }
    auto* element = new DcmPixelData(DCM_PixelData);
    element->putOriginalRepresentation(EXS_JPEG2000LosslessOnly, nullptr, fragments);
    dataset.insert(element, OFTrue);
}

void save(const DicomFile& source, const std::string& path) {
    DcmFileFormat file;
    DcmDataset& dataset = *file.getDataset();
    for (const auto& [tag, value] : source.tags) {
        DcmPathProcessor processor;
        require(processor.applyPathWithValue(&dataset, concat(tag, '=', value).c_str()),
                "set " + tag);
    }
    const std::vector<Uint16> words(source.pixels.begin(), source.pixels.end());
    if (!words.empty()) dataset.putAndInsertUint16Array(DCM_PixelData, words.data(), words.size());
    const E_TransferSyntax syntax = DcmXfer(source.syntax.c_str()).getXfer();
    if (syntax == EXS_JPEG2000LosslessOnly) putJpeg2000(dataset, source.pixels, path);
    require(dataset.chooseRepresentation(syntax, nullptr), "encode " + source.syntax);
    require(file.saveFile(path.c_str(), syntax), "write " + path);
}

}  // namespace

PatientPoint originAt(double depthMm) {
    return PatientPoint{-20, 30, 40} + depthMm * Vector3{-0.48, 0.64, 0.6};
}

std::string positionText(double depthMm) {
    const PatientPoint origin = originAt(depthMm);
    return concat(origin.x, '\\', origin.y, '\\', origin.z);
}

Series makeCine(int slices, int phases, int seriesNumber) {
    const Volume<float> pixels = cinePixels(slices, phases);
    Series series;
    for (int i = 0; i < slices * phases; ++i) {
        const int slice = i / phases;
        const int phase = i % phases;
        const ImageView<const float> frame = pixels.frame(slice, phase);
        series.push_back({concat("series", seriesNumber, '-', slice, '-', phase, ".dcm"),
                          slice,
                          phase,
                          {{"SOPClassUID", UID_MRImageStorage},
                           {"SOPInstanceUID", concat("2.25.7.", seriesNumber, '.', i)},
                           {"StudyInstanceUID", "2.25.5"},
                           {"SeriesInstanceUID", concat("2.25.6.", seriesNumber)},
                           {"FrameOfReferenceUID", concat("2.25.8.", i)},
                           {"SeriesNumber", concat(seriesNumber)},
                           {"InstanceNumber", concat(i + 1)},
                           {"Modality", "MR"},
                           {"PatientID", "A"},
                           {"SeriesDescription", "cine"},
                           {"TriggerTime", concat(50 * phase)},
                           {"CardiacNumberOfImages", concat(phases)},
                           {"ImagePositionPatient", positionText(10 * slice)},
                           {"ImageOrientationPatient", R"(0.8\0.6\0\-0.36\0.48\-0.8)"},
                           {"PixelSpacing", R"(1.5\1.5)"},
                           {"SliceThickness", "6"},
                           {"Rows", concat(seriesRows)},
                           {"Columns", concat(seriesColumns)},
                           {"SamplesPerPixel", "1"},
                           {"PhotometricInterpretation", "MONOCHROME2"},
                           {"BitsAllocated", "16"},
                           {"BitsStored", "16"},
                           {"HighBit", "15"},
                           {"PixelRepresentation", "0"}},
                          {frame.begin(), frame.end()}});
    }
    return series;
}

DicomFile enhancedFile(const Series& frames, const std::string& phaseAttribute) {
    DicomFile file{.name = "enhanced.dcm", .tags = frames.front().tags};
    const std::string shared = "SharedFunctionalGroupsSequence[0].";
    for (const auto& [group, tag] :
         {std::pair("PlaneOrientationSequence[0].", "ImageOrientationPatient"),
          std::pair("PixelMeasuresSequence[0].", "PixelSpacing")}) {
        file.tags[concat(shared, group, tag)] = file.tags.extract(tag).mapped();
    }
    for (const char* tag : {"ImagePositionPatient", "TriggerTime", "CardiacNumberOfImages"}) {
        file.tags.erase(tag);
    }
    file.tags["SOPClassUID"] = UID_EnhancedMRImageStorage;
    file.tags["NumberOfFrames"] = concat(frames.size());
    for (int index = 0; const DicomFile& frame : frames) {
        const std::string own = concat("PerFrameFunctionalGroupsSequence[", index++, "].");
        file.tags[own + "PlanePositionSequence[0].ImagePositionPatient"] =
            frame.tags.at("ImagePositionPatient");
        file.tags[own + phaseAttribute] = concat(frame.phase + 1);
        file.tags[own + "PixelValueTransformationSequence[0].RescaleIntercept"] = concat(-index);
        for (const int value : frame.pixels) file.pixels.push_back(value + index);
    }
    return file;
}

Series onlySlice(Series series, int slice) {
    std::erase_if(series, [&](const DicomFile& file) { return file.slice != slice; });
    return series;
}

Series withTags(Series series, const std::map<std::string, std::string>& tags) {
    for (DicomFile& file : series) {
        for (const auto& [tag, value] : tags) file.tags[tag] = value;
    }
    return series;
}

Series operator+(Series first, const Series& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Folder::Folder(const Series& series) {
    dicom::prepareToolkit();
    DcmRLEEncoderRegistration::registerCodecs();
    DJEncoderRegistration::registerCodecs();
    DJLSEncoderRegistration::registerCodecs();
    add(series);
}

void Folder::add(const Series& series) const {
    for (const DicomFile& file : series) {
        write(file.name, "");
        save(file, path(file.name));
    }
}

std::string Folder::path(const std::string& name) const {
    return concat(folder_.path().toStdString(), '/', name);
}

std::string Folder::read(const std::string& name) const {
    return io::readFile(path(name));
}

void Folder::write(const std::string& name, const std::string& bytes) const {
    QFile file(QString::fromStdString(path(name)));
    QDir().mkpath(QFileInfo(file).path());
    if (!file.open(QFile::WriteOnly) || file.write(bytes.data(), std::ssize(bytes)) < 0) {
        fail("the test could not write ", name);
    }
}

std::string Folder::zip(const std::map<std::string, std::string>& files) const {
    std::string target = path("study.zip");
    zip_t* archive = zip_open(target.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const auto& [name, bytes] : files) {
        zip_file_add(archive, name.c_str(),
                     zip_source_buffer(archive, bytes.data(), bytes.size(), 0), ZIP_FL_ENC_UTF_8);
    }
    if (zip_close(archive) != 0) fail("the test could not write a zip");
    return target;
}

Study Folder::load() const {
    return load::loadStudy(path(), {}, 2);
}

Volume<float> cinePixels(int slices, int phases) {
    Volume<float> pixels({seriesColumns, seriesRows, slices, phases});
    for (int frame = 0; frame < slices * phases; ++frame) {
        for (int i = 0; i < seriesColumns * seriesRows; ++i) {
            const int x = i % seriesColumns;
            const int y = i / seriesColumns;
            pixels(x, y, frame / phases, frame % phases) =
                static_cast<float>(valueAt(x, y, frame / phases, frame % phases));
        }
    }
    return pixels;
}

QString warningsOf(const Stack& stack) {
    return QString::fromStdString(join(stack.warnings, "\n"));
}

}  // namespace myofield::test
