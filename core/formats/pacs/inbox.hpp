#pragma once

#include <set>

#include "core/formats/files/new_folder.hpp"
#include "core/formats/pacs/association.hpp"

namespace myofield::dicom::net {

/// What to propose for C-GET, in which the server can send only what we have named.
std::vector<Proposal> storageProposals();

/// Takes in the objects of one retrieval, each once, and writes them under names of our own.
class Inbox {
public:
    /// With no `seriesUids`, every series of the study is wanted.
    Inbox(io::NewFolder& folder, std::string studyUid, std::set<std::string> seriesUids);

    /// Receives the object that `request` announces, and answers. One that was not asked for is
    /// refused; a damaged one throws.
    void take(Association& association, const Message& request);
    int count() const { return static_cast<int>(instances_.size()); }
    int refused() const { return refused_; }

private:
    bool keep(const std::string& bytes);

    io::NewFolder& folder_;
    std::string studyUid_;
    std::set<std::string> seriesUids_;
    std::set<std::string> instances_;
    int refused_ = 0;
};

}  // namespace myofield::dicom::net
