#include "ui/workspaces/reading/report_export.hpp"

#include "core/base/error.hpp"
#include "core/formats/files/output.hpp"
#include "core/work/report/report.hpp"

namespace myofield::ui {
namespace {

report::Request reportRequest(const Document& document) {
    const Reading& reading = document.reading();
    const auto& motionTable = motion::parameters();
    return {.stack = document.stack(),
            .labels = document.volume(Layer::Labels),
            .settings = reading.settings,
            .doubts = reading.doubts,
            .correctedFrames = static_cast<int>(reading.corrected.size()),
            .warnings = reading.warnings,
            .motion = motionTable.toOptions(document.parameters("motion", motionTable.defaults()))};
}

}  // namespace

Export reportExport(const ReadingModel& model, ReportFormat format) {
    const bool pdf = format == ReportFormat::Pdf;
    const auto prepare = [&model, pdf] {
        if (!model.measures()) fail("there is nothing to report yet: press Analyse first");
        return [pdf, request = reportRequest(model.session.document),
                choice = model.session.jobs.backendChoice()](const std::string& path) {
            io::checkWritable(path);
            RunControl control;
            const report::Report made = report::compile(request, Backend::select(choice), control);
            io::writeFile(path, pdf ? report::encodePdf(made) : jsonText(toJson(made)) + '\n');
        };
    };
    return {pdf ? "Report (PDF)" : "Report (JSON)", pdf ? ".pdf" : ".json", prepare};
}

}  // namespace myofield::ui
