#pragma once

#include <dcmtk/dcmnet/dimse.h>

#include "core/formats/pacs/transport.hpp"

namespace myofield::dicom::net {

using ContextId = T_ASC_PresentationContextID;

/// One presentation context.
struct Proposal {
    std::string sopClass;
    std::vector<const char*> syntaxes = {UID_LittleEndianExplicitTransferSyntax,
                                         UID_LittleEndianImplicitTransferSyntax};
    bool incoming = false;  ///< the server is to send objects of this class
};
inline constexpr std::size_t maxProposals = 128;

struct Message {
    T_DIMSE_Message command{};
    ContextId context = 0;
    std::string comment;  ///< the peer's own words on a failure
};

/// Which transfer syntax to accept, where a caller offers several for the same objects. A lossy
/// one is accepted only if there is no other.
enum class SyntaxChoice {
    Uncompressed,  ///< since a server may offer a compression that it cannot make
    Lossless,      ///< for a server that cannot decompress what it holds
};

/// An open DICOM connection. Whatever goes wrong on it throws an Error that names the cause.
/// Without release(), it ends with an abort.
class Association {
public:
    /// Calls the server.
    Association(Watch& watch, const std::vector<Proposal>& proposals);
    /// Takes over the socket of a caller that wants to send us objects.
    Association(Watch& watch, int socket, SyntaxChoice choice);
    Association(const Association&) = delete;
    Association& operator=(const Association&) = delete;
    ~Association();

    int socket() const { return transport_.socket(); }
    /// Whether the caller offered a lossless compression that was passed over.
    bool declinedCompression() const { return declinedCompression_; }
    /// Those that the server accepted for the class, each with its transfer syntax.
    std::vector<std::pair<ContextId, std::string>> contextsFor(const std::string& sopClass) const;
    /// Throws if the server does not offer that `service`.
    ContextId requireContext(const char* sopClass, const char* service) const;

    /// Fills in what all requests share.
    template <class Request>
    void address(Request& request, const std::string& sopClass) {
        request.MessageID = association_->nextMsgID++;
        request.DataSetType = DIMSE_DATASET_PRESENT;
        OFStandard::strlcpy(request.AffectedSOPClassUID, sopClass.c_str(), sizeof(DIC_UI));
    }
    void send(ContextId context, T_DIMSE_Message& command, DcmDataset* data = nullptr);

    bool hasMessage();
    /// Nothing if the peer has taken its leave in good order.
    std::optional<Message> receiveAny();
    /// The next message, which must be of one of those kinds.
    Message receive(std::initializer_list<T_DIMSE_Command> kinds);
    /// The data set that follows `message`, as the bytes of a DICOM file.
    std::string receiveData(const Message& message);

    /// Ends it in good order. The work is done by then, so a failure is passed over.
    void release();
    /// Ends it at once, in the middle of an answer.
    void abort();

private:
    Association(Watch& watch, Transport::Side side);

    void openNetwork(T_ASC_NetworkRole role);
    OFCondition call(const std::vector<Proposal>& proposals);
    void acceptStorage(SyntaxChoice choice);
    void check(const OFCondition& status);

    Watch& watch_;
    Transport transport_;
    T_ASC_Network* network_ = nullptr;
    T_ASC_Association* association_ = nullptr;
    bool established_ = false;
    bool declinedCompression_ = false;
};

/// "it is out of resources (status A700: its comment)"
std::string describeStatus(unsigned status, const std::string& comment);

}  // namespace myofield::dicom::net
