#include "ui/window/exports/label_import.hpp"

#include "core/base/error.hpp"
#include "ui/model/edit.hpp"
#include "ui/model/reading.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/window/exports/import_dialog.hpp"

namespace myofield::ui {
namespace {

/// Corrections and strokes in the imported phases give way with their labels.
Reading readingAfterImport(Reading reading, const exports::Imported& imported, bool lock) {
    const auto replaced = [&](int phase) { return std::ranges::count(imported.phases, phase) > 0; };
    const auto within = [&](analysis::FrameIndex frame) { return replaced(frame.phase); };
    std::erase_if(reading.corrected, within);
    std::erase_if(reading.carried, within);
    std::erase_if(reading.strokes, [&](const auto& stroke) { return replaced(stroke.mark.phase); });
    for (const int phase : imported.phases) {
        for (int slice = 0; lock && slice < imported.labels.slices(); ++slice) {
            reading.corrected.push_back({slice, phase});
        }
    }
    reading.warnings = imported.warnings;
    reading.warnings.emplace_back(exports::importNotice);
    return reading;
}

void commitImport(Session& session, const exports::Imported& imported, bool lock,
                  std::vector<analysis::Doubt> doubts) {
    Edit edit(session.document, "importing labels");
    for (const int phase : imported.phases) {
        for (int slice = 0; slice < imported.labels.slices(); ++slice) {
            edit.setFrame(Layer::Labels, slice, phase, imported.labels.frame(slice, phase));
        }
    }
    Reading after = readingAfterImport(session.document.reading(), imported, lock);
    std::erase_if(doubts, [&](const auto& doubt) { return after.isCorrected(doubt.frame); });
    after.doubts = std::move(doubts);
    edit.setReading(std::move(after)).commit();

    session.showWorkspace("analyse");
    if (std::ranges::count(imported.phases, session.view.phase()) == 0) {
        session.view.showFrame(session.view.slice(), imported.phases.front());
    }
    const std::size_t count = imported.phases.size();
    std::vector<std::string> lines = imported.warnings;
    lines.insert(lines.begin(), concat("Imported ", count, count == 1 ? " phase" : " phases"));
    session.say(qt(join(lines, "\n")),
                imported.warnings.empty() ? Session::Tone::Note : Session::Tone::Warning);
}

Job placingJob(Session& session, const std::shared_ptr<const ForeignLabels>& file,
               const std::string& path, const ImportChoice& choice) {
    return {"Importing labels",
            [=, &session, stack = session.document.stack(),
             present = session.document.volume(Layer::Labels)](const JobContext& context) {
                exports::Imported imported = withContext(
                    path, [&] { return exports::placeLabels(*file, *stack, choice.options); });
                auto doubts = analysis::findDoubts(
                    {.stack = stack, .labels = exports::withImported(present, imported)},
                    context.backend.threads());
                return std::bind_front(commitImport, std::ref(session), std::move(imported),
                                       choice.lock, std::move(doubts));
            }};
}

}  // namespace

void importLabels(Session& session, QWidget& window) {
    if (session.jobs.busy()) fail("let the running job end, or cancel it, before importing");
    const std::string path =
        session.prompts
            .openPath("Import labels", "NIfTI or DICOM SEG (*.nii *.nii.gz *.dcm);;All files (*)")
            .toStdString();
    if (path.empty()) return;
    const auto ask = [&session, &window, path](const std::shared_ptr<const ForeignLabels>& file) {
        askHowToImport(window, *file, *session.document.stack(), session.view.phase(),
                       [&session, file, path](const ImportChoice& choice) {
                           session.jobs.start(placingJob(session, file, path, choice));
                       });
    };
    session.jobs.start({"Reading labels", [ask, path](const JobContext&) {
                            return std::bind_front(ask, std::make_shared<const ForeignLabels>(
                                                            exports::readForeignLabels(path)));
                        }});
}

}  // namespace myofield::ui
