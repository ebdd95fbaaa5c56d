#include "ui/window/top_bar.hpp"

#include <QBuffer>
#include <QMenu>
#include <QUndoStack>

#include "core/formats/files/output.hpp"
#include "ui/model/project/saving.hpp"
#include "ui/model/workspace.hpp"
#include "ui/widgets/keys.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/window/compare/compare_dialog.hpp"
#include "ui/window/exports/label_import.hpp"
#include "ui/window/help_dialog.hpp"
#include "ui/window/pacs/pacs_dialog.hpp"
#include "ui/window/panels/backend_chooser.hpp"

namespace myofield::ui {
namespace {

QToolButton* labelled(const QString& text, const QString& iconName, std::function<void()> clicked) {
    QToolButton* made = iconButton(text, iconName, std::move(clicked));
    made->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    made->setIconSize({18, 18});
    made->setToolTip({});
    made->setProperty("role", "tab");
    return made;
}

QMenu* addMenuButton(QBoxLayout& layout, const QString& text, const QString& iconName) {
    QToolButton* made = labelled(text, iconName, {});
    made->setPopupMode(QToolButton::InstantPopup);
    made->setMenu(new QMenu(made));
    layout.addWidget(made);
    return made->menu();
}

template <class Control>
void enableWithStudy(Session& session, Control* control) {
    control->setEnabled(false);
    QObject::connect(&session.document, &Document::studyChanged, control,
                     [control] { control->setEnabled(true); });
}

void addPacsEntry(QMenu& menu, const QString& title, Session& session, Opener& opener) {
    const auto show = [&] { showPacsDialog(*menu.parentWidget()->window(), session, opener); };
    menu.addAction(title + "…", &menu, show)->setObjectName(title);
}

void addOpenMenu(QBoxLayout& layout, Session& session, Opener& opener) {
    QMenu* menu = addMenuButton(layout, "Open", "open");
    menu->addAction("Folder…", Qt::CTRL | Qt::Key_O, menu, [&] { opener.chooseFolder(); });
    menu->addAction("File or project…", Qt::CTRL | Qt::SHIFT | Qt::Key_O, menu,
                    [&] { opener.chooseFile(); });
    addPacsEntry(*menu, "From a PACS", session, opener);
    menu->addAction("Sample", menu, [&] { opener.openSample(); });
    menu->addSeparator();
    enableWithStudy(
        session, menu->addAction("Import labels…", Qt::CTRL | Qt::Key_I, menu, [&session, menu] {
            session.attempt([&] { importLabels(session, *menu->parentWidget()->window()); });
        }));
    enableWithStudy(session, menu->addAction("Compare with…", menu, [&session, menu] {
        session.attempt([&] { compareWithFile(session, *menu->parentWidget()->window()); });
    }));
    menu->addSeparator();
    menu->parentWidget()->addActions(menu->actions());
    const auto fixed = menu->actions().size();
    QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, fixed, &opener] {
        qDeleteAll(menu->actions().mid(fixed));
        for (const QString& path : opener.recent()) {
            QString shown = menu->fontMetrics().elidedText(path, Qt::ElideLeft, 520);
            menu->addAction(shown.replace('&', "&&"), menu, [&opener, path] { opener.open(path); });
        }
    });
}

void addSaveButton(QBoxLayout& layout, Session& session) {
    QToolButton* save = labelled("Save", "save", [&session] { saveProject(session); });
    save->setToolTip("Save the project (Ctrl+S; Ctrl+Shift+S under another name)");
    addKey(save, Qt::CTRL | Qt::Key_S);
    addKey(save, Qt::CTRL | Qt::SHIFT | Qt::Key_S, [&session] { saveProject(session, true); });
    enableWithStudy(session, save);
    layout.addWidget(save);
}

Export pictureOfView(StudyPage& page) {
    return {"View (PNG)", ".png", [&page] {
                return [picture = page.picture()->grab().toImage()](const std::string& path) {
                    QBuffer buffer;
                    picture.save(&buffer, "PNG");
                    io::writeFile(path, buffer.data().toStdString());
                };
            }};
}

enum class ExportGroup { Figures, Data, Pictures };

ExportGroup groupOf(const Export& what) {
    if (QStringList{".png", ".gif", ".mp4"}.contains(what.suffix)) return ExportGroup::Pictures;
    const bool figures = QStringList{"Report", "Measures"}.contains(what.title.section(' ', 0, 0));
    return figures ? ExportGroup::Figures : ExportGroup::Data;
}

