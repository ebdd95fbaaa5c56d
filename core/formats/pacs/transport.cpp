#include "core/formats/pacs/transport.hpp"

#include <dcmtk/dcmtls/tlscond.h>
#include <dcmtk/dcmtls/tlstrans.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <cerrno>

#include "core/base/error.hpp"
#include "core/formats/files/input.hpp"

namespace myofield::dicom::net {
namespace {

std::string takeTlsReason() {
    const char* reason = ERR_reason_error_string(ERR_peek_error());
    ERR_clear_error();
    return reason != nullptr ? reason : "";
}

template <class Load>
void loadPem(const std::string& path, const char* role, Load load) {
    io::readableSize(path);
    ERR_clear_error();
    if (load(path.c_str()) != 1) fail("cannot use ", path, " as ", role, ": ", takeTlsReason());
}

void configureTls(SSL_CTX* tls, const Server& server) {
    SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
    SSL_CTX_set_verify(tls, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    // DICOM marks the end of a message itself, so a cut is a dropped connection like any other.
    SSL_CTX_set_options(tls, SSL_OP_IGNORE_UNEXPECTED_EOF);
    // OpenSSL would otherwise ask for a key's passphrase on the terminal.
    SSL_CTX_set_default_passwd_cb(tls, [](char*, int, int, void*) { return 0; });
    if (server.trustedFile.empty()) {
        SSL_CTX_set_default_verify_paths(tls);
    } else {
        loadPem(server.trustedFile, "the trusted certificates",
                [&](const char* path) { return SSL_CTX_load_verify_file(tls, path); });
    }
    if (server.certificateFile.empty()) return;
    loadPem(server.certificateFile, "our certificate",
            [&](const char* path) { return SSL_CTX_use_certificate_chain_file(tls, path); });
    loadPem(
        server.keyFile, "our private key, which must have no passphrase",
        [&](const char* path) { return SSL_CTX_use_PrivateKey_file(tls, path, SSL_FILETYPE_PEM); });
}

void switchOn(int socket, int option) {
    const int on = 1;
    ::setsockopt(socket, IPPROTO_TCP, option, &on, sizeof on);
}

}  // namespace

/// One of DCMTK's connections, on a socket that never blocks.
template <class Base>
class Transport::Connection : public Base {
public:
    template <class... Session>
    explicit Connection(Transport& owner, Session... session)
        : Base(owner.socket_, session...), owner_(owner), session_{session...} {}

    OFCondition clientSideHandshake() override {
        return shakeHands([this] { return Base::clientSideHandshake(); });
    }
    OFCondition serverSideHandshake() override {
        return shakeHands([this] { return Base::serverSideHandshake(); });
    }

    OFBool networkDataAvailable(int seconds) override {
        return open() && (Base::networkDataAvailable(0) || (seconds > 0 && await(POLLIN)));
    }

    ssize_t read(void* buffer, size_t count) override {
        if (!open()) return 0;
        // A peer that waits for a delayed acknowledgement loses 40 ms on every image.
        switchOn(owner_.socket_, TCP_QUICKACK);
        return whenReady(POLLIN, [&] { return Base::read(buffer, count); });
    }

    ssize_t write(void* buffer, size_t count) override {
        size_t done = 0;
        while (done < count) {
            const ssize_t written = whenReady(POLLOUT, [&] {
                return Base::write(static_cast<char*>(buffer) + done, count - done);
            });
            if (written == 0) break;
            done += written;
        }
        return static_cast<ssize_t>(done);
    }

private:
    bool open() { return !owner_.givenUp_ && owner_.watch_.alive(); }
    bool await(short event) { return open() && owner_.watch_.await({{owner_.socket_, event, 0}}); }

    /// The bytes moved; 0 if the connection has ended.
    template <class Move>
    ssize_t whenReady(short event, Move move) {
        do {
            errno = 0;
            ERR_clear_error();
            if (const ssize_t moved = move(); moved > 0) return moved;
        } while (errno == EAGAIN && await(event));
        owner_.cut_ = true;
        if (owner_.tlsProblem_.empty()) owner_.tlsProblem_ = takeTlsReason();
        return 0;
    }

    template <class Step>
    OFCondition shakeHands(Step step) {
        for (;;) {
            ERR_clear_error();
            OFCondition status = step();
            if (status.good()) return status;
            if (status == DCMTLS_EC_TLSReadOperationDidNotComplete && await(POLLIN)) continue;
            if (status == DCMTLS_EC_TLSWriteOperationDidNotComplete && await(POLLOUT)) continue;
            const long verdict = SSL_get_verify_result(session_);
            owner_.tlsProblem_ = verdict != X509_V_OK
                                     ? concat("its certificate is not trusted (",
                                              X509_verify_cert_error_string(verdict), ")")
                                     : concat("the handshake broke off (", status.text(),
                                              "); is it set up for TLS?");
            return status;
        }
    }

    Transport& owner_;
    SSL* session_;  ///< Base's; null without TLS
};

Transport::Transport(Watch& watch, Side side)
    : watch_(watch), side_(side), tls_(nullptr, SSL_CTX_free) {
    if (!watch.server().tls) return;
    tls_.reset(SSL_CTX_new(side == Side::Caller ? TLS_client_method() : TLS_server_method()));
    if (!tls_) fail("cannot set up TLS: ", takeTlsReason());
    configureTls(tls_.get(), watch.server());
}

DcmTransportConnection* Transport::createConnection(DcmNativeSocketType socket, OFBool /*secure*/) {
    socket_ = socket;
    ::fcntl(socket, F_SETFL, ::fcntl(socket, F_GETFL) | O_NONBLOCK);
    ::fcntl(socket, F_SETFD, FD_CLOEXEC);
    switchOn(socket, TCP_NODELAY);
    if (!tls_) return new Connection<DcmTCPConnection>(*this);
    SSL* session = SSL_new(tls_.get());
    if (session == nullptr) return nullptr;
    SSL_set_fd(session, socket);
    if (side_ == Side::Caller) {
        // DCMTK's own TLS layer would believe any certificate of a trusted authority.
        std::string host = watch_.server().host;
        SSL_set1_host(session, host.c_str());
        SSL_set_tlsext_host_name(session, host.data());
    }
    return new Connection<DcmTLSConnection>(*this, session);
}

}  // namespace myofield::dicom::net
