#pragma once

#include <dcmtk/dcmnet/dcmlayer.h>

#include <memory>

#include "core/formats/pacs/watch.hpp"

struct ssl_ctx_st;

namespace myofield::dicom::net {

/// Makes the TCP or TLS connection of one association, which waits only through the Watch.
class Transport : public DcmTransportLayer {
public:
    enum class Side { Caller, Called };

    /// Throws if a certificate or key cannot be used.
    Transport(Watch& watch, Side side);

    DcmTransportConnection* createConnection(DcmNativeSocketType socket, OFBool secure) override;

    /// Negative until there is a connection.
    int socket() const { return socket_; }
    /// Whether a read or write has found the connection ended.
    bool cut() const { return cut_; }
    /// What TLS objected to, if anything.
    const std::string& tlsProblem() const { return tlsProblem_; }
    /// From now on nothing waits for the peer.
    void giveUp() { givenUp_ = true; }

private:
    template <class Base>
    class Connection;

    Watch& watch_;
    Side side_;
    std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)> tls_;
    int socket_ = -1;
    std::string tlsProblem_;
    bool cut_ = false;
    bool givenUp_ = false;
};

}  // namespace myofield::dicom::net
