#include "ui/window/help_dialog.hpp"

#include <QApplication>
#include <QDialog>
#include <QGridLayout>

#include "ui/model/workspace.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/window/about_dialog.hpp"
#include "ui/window/dialogs.hpp"

namespace myofield::ui {
namespace {

using KeyList = std::vector<std::pair<QString, QString>>;

QLayout* keyTable(const QString& title, const KeyList& keys) {
    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(14);
    grid->setVerticalSpacing(7);
    grid->addWidget(heading(title), 0, 0, 1, 2);
    for (const auto& [input, effect] : keys) {
        const int line = grid->rowCount();
        grid->addWidget(plainLabel(input, "key"), line, 0);
        grid->addWidget(plainLabel(effect), line, 1);
    }
    grid->setRowStretch(grid->rowCount(), 1);
    return grid;
}

KeyList toolKeys(const Workspace& workspace) {
    KeyList keys;
    for (const auto& tool : workspace.tools()) {
        const Tool::Info& info = tool->info();
        if (!info.shortcut.isEmpty()) keys.emplace_back(info.shortcut, info.name);
    }
    keys.insert(keys.end(),
                {{"H", "Pan"}, {"[ and ]", "Brush size"}, {"Escape", "Drop the gesture"}});
    return keys;
}

}  // namespace

void showHelp(QWidget& window, const Session& session) {
    QHBoxLayout* tables = row(nullptr, 32);
    tables->addLayout(keyTable("Image", {{"Wheel, Up, Down", "Slices"},
                                         {"Shift+wheel, Left, Right", "Phases"},
                                         {"Space", "Play the cine"},
                                         {"Right drag", "Window and level"},
                                         {"Middle drag", "Pan"},
                                         {"Ctrl+wheel", "Zoom"},
                                         {"F", "Reset the view"},
                                         {"O", "Hide or show the overlays"}}));
    tables->addLayout(keyTable("Work", {{"Ctrl+O", "Open a folder"},
                                        {"Ctrl+I", "Import labels"},
                                        {"Ctrl+S", "Save the project"},
                                        {"Ctrl+1 to 4, Ctrl+6", "Tabs"},
                                        {"Ctrl+5", "Timings"},
                                        {"Ctrl+R", "Run"},
                                        {"Ctrl+Z, Ctrl+Shift+Z", "Undo, redo"},
                                        {"N, A", "Next flag, accept it"},
                                        {"Home, End, W", "ED, ES, all phases"},
                                        {"1, 2, 3", "Correct the LV, wall or RV"},
                                        {"T", "Carry a correction"},
                                        {"Ctrl+P", "Preview the report"},
                                        {"Ctrl+L, Ctrl+N", "Worklist, next study"},
                                        {"Ctrl+Q", "Quit"}}));
    if (session.workspace() != nullptr) {
        tables->addLayout(keyTable("This tab's tools", toolKeys(*session.workspace())));
    }

    QDialog dialog(&window);
    dialog.setWindowTitle("Keys and version");
    QHBoxLayout* foot = row(nullptr, 24);
    foot->addWidget(
        plainLabel(QString(disclaimer) + " Do not use it for diagnosis or treatment.", "warning"),
        1);
    QPushButton* about = button("About", {}, [&dialog] { showAbout(dialog); });
    about->setAutoDefault(false);  // Enter closes this dialog
    foot->addWidget(about);
    foot->addWidget(primaryButton("Close", {}, [&dialog] { dialog.accept(); }));
    QVBoxLayout* layout = column(&dialog, 14);
    layout->setContentsMargins(22, 18, 22, 18);
    layout->setSizeConstraint(QLayout::SetFixedSize);
    layout->addWidget(plainLabel("Myofield " + QApplication::applicationVersion(), "figure"));
    layout->addLayout(tables);
    layout->addLayout(foot);
    dialog.exec();
}

}  // namespace myofield::ui
