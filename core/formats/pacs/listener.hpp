#pragma once

#include <list>

#include "core/formats/pacs/inbox.hpp"

namespace myofield::dicom::net {

/// Where the server delivers during a C-MOVE: the server's `movePort`, on the one address of ours
/// that `outgoing` uses.
class Listener {
public:
    Listener(Watch& watch, Association& outgoing);
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener();

    /// Passes what callers send to `take`, until `outgoing` has a message.
    void serve(const std::function<void(Association&, const Message&)>& take);
    /// Gives the callers a moment to take their leave.
    void finish();
    /// For the calls that come from now on.
    void choose(SyntaxChoice choice) { choice_ = choice; }
    bool declinedCompression() const { return declinedCompression_; }
    bool wasCalled() const { return wasCalled_; }
    /// Why the last caller that was turned away could not connect.
    const std::string& problem() const { return problem_; }

private:
    void admit();

    Watch& watch_;
    Association& outgoing_;
    int socket_;
    std::list<Association> callers_;
    SyntaxChoice choice_ = SyntaxChoice::Uncompressed;
    bool declinedCompression_ = false;
    bool wasCalled_ = false;
    std::string problem_;
};

}  // namespace myofield::dicom::net
