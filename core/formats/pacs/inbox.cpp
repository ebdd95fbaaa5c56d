#include "core/formats/pacs/inbox.hpp"

#include <dcmtk/dcmdata/dcfilefo.h>

#include "core/base/error.hpp"
#include "core/formats/dicom/label_readers.hpp"
#include "core/formats/dicom/limits.hpp"
#include "core/formats/dicom/tags.hpp"
#include "core/formats/dicom/toolkit.hpp"

namespace myofield::dicom::net {

std::vector<Proposal> storageProposals() {
    const std::vector<const char*> lossless{
        UID_JPEGProcess14SV1TransferSyntax, UID_JPEGProcess14TransferSyntax,
        UID_JPEGLSLosslessTransferSyntax,   UID_JPEG2000LosslessOnlyTransferSyntax,
        UID_RLELosslessTransferSyntax,      UID_DeflatedExplicitVRLittleEndianTransferSyntax,
        UID_BigEndianExplicitTransferSyntax};
    const std::vector<const char*> lossy{UID_JPEG2000TransferSyntax, UID_JPEGLSLossyTransferSyntax,
                                         UID_JPEGProcess2_4TransferSyntax,
                                         UID_JPEGProcess1TransferSyntax};
    std::vector<Proposal> proposals;
    std::set<std::string> named;
    // A context carries one syntax. These classes get one for each, so that images come as stored.
    for (const char* sopClass : {UID_MRImageStorage, UID_EnhancedMRImageStorage, UID_CTImageStorage,
                                 UID_SecondaryCaptureImageStorage}) {
        named.insert(sopClass);
        proposals.push_back({.sopClass = sopClass, .incoming = true});
        for (const char* syntax : lossless) proposals.push_back({sopClass, {syntax}, true});
        for (const char* syntax : lossy) proposals.push_back({sopClass, {syntax}, true});
    }
    // One object of a class that is missing here would fail the whole study.
    std::vector<const char*> others{UID_SegmentationStorage,
                                    labelMapSegmentationClass,
                                    UID_RTStructureSetStorage,
                                    UID_ParametricMapStorage,
                                    UID_RealWorldValueMappingStorage,
                                    UID_MRSpectroscopyStorage,
                                    UID_EnhancedMRColorImageStorage,
                                    UID_LegacyConvertedEnhancedMRImageStorage,
                                    UID_RawDataStorage,
                                    "1.3.12.2.1107.5.9.1",  // Siemens's and Philips's own
                                    "1.3.46.670589.11.0.0.12.1",
                                    "1.3.46.670589.11.0.0.12.2",
                                    "1.3.46.670589.11.0.0.12.4"};
    others.insert(others.end(), dcmShortSCUStorageSOPClassUIDs,
                  dcmShortSCUStorageSOPClassUIDs + numberOfDcmShortSCUStorageSOPClassUIDs);
    for (const char* sopClass : others) {
        if (!named.insert(sopClass).second) continue;
        Proposal& proposal =
            proposals.emplace_back(Proposal{.sopClass = sopClass, .incoming = true});
        // The server picks one syntax for all objects of the class, so none may be lossy.
        proposal.syntaxes.insert(proposal.syntaxes.end(), lossless.begin(), lossless.end());
    }
    return proposals;
}

Inbox::Inbox(io::NewFolder& folder, std::string studyUid, std::set<std::string> seriesUids)
    : folder_(folder), studyUid_(std::move(studyUid)), seriesUids_(std::move(seriesUids)) {}

void Inbox::take(Association& association, const Message& request) {
    const bool kept = keep(association.receiveData(request));
    if (!kept) ++refused_;

    const T_DIMSE_C_StoreRQ& asked = request.command.msg.CStoreRQ;
    T_DIMSE_Message answer{DIMSE_C_STORE_RSP};
    T_DIMSE_C_StoreRSP& response = answer.msg.CStoreRSP;
    response = {.MessageIDBeingRespondedTo = asked.MessageID,
                .DataSetType = DIMSE_DATASET_NULL,
                .opts = O_STORE_AFFECTEDSOPCLASSUID | O_STORE_AFFECTEDSOPINSTANCEUID};
    response.DimseStatus = kept ? STATUS_Success : STATUS_STORE_Refused_NotAuthorized;
    OFStandard::strlcpy(response.AffectedSOPClassUID, asked.AffectedSOPClassUID, sizeof(DIC_UI));
    OFStandard::strlcpy(response.AffectedSOPInstanceUID, asked.AffectedSOPInstanceUID,
                        sizeof(DIC_UI));
    association.send(request.context, answer);
}

bool Inbox::keep(const std::string& bytes) {
    DcmFileFormat file;
    withContext("an object that it sent cannot be read", [&] { parseFile(bytes, file); });
    DcmDataset& dataset = *file.getDataset();
    if (textOf(dataset, DCM_StudyInstanceUID) != studyUid_) return false;
    if (!seriesUids_.empty() && !seriesUids_.contains(textOf(dataset, DCM_SeriesInstanceUID))) {
        return false;
    }
    if (!instances_.insert(textOf(dataset, DCM_SOPInstanceUID)).second) return true;
    if (instances_.size() > maxFiles) fail("it sends more than ", maxFiles, " files");
    const std::string number = std::to_string(instances_.size());
    folder_.add(concat(std::string(6 - number.size(), '0'), number, ".dcm"), bytes);
    return true;
}

}  // namespace myofield::dicom::net
