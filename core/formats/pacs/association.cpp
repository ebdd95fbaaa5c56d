#include "core/formats/pacs/association.hpp"

#include <dcmtk/dcmdata/dcxfer.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <mutex>

#include "core/base/error.hpp"
#include "core/base/stopwatch.hpp"
#include "core/formats/dicom/tags.hpp"
#include "core/formats/pacs/file_bytes.hpp"

namespace myofield::dicom::net {
namespace {

constexpr int leftToTheWatch = 1 << 20;  // seconds, for DCMTK's own time-outs

std::string rejectionOf(T_ASC_Parameters* parameters, const Server& server) {
    T_ASC_RejectParameters rejection{};
    ASC_getRejectParameters(parameters, &rejection);
    switch (rejection.reason) {
        case ASC_REASON_SU_CALLEDAETITLENOTRECOGNIZED:
            return "its AE title is not " + server.calledTitle;
        case ASC_REASON_SU_CALLINGAETITLENOTRECOGNIZED:
            return "it does not know our AE title, " + server.callingTitle;
        case ASC_REASON_SP_PRES_TEMPORARYCONGESTION:
        case ASC_REASON_SP_PRES_LOCALLIMITEXCEEDED:
            return "it is busy; try again later";
        default:
            return "check both AE titles, and that it allows this computer";
    }
}

const char* meaningOf(unsigned status) {
    if (status == STATUS_MOVE_Refused_MoveDestinationUnknown) {
        return "it does not know our AE title as a destination for C-MOVE";
    }
    if (status == STATUS_STORE_Refused_NotAuthorized) return "it does not allow this";
    if (status == STATUS_STORE_Refused_SOPClassNotSupported) return "it does not support this";
    if (DICOM_CANCEL_STATUS(status)) return "it cancelled the request";
    if (DICOM_WARNING_STATUS(status)) return "it gave a warning";
    if (status >> 8 == 0xa7) return "it is out of resources";
    return "it could not carry out the request";
}

/// Of equally good ones, the caller's first.
const char* bestSyntax(const std::vector<const char*>& offered, SyntaxChoice choice) {
    return std::ranges::min(offered, {}, [choice](const char* uid) {
        const DcmXfer syntax(uid);
        if (syntax.isLossy()) return 4;
        const bool packed = syntax.isEncapsulated() || syntax.getStreamCompression() != ESC_none;
        if (packed) return choice == SyntaxChoice::Lossless ? 0 : 3;
        // Implicit VR loses the types of private attributes.
        return syntax.getXfer() == EXS_LittleEndianExplicit ? 1 : 2;
    });
}

}  // namespace

std::string describeStatus(unsigned status, const std::string& comment) {
    std::array<char, 16> code{};
    std::snprintf(code.data(), code.size(), "%04X", status);
    return concat(meaningOf(status), " (status ", code.data(), comment.empty() ? "" : ": ", comment,
                  ")");
}

// The others delegate to this one, so that the destructor runs when they throw.
Association::Association(Watch& watch, Transport::Side side)
    : watch_(watch), transport_(watch, side) {}

Association::Association(Watch& watch, const std::vector<Proposal>& proposals)
    : Association(watch, Transport::Side::Caller) {
    openNetwork(NET_REQUESTOR);
    // Nothing can interrupt DCMTK's connect(), so it gets many short tries.
    dcmConnectionTimeout.set(std::min(2, watch.server().timeoutSeconds));
    const Stopwatch waited;
    OFCondition status = call(proposals);
    while (socket() < 0 && std::string_view(status.text()).ends_with("(Timeout)")) {
        if (waited.seconds() >= watch.server().timeoutSeconds) watch.noteStall();
        watch.requireAlive();
        status = call(proposals);
    }
    if (status == DUL_ASSOCIATIONREJECTED) {
        fail("it rejected the connection: ", rejectionOf(association_->params, watch.server()));
    }
    if (status.bad() && socket() < 0) {
        if (status.code() == DULC_UNKNOWNHOST) fail("there is no host of that name");
        const std::string text = status.text();
        fail("cannot connect: ", lowerCase(text.substr(text.rfind(": ") + 2)));
    }
    if (status.bad() && watch.alive() && transport_.tlsProblem().empty()) {
        fail("it did not answer as a DICOM server: check the port, and whether it needs TLS");
    }
    check(status);
    established_ = true;
}

Association::Association(Watch& watch, int socket, SyntaxChoice choice)
    : Association(watch, Transport::Side::Called) {
    // A global is DCMTK's only way to take a socket. Its own would listen on every interface.
    static std::mutex handingOver;
    std::unique_lock lock(handingOver);
    dcmDisableGethostbyaddr.set(OFTrue);
    dcmExternalSocketHandle.set(socket);
    openNetwork(NET_ACCEPTOR);
    const OFCondition status = ASC_receiveAssociation(network_, &association_, ASC_MAXIMUMPDUSIZE);
    dcmExternalSocketHandle.set(-1);
    lock.unlock();
    check(status);
    acceptStorage(choice);
}

Association::~Association() {
    abort();
    ASC_destroyAssociation(&association_);
    ASC_dropNetwork(&network_);
}

void Association::openNetwork(T_ASC_NetworkRole role) {
    check(ASC_initializeNetwork(role, 0, leftToTheWatch, &network_));
    check(ASC_setTransportLayer(network_, &transport_, 0));
}

OFCondition Association::call(const std::vector<Proposal>& proposals) {
    const Server& server = watch_.server();
    ASC_destroyAssociation(&association_);
    T_ASC_Parameters* parameters = nullptr;
    check(ASC_createAssociationParameters(&parameters, ASC_MAXIMUMPDUSIZE));
    ASC_setAPTitles(parameters, server.callingTitle.c_str(), server.calledTitle.c_str(), nullptr);
    ASC_setPresentationAddresses(parameters, "", concat(server.host, ':', server.port).c_str());
    for (std::size_t i = 0; i < proposals.size(); ++i) {
        std::vector<const char*> syntaxes = proposals[i].syntaxes;
        ASC_addPresentationContext(parameters, static_cast<ContextId>(2 * i + 1),
                                   proposals[i].sopClass.c_str(), syntaxes.data(),
                                   static_cast<int>(syntaxes.size()),
                                   proposals[i].incoming ? ASC_SC_ROLE_SCP : ASC_SC_ROLE_DEFAULT);
    }
    return ASC_requestAssociation(network_, parameters, &association_);
}

/// Any class will do, since the objects are only written down.
void Association::acceptStorage(SyntaxChoice choice) {
    T_ASC_Parameters* parameters = association_->params;
    for (int i = 0; i < ASC_countPresentationContexts(parameters); ++i) {
        T_ASC_PresentationContext context;
        check(ASC_getPresentationContext(parameters, i, &context));
        std::vector<const char*> known(
            context.proposedTransferSyntaxes,
            context.proposedTransferSyntaxes + context.transferSyntaxCount);
        std::erase_if(known, [](const char* uid) { return DcmXfer(uid).getXfer() == EXS_Unknown; });
        if (known.empty()) {
            ASC_refusePresentationContext(parameters, context.presentationContextID,
                                          ASC_P_TRANSFERSYNTAXESNOTSUPPORTED);
            continue;
        }
        const char* taken = bestSyntax(known, choice);
        declinedCompression_ |= taken != bestSyntax(known, SyntaxChoice::Lossless);
        ASC_acceptPresentationContext(parameters, context.presentationContextID, taken,
                                      context.proposedRole);
    }
    check(ASC_acknowledgeAssociation(association_));
    established_ = true;
}

void Association::check(const OFCondition& status) {
    if (status.good()) return;
    watch_.requireAlive();
    if (!transport_.tlsProblem().empty()) fail("TLS failed: ", transport_.tlsProblem());
    if (status == DUL_PEERABORTEDASSOCIATION || status == DUL_PEERREQUESTEDRELEASE ||
        transport_.cut()) {
        fail("it dropped the connection");
    }
    fail("the exchange broke down (", split(status.text(), '\n').back(), ")");
}

std::vector<std::pair<ContextId, std::string>> Association::contextsFor(
    const std::string& sopClass) const {
    std::vector<std::pair<ContextId, std::string>> accepted;
    for (int i = 0; i < ASC_countPresentationContexts(association_->params); ++i) {
        T_ASC_PresentationContext context;
        if (ASC_getPresentationContext(association_->params, i, &context).good() &&
            context.resultReason == ASC_P_ACCEPTANCE && sopClass == context.abstractSyntax) {
            accepted.emplace_back(context.presentationContextID, context.acceptedTransferSyntax);
        }
    }
    return accepted;
}

ContextId Association::requireContext(const char* sopClass, const char* service) const {
    const auto accepted = contextsFor(sopClass);
    if (accepted.empty()) fail("it does not offer ", service);
    return accepted.front().first;
}

void Association::send(ContextId context, T_DIMSE_Message& command, DcmDataset* data) {
    watch_.requireAlive();
    check(DIMSE_sendMessageUsingMemoryData(association_, context, &command, nullptr, data, nullptr,
                                           nullptr));
}

bool Association::hasMessage() {
    return ASC_dataWaiting(association_, 0);
}

std::optional<Message> Association::receiveAny() {
    Message message;
    DcmDataset* detail = nullptr;
    const OFCondition status = DIMSE_receiveCommand(association_, DIMSE_BLOCKING, 0,
                                                    &message.context, &message.command, &detail);
    const std::unique_ptr<DcmDataset> owned(detail);
    if (status == DUL_PEERREQUESTEDRELEASE) {
        established_ = false;
        ASC_acknowledgeRelease(association_);
        return std::nullopt;
    }
    check(status);
    if (detail != nullptr) message.comment = unicodeOf(*detail, DCM_ErrorComment);
    return message;
}

Message Association::receive(std::initializer_list<T_DIMSE_Command> kinds) {
    std::optional<Message> message = receiveAny();
    if (!message) fail("it closed the connection before it had answered");
    if (std::find(kinds.begin(), kinds.end(), message->command.CommandField) == kinds.end()) {
        fail("its answer does not fit the request");
    }
    return std::move(*message);
}

std::string Association::receiveData(const Message& message) {
    T_ASC_PresentationContext context;
    check(ASC_findAcceptedPresentationContext(association_->params, message.context, &context));
    const bool object = message.command.CommandField == DIMSE_C_STORE_RQ;
    FileBytes file(context.abstractSyntax,
                   object ? message.command.msg.CStoreRQ.AffectedSOPInstanceUID : "",
                   context.acceptedTransferSyntax, [this] { transport_.giveUp(); });
    ContextId used = 0;
    const OFCondition status = DIMSE_receiveDataSetInFile(association_, DIMSE_BLOCKING, 0, &used,
                                                          &file.stream(), nullptr, nullptr);
    std::string bytes = file.take();
    check(status);
    if (used != message.context) fail("it sent data in another context than its command");
    return bytes;
}

void Association::release() {
    if (established_) established_ = ASC_releaseAssociation(association_).bad();
}

void Association::abort() {
    transport_.giveUp();
    if (established_) ASC_abortAssociation(association_);
    established_ = false;
}

}  // namespace myofield::dicom::net
