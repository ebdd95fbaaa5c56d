#include "core/formats/pacs/pacs.hpp"

#include <unistd.h>

#include <cstdio>
#include <map>

#include "app/cli/arguments.hpp"
#include "core/base/error.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/interruption.hpp"
#include "core/work/exports/sending.hpp"
#include "core/work/project/project.hpp"

namespace myofield::cli {
namespace {

namespace net = dicom::net;

net::Server serverOf(const Arguments& arguments) {
    net::Server server{.host = arguments.required("host")};
    server.port = arguments.integer("port").value_or(server.port);
    server.calledTitle = arguments.text("called-ae").value_or(server.calledTitle);
    server.callingTitle = arguments.text("calling-ae").value_or(server.callingTitle);
    server.timeoutSeconds = arguments.integer("timeout").value_or(server.timeoutSeconds);
    server.movePort = arguments.integer("move-port").value_or(0);
    server.tls = arguments.has("tls");
    server.trustedFile = arguments.text("tls-ca").value_or("");
    server.certificateFile = arguments.text("tls-cert").value_or("");
    server.keyFile = arguments.text("tls-key").value_or("");
    return server;
}

/// Counts on a terminal, in a line that is gone afterwards, so that a failure stays one line.
class TransferMeter {
public:
    TransferMeter() = default;
    TransferMeter(const TransferMeter&) = delete;
    TransferMeter& operator=(const TransferMeter&) = delete;
    ~TransferMeter() { show(""); }

