#include <dcmtk/dcmdata/dcuid.h>

#include "core/base/error.hpp"
#include "core/formats/dicom/reports.hpp"
#include "core/formats/dicom/result_header.hpp"
#include "core/formats/dicom/writing.hpp"

namespace myofield::dicom {

std::string encapsulatePdf(const Stack& stack, const std::string& pdf) {
    SourceImages images(stack);
    DcmFileFormat file;
    DcmItem& document = *file.getDataset();
    images.describeDocument(document);
    putAll(document, {{DCM_SOPClassUID, UID_EncapsulatedPDFStorage},
                      {DCM_Modality, "DOC"},
                      {DCM_SeriesNumber, "9003"},
                      {DCM_SeriesDescription, "Myofield report"},
                      {DCM_ConversionType, "WSD"},
                      {DCM_AcquisitionDateTime, ""},
                      {DCM_BurnedInAnnotation, "YES"},  // its pages name the patient
                      {DCM_DocumentTitle, "Myofield report, for research only"},
                      {DCM_MIMETypeOfEncapsulatedDocument, "application/pdf"},
                      {DCM_EncapsulatedDocumentLength, concat(pdf.size())}});
    addCode(document, DCM_ConceptNameCodeSequence, "DCM", "126000", "Imaging Measurement Report");
    for (const auto& series : images.bySeries(0, stack.pixels.phases() - 1)) {
        addInstances(document, DCM_SourceInstanceSequence, series);
    }
    const OFCondition status = document.putAndInsertUint8Array(
        DCM_EncapsulatedDocument, reinterpret_cast<const Uint8*>(pdf.data()), pdf.size());
    if (status.bad()) fail("cannot store the PDF: ", status.text());
    return encodeFile(file, EXS_LittleEndianExplicit);
}

}  // namespace myofield::dicom
