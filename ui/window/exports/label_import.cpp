#include "ui/window/exports/label_import.hpp"

#include "core/base/error.hpp"
#include "core/compute/parallel.hpp"
#include "core/work/edits.hpp"
#include "ui/model/edit.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/window/exports/import_dialog.hpp"

namespace myofield::ui {
namespace {

void commitImport(Session& session, const exports::Imported& imported, bool reviewed) {
    Edit(session.document, "importing labels")
        .apply([&](work::Work& work) {
            takeImport(work, imported.labels, imported.phases, imported.warnings, reviewed,
                       availableThreads());
        })
        .commit();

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
    return {"Importing labels", [=, &session, stack = session.document.stack()](const JobContext&) {
                exports::Imported imported = withContext(
                    path, [&] { return exports::placeLabels(*file, *stack, choice.options); });
                return std::bind_front(commitImport, std::ref(session), std::move(imported),
                                       choice.lock);
            }};
}

}  // namespace

void importLabels(Session& session, QWidget& window) {
    if (session.jobs.busy()) fail("let the running job end, or cancel it, before importing");
    const std::string path =
        session.prompts
            .openPath("Import labels", QString("Labels (%1);;All files (*)").arg(labelFilePatterns))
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
