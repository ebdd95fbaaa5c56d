#pragma once

#include <poll.h>

#include <string>
#include <vector>

#include "core/formats/pacs/pacs.hpp"

namespace myofield::dicom::net {

/// Does all the waiting of one call, so that none of it outlasts the time-out or a cancel. DCMTK
/// reports every broken read alike, so the true cause is kept here.
class Watch {
public:
    Watch(const Server& server, const Observer& observer);

    const Server& server() const { return server_; }
    /// False once the call has been cancelled or has stalled.
    bool alive();
    /// Throws the cause, unless alive().
    void requireAlive();
    /// Whether one of the sockets became ready before the time-out or a cancel.
    bool await(std::vector<pollfd> sockets);
    void noteStall();
    void report(int done, int total) const;

private:
    const Server& server_;
    const Observer& observer_;
    std::string fault_;
};

/// Checks the server's settings, and runs `work` with a Watch. Errors start with the server's name.
void talkTo(const Server& server, const Observer& observer,
            const std::function<void(Watch&)>& work);

}  // namespace myofield::dicom::net