    static net::Observer observer() {
        return {io::interruptIsWaiting, [](int done, int total) {
                    show(total > 0 ? concat(done, " of ", total) : concat(done));
                }};
    }

private:
    static void show(const std::string& line) {
        if (::isatty(STDERR_FILENO) != 0) std::fprintf(stderr, "\r%s\x1b[K", line.c_str());
    }
};

Json countField(std::optional<int> count) {
    return count ? Json(*count) : Json();
}

std::string countText(std::optional<int> count) {
    return count ? concat(*count) : "?";
}

Reply pacsEcho(const net::Server& server, const Arguments& /*arguments*/) {
    net::echo(server);
    return {.text = server.name() + " answers"};
}

Reply pacsSeries(const net::Server& server, const std::string& studyUid) {
    Json list = Json::array();
    std::string text;
    const net::SeriesMatches matches = net::findSeries(server, studyUid);
    for (const net::SeriesRecord& series : matches.series) {
        list.push_back(Json::object({{"series_uid", series.uid},
                                     {"number", countField(series.number)},
                                     {"modality", series.modality},
                                     {"description", series.description},
                                     {"instances", countField(series.instances)}}));
        text += concat("Series ", countText(series.number), ": ", series.description, " (",
                       series.modality, ", ", countText(series.instances), " images)\n  ",
                       series.uid, '\n');
    }
    return {Json::object({{"series", list}, {"warnings", matches.warnings}}),
            text.empty() ? "No series matches" : text};
}

Reply pacsFind(const net::Server& server, const Arguments& arguments) {
    if (arguments.has("study")) return pacsSeries(server, arguments.required("study"));
    const auto key = [&](const char* flag) { return arguments.text(flag).value_or(""); };
    net::Query query{key("patient-name"), key("patient-id"), key("accession"),
                     key("modality"),     key("since"),      key("until")};
    query.limit = arguments.integer("limit").value_or(query.limit);
    const net::Matches matches = net::findStudies(server, query);
    Json list = Json::array();
    std::string text;
    for (const net::StudyRecord& study : matches.studies) {
        list.push_back(Json::object({{"study_uid", study.uid},
                                     {"patient_name", study.patientName},
                                     {"patient_id", study.patientId},
                                     {"date", study.date},
                                     {"description", study.description},
                                     {"accession", study.accession},
                                     {"modalities", study.modalities},
                                     {"series", countField(study.series)},
                                     {"instances", countField(study.instances)}}));
        text += concat(study.date, "  ", study.patientName, " [", study.patientId, "]  ",
                       study.description, " (", study.modalities, ", ", countText(study.instances),
                       " images)\n  ", study.uid, '\n');
    }
    return {
        Json::object({{"studies", list}, {"more", matches.more}, {"warnings", matches.warnings}}),
        text.empty() ? "No study matches" : text};
}

Reply pacsGet(const net::Server& server, const Arguments& arguments) {
    const std::string folder = arguments.required("output");
    const TransferMeter meter;
    const net::Transfer transfer = net::retrieve(server, arguments.required("study"),
                                                 arguments.all("series"), folder, meter.observer());
    return {Json::object({{"folder", folder},
                          {"instances", transfer.instances},
                          {"warnings", transfer.warnings}}),
            concat("Wrote ", folder, ": ", transfer.instances,
                   transfer.instances == 1 ? " file" : " files")};
}

bool sendsProject(const Arguments& arguments) {
    const std::vector<std::string>& words = arguments.operands();
    return words.front() == "send" && std::ranges::any_of(words, [](const std::string& word) {
               return io::hasExtension(word, ".myofield");
           });
}

net::Transfer sendProject(const net::Server& server, const Arguments& arguments) {
    if (arguments.operands().size() > 2) throw UsageError("a project is sent on its own");
    const std::string format = arguments.text("format").value_or("seg");
    const bool isReport = format == "dicom-pdf" || format == "sr";
    if (!isReport && format != "seg" && format != "rtstruct") {
        throw UsageError(
            concat("a project is sent as seg, rtstruct, dicom-pdf or sr, not '", format, "'"));
    }
    if (const char* idle = isReport ? "phase" : "no-strain"; arguments.has(idle)) {
        throw UsageError(concat("--", idle, " does not apply to --format ", format));
    }
    server.check();
    work::Exam exam =
        project::openProject(arguments.operands()[1], arguments.text("images").value_or(""));
    exports::Request request{.work = std::move(chosenStack(exam, arguments.integer("stack"))),
                             .withStrain = isReport && !arguments.has("no-strain")};
    if (request.withStrain) request.backend = arguments.backend();
    const std::string phases = arguments.has("phase") ? join(arguments.all("phase"), ",") : "ed,es";
    return exports::sendResults(request, format, split(phases, ','), server,
                                TransferMeter::observer());
}

Reply pacsSend(const net::Server& server, const Arguments& arguments) {
    const std::vector<std::string>& words = arguments.operands();
    const TransferMeter meter;
    const net::Transfer transfer =
        sendsProject(arguments)
            ? sendProject(server, arguments)
            : net::store(server, {words.begin() + 1, words.end()}, meter.observer());
    return {Json::object({{"instances", transfer.instances}, {"warnings", transfer.warnings}}),
            concat(server.name(), " stored ", transfer.instances,
                   transfer.instances == 1 ? " file" : " files")};
}

/// A flag that is passed over would fetch or list more than was meant.
void refuseStrayFlags(const std::string& action, const Arguments& arguments) {
    const bool searches = action == "find" && !arguments.has("study");
    const auto allow = [&](bool applies, std::initializer_list<const char*> flags) {
        for (const char* flag : flags) {
            if (applies || !arguments.has(flag)) continue;
            throw UsageError(concat("--", flag, " does not apply to pacs ", action,
                                    action == "find" && !searches ? " --study" : ""));
        }
    };
    allow(searches,
          {"patient-name", "patient-id", "accession", "modality", "since", "until", "limit"});
    allow(sendsProject(arguments), {"format", "phase", "no-strain", "stack", "images"});
    allow(action == "get", {"series", "output"});
    allow(action == "get" || action == "find", {"study"});
    if (action != "send" && arguments.operands().size() > 1) {
        throw UsageError(concat("unexpected argument '", arguments.operands()[1], "'"));
    }
}

Reply runPacs(const Arguments& arguments) {
    const std::map<std::string, Reply (*)(const net::Server&, const Arguments&)> actions{
        {"echo", pacsEcho}, {"find", pacsFind}, {"get", pacsGet}, {"send", pacsSend}};
    const std::string& action = arguments.operands().front();
    if (!actions.contains(action)) {
        throw UsageError(concat("pacs can echo, find, get or send, not '", action, "'"));
    }
    refuseStrayFlags(action, arguments);
    const net::Server server = serverOf(arguments);
    Reply reply = actions.at(action)(server, arguments);
    reply.fields["server"] = server.name();
    reply.fields["encrypted"] = server.tls;
    if (!server.tls) {
        reply.fields["warnings"].push_back(concat(net::unencryptedNotice, " --tls encrypts it."));
    }
    return reply;
}

const Registry<Command>::Add pacsCommand({
    .name = "pacs",
    .summary = "Test a PACS, search it, retrieve a study from it, or send it files or results",
    .operands = {"echo|find|get|send", "FILE..."},
    .flags = {{"host", "HOST", "The server's name or IPv4 address; there is no default"},
              {"port", "N", "Its port; 104 by default"},
              {"called-ae", "TITLE", "Its AE title; ANY-SCP by default"},
              {"calling-ae", "TITLE", "Our AE title; MYOFIELD by default"},
              {"timeout", "SECONDS", "How long it may stay silent; 30 by default"},
              {"tls", "", "Encrypt, and verify the server's certificate and name"},
              {"tls-ca", "FILE", "The authorities to trust (PEM); by default the system's"},
              {"tls-cert", "FILE", "Our certificate (PEM), if the server asks for one"},
              {"tls-key", "FILE", "Its private key (PEM), without a passphrase"},
              {"patient-name", "TEXT", "find: as in 'Doe^J*'; * and ? are wildcards"},
              {"patient-id", "TEXT", "find: the patient's ID"},
              {"accession", "TEXT", "find: the accession number"},
              {"modality", "CODE", "find: studies with such a series, as in MR or SEG"},
              {"since", "YYYY-MM-DD", "find: studies of that day or later"},
              {"until", "YYYY-MM-DD", "find: studies of that day or earlier"},
              {"limit", "N", "find: list only the latest N studies; 500 by default"},
              {"study", "UID", "get: the study. find: list its series"},
              {"series", "UID", "get: only this series; may be repeated"},
              {"move-port", "N", "get: use C-MOVE to this port of ours, instead of C-GET"},
              {"output", "DIR", "get: the new folder, which appears once the study is whole"},
              {"format", "seg|rtstruct|dicom-pdf|sr",
               "send: what to make of a project; seg by default"},
              {"phase", "ed|es|N|all,...", "send: the project's phases; ed,es by default"},
              {"no-strain", "", "send: leave motion tracking and strain out of a report"},
              {"stack", "N", "send: the project's stack; by default the first with labels"},
              {"images", "INPUT", "send: where the project's images are, if it cannot find them"}},
    .run = runPacs,
});

}  // namespace
}  // namespace myofield::cli
