#include <filesystem>

#include "core/base/error.hpp"
#include "core/formats/csv/contours_reader.hpp"
#include "core/formats/dicom/label_readers.hpp"
#include "core/formats/dicom/limits.hpp"
#include "core/formats/dicom/toolkit.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/formats/nrrd/nrrd_labels.hpp"
#include "core/work/exports/label_import.hpp"

namespace myofield::exports {
namespace {

/// More than any atlas has, and fewer than the greys of an image.
constexpr std::size_t mostForeignLabels = 128;

ForeignLabels labelsOfArray(const Stack& array) {
    ForeignLabels file{array.pixels.extent(), array.geometry};
    Image<std::uint16_t> frame(file.extent.columns, file.extent.rows);
    for (int phase = 0; phase < file.extent.phases; ++phase) {
        for (int slice = 0; slice < file.extent.slices; ++slice) {
            std::ranges::transform(array.pixels.frame(slice, phase), frame.begin(), wholeLabel);
            file.addSlice(slice, phase, frame);
        }
    }
    return file;
}

ForeignLabels labelsOfOtherFile(const std::string& path) {
    if (io::readableSize(path) > dicom::maxFileBytes) {
        fail("it is larger than ", dicom::maxFileBytes >> 30, " GiB");
    }
    const std::string start = io::readFile(path, dicom::signatureBytes);
    if (io::looksLikeNrrd(start)) return io::readNrrdLabels(io::readFile(path));
    if (dicom::looksLikeDicom(start)) return dicom::readLabels(io::readFile(path));
    if (io::looksLikeContoursCsv(start)) return io::readContoursCsv(io::readFile(path));
    fail("it is neither NIfTI, NRRD, a DICOM SEG or RTSTRUCT, nor a CSV of contours");
}

}  // namespace

ForeignLabels readForeignLabels(const std::string& path) {
    std::error_code ignored;
    const bool folder = std::filesystem::is_directory(path, ignored);
    if (!folder) io::readableSize(path);
    const std::optional<Stack> array =
        !folder && io::isNifti(path) ? std::optional(io::readNifti(path)) : std::nullopt;
    return withContext(path, [&] {
        ForeignLabels file = array    ? labelsOfArray(*array)
                             : folder ? dicom::readLabelFolder(path)
                                      : labelsOfOtherFile(path);
        if (file.names.empty()) fail("nothing is labelled in it");
        if (file.names.size() > mostForeignLabels) {
            fail("it holds ", file.names.size(), " values, so it is an image rather than labels");
        }
        return file;
    });
}

}  // namespace myofield::exports
