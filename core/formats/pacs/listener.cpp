#include "core/formats/pacs/listener.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "core/base/error.hpp"

namespace myofield::dicom::net {
namespace {

constexpr int maxCallers = 16;

int listenBeside(int connected, int port) {
    sockaddr_in address{};
    auto* any = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    const bool placed = ::getsockname(connected, any, &size) == 0 && address.sin_family == AF_INET;
    if (!placed) fail("C-MOVE needs a connection over IPv4");
    address.sin_port = htons(static_cast<std::uint16_t>(port));
    const int socket = ::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    const int on = 1;
    if (socket >= 0 && ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        ::bind(socket, any, size) == 0 && ::listen(socket, maxCallers) == 0) {
        return socket;
    }
    const std::string cause = lowerCase(std::strerror(errno));
    if (socket >= 0) ::close(socket);
    fail("cannot listen on port ", port, " for C-MOVE: ", cause);
}

void answerEcho(Association& caller, const Message& request) {
    T_DIMSE_Message answer{DIMSE_C_ECHO_RSP};
    answer.msg.CEchoRSP = {.MessageIDBeingRespondedTo = request.command.msg.CEchoRQ.MessageID,
                           .AffectedSOPClassUID = UID_VerificationSOPClass,
                           .DataSetType = DIMSE_DATASET_NULL,
                           .opts = O_ECHO_AFFECTEDSOPCLASSUID};
    caller.send(request.context, answer);
}

}  // namespace

Listener::Listener(Watch& watch, Association& outgoing)
    : watch_(watch),
      outgoing_(outgoing),
      socket_(listenBeside(outgoing.socket(), watch.server().movePort)) {}

Listener::~Listener() {
    ::close(socket_);
}

void Listener::admit() {
    if (callers_.size() == maxCallers) return;
    const int socket = ::accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC);
    if (socket < 0) return;
    try {
        declinedCompression_ |=
            callers_.emplace_back(watch_, socket, choice_).declinedCompression();
        wasCalled_ = true;
    } catch (const Error& error) {
        problem_ = error.what();  // it may have been a stranger, so the retrieval goes on
    }
}

void Listener::serve(const std::function<void(Association&, const Message&)>& take) {
    const auto gone = [&](Association& caller) {
        if (!caller.hasMessage()) return false;
        std::optional<Message> request;
        try {
            request = caller.receiveAny();
        } catch (const Error&) {
            // Some hang up without a word. The counts will show whether anything was lost.
        }
        if (!request) return true;
        const T_DIMSE_Command kind = request->command.CommandField;
        if (kind == DIMSE_C_ECHO_RQ) answerEcho(caller, *request);
        if (kind == DIMSE_C_STORE_RQ) take(caller, *request);
        return kind != DIMSE_C_ECHO_RQ && kind != DIMSE_C_STORE_RQ;
    };
    while (!outgoing_.hasMessage()) {
        std::vector<pollfd> sockets{{outgoing_.socket(), POLLIN, 0}};
        if (callers_.size() < maxCallers) sockets.push_back({socket_, POLLIN, 0});
        for (const Association& caller : callers_) sockets.push_back({caller.socket(), POLLIN, 0});
        if (!watch_.await(std::move(sockets))) watch_.requireAlive();
        admit();
        callers_.remove_if(gone);
    }
}

void Listener::finish() {
    constexpr int graceMilliseconds = 500;
    for (Association& caller : callers_) {
        pollfd socket{caller.socket(), POLLIN, 0};
        try {
            if (::poll(&socket, 1, graceMilliseconds) > 0) caller.receiveAny();
        } catch (const Error&) {
            // Everything has arrived by now.
        }
    }
    callers_.clear();
}

}  // namespace myofield::dicom::net
