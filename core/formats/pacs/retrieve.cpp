#include <dcmtk/dcmdata/dcdeftag.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/formats/dicom/limits.hpp"
#include "core/formats/pacs/listener.hpp"
#include "core/formats/pacs/query.hpp"

namespace myofield::dicom::net {
namespace {

constexpr const char* getService = UID_GETStudyRootQueryRetrieveInformationModel;
constexpr const char* moveService = UID_MOVEStudyRootQueryRetrieveInformationModel;

/// What one request asks for.
struct Part {
    std::string seriesUid;  ///< empty for the whole study
    int announced = 0;      ///< by a search, which may be out of date
};

/// A response to C-GET or C-MOVE.
struct Tally {
    unsigned status = 0;
    int total = 0;
    int failed = 0;
    bool hasData = false;
};

/// How one request ended.
struct RequestOutcome {
    int total = 0;        ///< by the retrieval's own counts; 0 if it gave none
    std::string problem;  ///< empty if the server says that it sent everything
};

template <class Response>
Tally tallyOf(const Response& response) {
    const auto given = [&](unsigned flag, int count) { return response.opts & flag ? count : 0; };
    static_assert(O_GET_NUMBEROFFAILEDSUBOPERATIONS == O_MOVE_NUMBEROFFAILEDSUBOPERATIONS);
    const int failed =
        given(O_GET_NUMBEROFFAILEDSUBOPERATIONS, response.NumberOfFailedSubOperations);
    const int remaining =
        given(O_GET_NUMBEROFREMAININGSUBOPERATIONS, response.NumberOfRemainingSubOperations);
    // A server that gives up may count what remains as failed too.
    const int missing = DICOM_PENDING_STATUS(response.DimseStatus) ? failed + remaining
                                                                   : std::max(failed, remaining);
    return {
        response.DimseStatus,
        missing +
            given(O_GET_NUMBEROFCOMPLETEDSUBOPERATIONS, response.NumberOfCompletedSubOperations) +
            given(O_GET_NUMBEROFWARNINGSUBOPERATIONS, response.NumberOfWarningSubOperations),
        failed, response.DataSetType != DIMSE_DATASET_NULL};
}

std::vector<Proposal> retrievalProposals(const Server& server) {
    if (server.movePort != 0) return {{findService}, {moveService}};
    std::vector<Proposal> proposals = storageProposals();
    proposals.insert(proposals.begin(), {{findService}, {getService}});
    proposals.resize(std::min(proposals.size(), maxProposals));
    return proposals;
}

/// Asks first how much there is, which a retrieval that stops early may never say.
std::vector<Part> partsOf(Association& association, const std::string& studyUid,
                          const std::set<std::string>& seriesUids) {
    if (seriesUids.empty()) {
        for (const StudyRecord& study : queryStudies(association, {.studyUid = studyUid}).studies) {
            if (study.uid == studyUid) return {{"", study.instances.value_or(0)}};
        }
        fail("it has no study ", studyUid);
    }
    const auto [known, whyIncomplete] = querySeries(association, studyUid);
    std::vector<Part> parts;
    parts.reserve(seriesUids.size());
    for (const std::string& uid : seriesUids) {
        const auto series = std::find_if(known.begin(), known.end(),
                                         [&](const SeriesRecord& one) { return one.uid == uid; });
        const bool listed = series != known.end();
        if (!listed && whyIncomplete.empty())
            fail("it has no series ", uid, " in study ", studyUid);
        parts.push_back({uid, listed ? series->instances.value_or(0) : 0});
    }
    return parts;
}

class Retrieval {
public:
    Retrieval(Watch& watch, Inbox& inbox, const std::string& studyUid,
              const std::set<std::string>& seriesUids)
        : watch_(watch),
          inbox_(inbox),
          studyUid_(studyUid),
          association_(watch, retrievalProposals(watch.server())),
          context_(watch.server().movePort != 0
                       ? association_.requireContext(moveService, "C-MOVE: try C-GET")
                       : association_.requireContext(getService, "C-GET: try C-MOVE")),
          parts_(partsOf(association_, studyUid, seriesUids)) {
        for (const Part& part : parts_) {
            if (part.announced > static_cast<int>(maxFiles) - total_) {
                fail("the study has more than ", maxFiles, " files: choose some of its series");
            }
            total_ += part.announced;
        }
        if (watch.server().movePort != 0) listener_.emplace(watch, association_);
    }

    /// Returns the warnings.
    std::vector<std::string> run() {
        try {
            for (const Part& part : parts_) fetch(part);
        } catch (const Error& error) {
            fail(error.what(), "; ", inbox_.count(), total_ > 0 ? concat(" of ", total_) : "",
                 " images had arrived, and none was kept", advice());
        }
        // In this order, since Orthanc hears nothing more until its own call has ended.
        if (listener_) listener_->finish();
        association_.release();
        return warnings_;
    }

private:
    void request(const Part& part) {
        DcmDataset keys;
        keys.putAndInsertString(DCM_QueryRetrieveLevel,
                                part.seriesUid.empty() ? "STUDY" : "SERIES");
        keys.putAndInsertString(DCM_StudyInstanceUID, studyUid_.c_str());
        if (!part.seriesUid.empty()) {
            keys.putAndInsertString(DCM_SeriesInstanceUID, part.seriesUid.c_str());
        }
        T_DIMSE_Message command{listener_ ? DIMSE_C_MOVE_RQ : DIMSE_C_GET_RQ};
        if (listener_) {
            association_.address(command.msg.CMoveRQ, moveService);
            OFStandard::strlcpy(command.msg.CMoveRQ.MoveDestination,
                                watch_.server().callingTitle.c_str(), sizeof(DIC_AE));
        } else {
            association_.address(command.msg.CGetRQ, getService);
        }
        association_.send(context_, command, &keys);
    }