void addExportMenu(QBoxLayout& layout, Session& session, Opener& opener, StudyPage& page) {
    QMenu* menu = addMenuButton(layout, "Export", "export");
    enableWithStudy(session, menu->parentWidget());
    QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, &session, &opener, &page] {
        menu->clear();
        std::vector<Export> exports = session.workspace()->exports();
        exports.push_back(pictureOfView(page));
        for (const auto group : {ExportGroup::Figures, ExportGroup::Data, ExportGroup::Pictures}) {
            for (const Export& what : exports) {
                if (groupOf(what) != group) continue;
                menu->addAction(what.title + "…", menu, [&session, what] { session.save(what); });
            }
            if (!menu->isEmpty()) menu->addSeparator();
        }
        addPacsEntry(*menu, "Send to a PACS", session, opener);
        menu->addAction("Project under another name…", menu,
                        [&session] { saveProject(session, true); });
    });
}

void addTabs(QBoxLayout& layout, Session& session, TimingsPanel& timings) {
    std::vector<WorkspaceEntry> entries = Registry<WorkspaceEntry>::all();
    std::ranges::stable_sort(entries, {}, &WorkspaceEntry::order);
    int number = 0;
    for (const WorkspaceEntry& entry : entries) {
        QToolButton* tab =
            labelled(entry.title, entry.icon, [&session, &timings, name = entry.name] {
                timings.uncover();
                session.attempt([&] { session.showWorkspace(name); });
            });
        tab->setCheckable(true);
        tab->setAutoExclusive(true);
        if (++number == 5) ++number;  // Ctrl+5 is the timings'
        const QString key = QString("Ctrl+%1").arg(number);
        addKey(tab, key);
        tab->setToolTip(key);
        enableWithStudy(session, tab);
        QObject::connect(&session, &Session::workspaceChanged, tab,
                         [&session, tab, name = entry.name] {
                             if (session.workspaceName() == name) tab->setChecked(true);
                         });
        layout.addWidget(tab);
    }
}

void addUndoAndRedo(QBoxLayout& layout, Document& document) {
    QToolButton* undo = iconButton("Undo", "undo", [&] { document.undoStack().undo(); });
    QToolButton* redo = iconButton("Redo", "redo", [&] { document.undoStack().redo(); });
    addKey(undo, Qt::CTRL | Qt::Key_Z);
    addKey(redo, Qt::CTRL | Qt::SHIFT | Qt::Key_Z);
    const auto refresh = [=, &document] {
        const QUndoStack& history = document.undoStack();
        undo->setEnabled(history.canUndo());
        undo->setToolTip(("Undo " + history.undoText()).trimmed() + " (Ctrl+Z)");
        redo->setEnabled(history.canRedo());
        redo->setToolTip(("Redo " + history.redoText()).trimmed() + " (Ctrl+Shift+Z)");
    };
    QObject::connect(&document, &Document::edited, undo, refresh);
    QObject::connect(&document, &Document::stackChanged, undo, refresh);
    for (QToolButton* control : {undo, redo}) {
        control->setEnabled(false);
        layout.addWidget(control);
    }
}

void addTimingsButton(QBoxLayout& layout, TimingsPanel& timings) {
    QToolButton* toggle = labelled("Timings", "timings", {});
    toggle->setToolTip("Time this job or the benchmarks, on the GPU and the CPU (Ctrl+5)");
    addKey(toggle, Qt::CTRL | Qt::Key_5);
    toggle->setCheckable(true);
    QObject::connect(toggle, &QToolButton::toggled, &timings, &TimingsPanel::setOpen);
    QObject::connect(&timings, &TimingsPanel::closed, toggle,
                     [toggle] { toggle->setChecked(false); });
    layout.addWidget(toggle);
}

}  // namespace

QWidget* makeTopBar(Session& session, Opener& opener, StudyPage& page, TimingsPanel& timings) {
    auto* bar = new QFrame;
    bar->setProperty("role", "bar");
    QHBoxLayout* layout = row(bar, 2);
    layout->setContentsMargins(8, 5, 8, 5);
    addOpenMenu(*layout, session, opener);
    addSaveButton(*layout, session);
    addExportMenu(*layout, session, opener, page);
    layout->addStretch();
    addTabs(*layout, session, timings);
    layout->addStretch();
    addUndoAndRedo(*layout, session.document);
    layout->addSpacing(10);
    layout->addWidget(makeBackendChooser(session));

    layout->addSpacing(6);
    addTimingsButton(*layout, timings);
    QToolButton* help = iconButton("Keys and version", "help",
                                   [bar, &session] { showHelp(*bar->window(), session); });
    help->setToolTip("Keys and version (F1)");
    addKey(help, Qt::Key_F1);
    layout->addWidget(help);
    return bar;
}

}  // namespace myofield::ui
