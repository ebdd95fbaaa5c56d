#include <dcmtk/dcmdata/dccodec.h>
#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcxfer.h>

#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/formats/dicom/container.hpp"
#include "core/formats/dicom/limits.hpp"
#include "core/formats/dicom/pixels.hpp"
#include "core/formats/dicom/tags.hpp"
#include "core/formats/dicom/toolkit.hpp"
#include "core/formats/pacs/association.hpp"

namespace myofield::dicom::net {
namespace {

/// A file to send. It is read again when its turn comes, so that one at a time is in memory.
struct Parcel {
    std::shared_ptr<const Container> container;
    Container::Entry entry;
    std::string sopClass;
    E_TransferSyntax syntax = EXS_Unknown;

    std::string name() const { return container->root() + entry.name; }
    void read(DcmFileFormat& file) const {
        if (entry.bytes > maxFileBytes) fail("it is larger than ", maxFileBytes >> 30, " GiB");
        parseFile(container->read(entry, entry.bytes), file);
    }
};

/// Fills in the class and syntax. False for what is no DICOM object.
bool identify(Parcel& parcel) {
    if (!looksLikeDicom(parcel.container->read(parcel.entry, signatureBytes))) return false;
    DcmFileFormat file;
    parcel.read(file);
    DcmDataset& dataset = *file.getDataset();
    if (dataset.tagExists(DCM_DirectoryRecordSequence)) return false;
    parcel.sopClass = textOf(dataset, DCM_SOPClassUID);
    parcel.syntax = dataset.getOriginalXfer();
    for (const std::string& uid : {parcel.sopClass, textOf(dataset, DCM_SOPInstanceUID)}) {
        if (uid.empty() || uid.size() > 64) fail("it has no valid SOP class and instance UID");
    }
    return true;
}

std::vector<Parcel> gatherParcels(const std::vector<std::string>& inputs, const Observer& observer,
                                  std::vector<std::string>& warnings) {
    std::vector<Parcel> parcels;
    int others = 0;
    for (const std::string& input : inputs) {
        const std::shared_ptr<const Container> container =
            withContext(input, [&] { return openContainer(input); });
        for (const auto& [file, reason] : container->skipped()) {
            warnings.push_back(concat("Skipped ", container->root(), file, ": ", reason, "."));
        }
        const std::size_t before = parcels.size();
        for (const Container::Entry& entry : container->entries()) {
            if (observer.cancelled && observer.cancelled()) fail("cancelled");
            Parcel parcel{container, entry};
            if (withContext(parcel.name(), [&] { return identify(parcel); })) {
                parcels.push_back(std::move(parcel));
            } else {
                ++others;
            }
        }
        if (parcels.size() == before) fail(input, ": there is no DICOM object to send");
    }
    if (others > 0) warnings.push_back(concat("Files skipped as no DICOM objects: ", others, "."));
    return parcels;
}

/// Each class in the syntaxes that it is stored in, and uncompressed in case those are refused.
std::vector<Proposal> proposalsFor(const std::vector<Parcel>& parcels) {
    std::vector<Proposal> proposals;
    std::set<std::pair<std::string, E_TransferSyntax>> named;
    for (const Parcel& parcel : parcels) {
        if (named.emplace(parcel.sopClass, parcel.syntax).second) {
            proposals.push_back({parcel.sopClass, {DcmXfer(parcel.syntax).getXferID()}});
        }
        if (named.emplace(parcel.sopClass, EXS_Unknown).second) {
            proposals.push_back({parcel.sopClass});
        }
    }
    if (proposals.size() > maxProposals) fail("too many kinds of file at once: send them in parts");
    return proposals;
}

/// The context to send it in, and that context's syntax.
std::pair<ContextId, E_TransferSyntax> routeOf(const Parcel& parcel,
                                               const Association& association) {
    const DcmXfer stored(parcel.syntax);
    const bool unpackable = stored.isNotEncapsulated() ||
                            DcmCodecList::canChangeCoding(parcel.syntax, EXS_LittleEndianExplicit);
    const auto accepted = association.contextsFor(parcel.sopClass);
    std::optional<std::pair<ContextId, E_TransferSyntax>> plain;
    for (const auto& [context, uid] : accepted) {
        const DcmXfer offered(uid.c_str());
        if (offered.getXfer() == parcel.syntax) return {context, parcel.syntax};
        if (unpackable && offered.isNotEncapsulated()) plain.emplace(context, offered.getXfer());
    }
    if (plain) return *plain;
    fail("it does not take ", dcmFindNameOfUID(parcel.sopClass.c_str(), parcel.sopClass.c_str()),
         " as ", stored.getXferName(), ", like ", parcel.name());
}

/// Returns false if the server had it already.
bool deliver(const Parcel& parcel, Association& association, std::vector<std::string>& warnings) {
    const auto [context, syntax] = routeOf(parcel, association);
    DcmFileFormat file;
    DcmDataset& dataset = *file.getDataset();
    const bool unpack = syntax != parcel.syntax && DcmXfer(parcel.syntax).isEncapsulated();
    withContext(parcel.name(), [&] {
        parcel.read(file);
        if (!unpack || !dataset.tagExists(DCM_PixelData)) return;
        checkedLayout(dataset);
        if (dataset.chooseRepresentation(EXS_LittleEndianExplicit, nullptr).bad()) {
            fail("its pixels cannot be decompressed");
        }
    });
    T_DIMSE_Message request{DIMSE_C_STORE_RQ};
    association.address(request.msg.CStoreRQ, parcel.sopClass);
    OFStandard::strlcpy(request.msg.CStoreRQ.AffectedSOPInstanceUID,
                        textOf(dataset, DCM_SOPInstanceUID).c_str(), sizeof(DIC_UI));
    association.send(context, request, &dataset);

    const Message answer = association.receive({DIMSE_C_STORE_RSP});
    const unsigned status = answer.command.msg.CStoreRSP.DimseStatus;
    if (status == STATUS_Success) return true;
    if (status == STATUS_N_DuplicateSOPInstance) return false;
    const std::string said = describeStatus(status, answer.comment);
    if (!DICOM_WARNING_STATUS(status)) fail("it did not store ", parcel.name(), ": ", said);
    warnings.push_back(concat("The server stored ", parcel.name(), ", but ", said, "."));
    return true;
}

void deliverAll(const Server& server, const std::vector<Parcel>& parcels, const Observer& observer,
                Transfer& transfer) {
    const std::vector<Proposal> proposals = proposalsFor(parcels);
    const int total = static_cast<int>(parcels.size());
    int duplicates = 0;
    talkTo(server, observer, [&](Watch& watch) {
        Association association(watch, proposals);
        try {
            for (const Parcel& parcel : parcels) routeOf(parcel, association);
            for (const Parcel& parcel : parcels) {
                if (!deliver(parcel, association, transfer.warnings)) ++duplicates;
                watch.report(++transfer.instances, total);
            }
        } catch (const Error& error) {
            fail(error.what(), "; it had confirmed ", transfer.instances, " of ", total,
                 total == 1 ? " file" : " files");
        }
        association.release();
    });
    if (duplicates > 0) {
        transfer.warnings.push_back(concat("The server already had ", duplicates, " of the ", total,
                                           " files, and kept its own copies (status 0111)."));
    }
}

class MemoryContainer : public Container {
public:
    explicit MemoryContainer(std::vector<std::string> files) : files_(std::move(files)) {
        for (std::size_t i = 0; i < files_.size(); ++i) {
            entries_.push_back({concat("file ", i + 1), files_[i].size(), i});
        }
    }
    std::string read(const Entry& entry, std::size_t bytes) const override {
        return files_[entry.index].substr(0, bytes);
    }

private:
    std::vector<std::string> files_;
};

}  // namespace

Transfer store(const Server& server, const std::vector<std::string>& inputs,
               const Observer& observer) {
    server.check();
    if (inputs.empty()) throw UsageError("name the files to send");
    prepareToolkit();
    Transfer transfer;
    deliverAll(server, gatherParcels(inputs, observer, transfer.warnings), observer, transfer);
    return transfer;
}

Transfer storeObjects(const Server& server, std::vector<std::string> objects,
                      const Observer& observer) {
    prepareToolkit();
    const auto container = std::make_shared<const MemoryContainer>(std::move(objects));
    std::vector<Parcel> parcels;
    for (const Container::Entry& entry : container->entries()) {
        if (!identify(parcels.emplace_back(Parcel{container, entry})))
            fail(entry.name, " is no DICOM object");
    }
    Transfer transfer;
    deliverAll(server, parcels, observer, transfer);
    return transfer;
}

}  // namespace myofield::dicom::net
