#include "ui/model/project/snapshot.hpp"

#include "core/base/error.hpp"
#include "ui/model/sheet.hpp"

namespace myofield::ui {
namespace {

Json viewAsJson(const Session& session) {
    const ViewState& view = session.view;
    return Json::object({{"workspace", session.workspaceName()},
                         {"slice", view.slice()},
                         {"phase", view.phase()},
                         {"level", view.window().level},
                         {"width", view.window().width},
                         {"zoom", view.zoom()},
                         {"centre_x", view.centre().x},
                         {"centre_y", view.centre().y}});
}

void showView(Session& session, const Json& kept) {
    ViewState& view = session.view;
    const auto number = [&](const char* key) { return kept.at(key).get<double>(); };
    view.showFrame(wholeNumber(kept.at("slice")), wholeNumber(kept.at("phase")));
    view.setWindow({number("level"), number("width"), view.window().inverted});
    view.lookAt({number("centre_x"), number("centre_y")}, number("zoom"));
    session.showWorkspace(kept.at("workspace").get<std::string>());
}

/// The view is optional, member by member: one that is absent or malformed costs only itself.
void ifPresent(const std::function<void()>& read) {
    try {
        read();
    } catch (const std::exception&) {
        return;
    }
}

}  // namespace

Export::Writer snapshotOf(Session& session, int stackIndex, bool forRecovery) {
    Document& document = session.document;
    const Sheet& sheet = document.sheet(stackIndex);
    const Reading& reading = sheet.reading;
    Json view = stackIndex == document.stackIndex() ? viewAsJson(session) : Json::object();
    Json carried = Json::array();
    for (const analysis::FrameIndex frame : reading.carried) {
        carried.push_back(Json::object({{"slice", frame.slice}, {"phase", frame.phase}}));
    }
    view["carried"] = carried;
    view["warnings"] = reading.warnings;
    if (forRecovery) view["project"] = sheet.projectPath.toStdString();

    return [stack = sheet.stack, input = document.input().toStdString(),
            work = std::make_shared<project::Project>(project::Project{{},
                                                                       sheet.marks,
                                                                       sheet.mask,
                                                                       sheet.labels,
                                                                       reading.lv,
                                                                       reading.rv,
                                                                       reading.strokes,
                                                                       reading.corrected,
                                                                       reading.doubts,
                                                                       reading.settings,
                                                                       document.allParameters(),
                                                                       view})](
               const std::string& path) {
        work->images = project::referTo(*stack, input);
        project::writeProject(path, *work);
    };
}

void restore(Session& session, int stackIndex, const project::Project& project,
             const QString& path) {
    Document& document = session.document;
    Sheet& sheet = document.sheet(stackIndex);
    sheet.marks = project.marks;
    sheet.mask = project.mask;
    sheet.labels = project.labels;
    ++sheet.labelsRevision;
    sheet.reading = {.lv = project.lv,
                     .rv = project.rv,
                     .strokes = project.strokes,
                     .corrected = project.corrected,
                     .doubts = project.doubts,
                     .settings = project.settings};
    sheet.projectPath = path;
    ifPresent([&] {
        for (const Json& frame : project.view.at("carried")) {
            sheet.reading.carried.push_back(
                {wholeNumber(frame.at("slice")), wholeNumber(frame.at("phase"))});
        }
    });
    ifPresent([&] {
        for (const Json& line : project.view.at("warnings"))
            sheet.reading.warnings.push_back(line.get<std::string>());
    });
    if (path.isEmpty()) {
        ifPresent([&] {
            sheet.projectPath =
                QString::fromStdString(project.view.at("project").get<std::string>());
        });
        sheet.history.resetClean();
    }
    document.showStack(stackIndex);
    document.restoreParameters(project.parameters);
    if (!project.labels.empty()) session.showWorkspace("analyse");
    ifPresent([&] { showView(session, project.view); });
}

}  // namespace myofield::ui