    /// Takes in objects until the server next reports.
    Message nextResponse() {
        const auto take = [this](Association& from, const Message& object) {
            inbox_.take(from, object);
            watch_.report(inbox_.count(), total_);
        };
        for (;;) {
            if (listener_) listener_->serve(take);
            // pynetdicom ends a search a second time after a warning, which is passed over here.
            Message message =
                listener_
                    ? association_.receive({DIMSE_C_MOVE_RSP, DIMSE_C_FIND_RSP})
                    : association_.receive({DIMSE_C_GET_RSP, DIMSE_C_FIND_RSP, DIMSE_C_STORE_RQ});
            const T_DIMSE_Command kind = message.command.CommandField;
            if (kind == DIMSE_C_STORE_RQ) {
                take(association_, message);
            } else if (kind != DIMSE_C_FIND_RSP) {
                return message;
            }
        }
    }

    /// `others` is the number of images expected from the other parts.
    RequestOutcome ask(const Part& part, int others) {
        request(part);
        RequestOutcome outcome;
        Message response;
        Tally tally;
        int failed = 0;
        do {
            response = nextResponse();
            tally = listener_ ? tallyOf(response.command.msg.CMoveRSP)
                              : tallyOf(response.command.msg.CGetRSP);
            if (tally.hasData) association_.receiveData(response);
            failed = std::max(failed, tally.failed);
            outcome.total = std::max(outcome.total, tally.total);
            if (outcome.total > 0) total_ = others + outcome.total;
        } while (DICOM_PENDING_STATUS(tally.status));

        // A warning without counts may stand for failures.
        const bool harmless = DICOM_WARNING_STATUS(tally.status) && outcome.total > 0;
        if (failed > 0) {
            outcome.problem =
                concat("it failed to send ", failed, failed == 1 ? " image" : " images");
        } else if (tally.status != STATUS_Success && !harmless) {
            outcome.problem = describeStatus(tally.status, response.comment);
        }
        return outcome;
    }

    void fetch(const Part& part) {
        const int before = inbox_.count();
        const int others = total_ - part.announced;
        const auto arrived = [&] { return inbox_.count() - before; };
        watch_.report(before, total_);
        RequestOutcome outcome = ask(part, others);
        if (!outcome.problem.empty() && listener_ && listener_->declinedCompression()) {
            // It may hold images that it cannot decompress. Those that come twice are kept once.
            listener_->choose(SyntaxChoice::Lossless);
            const RequestOutcome second = ask(part, others);
            listener_->choose(SyntaxChoice::Uncompressed);
            outcome.total = std::max(outcome.total, second.total);
            if (second.problem.empty() || (outcome.total > 0 && arrived() >= outcome.total)) {
                outcome.problem.clear();
            }
        }
        if (!outcome.problem.empty()) fail(outcome.problem);
        if (arrived() < std::max(outcome.total, 1)) fail("it sent fewer images than it announced");
        if (arrived() < part.announced) {
            warnings_.push_back(concat("The server's index lists ", part.announced,
                                       " images, but it sent ", arrived(),
                                       " and reported that those were all."));
        }
    }

    std::string advice() {
        if (inbox_.refused() > 0) return concat("; ", inbox_.refused(), " were not of this study");
        if (!listener_ || listener_->wasCalled()) return {};
        if (!listener_->problem().empty())
            return "; its call to us failed: " + listener_->problem();
        return concat("; for C-MOVE it must know ", watch_.server().callingTitle,
                      " as this computer's port ", watch_.server().movePort);
    }

    Watch& watch_;
    Inbox& inbox_;
    std::string studyUid_;
    Association association_;
    ContextId context_;
    std::vector<Part> parts_;
    std::optional<Listener> listener_;
    int total_ = 0;
    std::vector<std::string> warnings_;
};

}  // namespace

Transfer retrieve(const Server& server, const std::string& studyUid,
                  const std::vector<std::string>& seriesUids, const std::string& folder,
                  const Observer& observer) {
    server.check();
    requireUid(studyUid);
    for (const std::string& uid : seriesUids) requireUid(uid);
    const std::set<std::string> series(seriesUids.begin(), seriesUids.end());
    io::NewFolder output(folder);
    Inbox inbox(output, studyUid, series);
    Transfer transfer;
    talkTo(server, observer, [&](Watch& watch) {
        transfer.warnings = Retrieval(watch, inbox, studyUid, series).run();
    });
    output.commit();
    transfer.instances = inbox.count();
    if (inbox.refused() > 0) {
        transfer.warnings.push_back(
            concat("Refused ", inbox.refused(), " objects that were not asked for."));
    }
    return transfer;
}

}  // namespace myofield::dicom::net
