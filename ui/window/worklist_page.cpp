#include "ui/window/worklist_page.hpp"

#include <QHeaderView>
#include <QTreeWidget>

#include "core/base/text.hpp"
#include "ui/widgets/keys.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

using cohort::WorklistItem;

/// As in "58% (54 to 63)".
QString efCell(const cohort::Record& record, const std::string& side) {
    const auto percent = [&](const char* name) {
        return parseNumber(record.cell(concat(side, name, "_percent")));
    };
    const auto ef = percent("_ef");
    const auto low = percent("_ef_low");
    const auto high = percent("_ef_high");
    if (!ef) return "–";
    return qt(
        concat(fixed(*ef, 0), '%',
               low && high ? concat(" (", fixed(*low, 0), " to ", fixed(*high, 0), ')') : ""));
}

QString stateCell(const Worklist& worklist, const WorklistItem& item) {
    if (worklist.updating(item)) return "Updating…";
    if (item.record.failed()) return "Failed";
    if (item.record.cell("usable") == "false") return "Not usable";
    return item.reviewed() ? "Reviewed" : "To review";
}

void fillRow(QTreeWidgetItem& line, const Worklist& worklist, const WorklistItem& item) {
    const cohort::Record& record = item.record;
    const std::string reason = record.cell("reason");
    const QStringList cells{qt(record.id),
                            stateCell(worklist, item),
                            efCell(record, "lv"),
                            efCell(record, "rv"),
                            qt(record.cell("flagged_frames")),
                            capitalised(qt(reason.empty() ? record.cell("flags") : reason))};
    for (int i = 0; i < cells.size(); ++i) line.setText(i, cells[i]);
    line.setToolTip(static_cast<int>(cells.size()) - 1, plainTip(cells.back()));
    line.setForeground(1, !reason.empty()   ? colours::warning
                          : item.reviewed() ? colours::myocardium
                                            : colours::text);
}

}  // namespace

QWidget* makeWorklistPage(Session& session, Opener& opener) {
    const Worklist& worklist = opener.worklist();
    auto* list = new QTreeWidget;
    list->setObjectName("Worklist studies");
    list->setAccessibleName("Worklist");
    list->setRootIsDecorated(false);
    list->setUniformRowHeights(true);
    list->setAllColumnsShowFocus(true);
    list->setHeaderLabels(
        {"Study", "State", "LV EF (90%)", "RV EF (90%)", "Flagged frames", "Why"});
    for (int i = 0; i + 1 < list->columnCount(); ++i) list->setColumnWidth(i, i == 0 ? 220 : 130);
    QObject::connect(&worklist, &Worklist::shown, list, &QTreeWidget::clear);
    QObject::connect(&worklist, &Worklist::changed, list, [list, &worklist] {
        for (int i = 0; i < std::ssize(worklist.items()); ++i) {
            if (i == list->topLevelItemCount()) list->addTopLevelItem(new QTreeWidgetItem);
            fillRow(*list->topLevelItem(i), worklist, worklist.items()[i]);
        }
        list->setCurrentItem(list->topLevelItem(std::max(worklist.current(), 0)));
    });
    QObject::connect(list, &QTreeWidget::activated, list, [&](const QModelIndex& index) {
        const WorklistItem& item = worklist.items().at(index.row());
        if (!item.project.empty()) return opener.open(qt(item.project));
        session.say(item.record.failed()
                        ? qt(concat("this study failed: ", item.record.cell("reason")))
                        : "this study has no project to open: run the batch again with --keep",
                    Session::Tone::Warning);
    });

    auto* page = new QWidget;
    page->setFocusProxy(list);
    QVBoxLayout* layout = column(page);
    layout->setContentsMargins(12, 10, 12, 10);
    layout->addWidget(
        note("The most doubtful studies come first. Double-click one to open it. It counts as "
             "reviewed once you have saved it with no flag left, and saving updates the table."));
    layout->addWidget(list, 1);
    return page;
}

QWidget* makeWorklistBar(Opener& opener, const std::function<void()>& togglePage) {
    Worklist& worklist = opener.worklist();
    QLabel* progress = plainLabel({});
    progress->setObjectName("Worklist progress");
    progress->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QPushButton* toggle = button("Worklist", "stacks", togglePage);
    toggle->setToolTip("Show the list of studies, or the open study again (Ctrl+L)");
    addKey(toggle, Qt::CTRL | Qt::Key_L);
    QPushButton* next = button("Next study", "arrow-right", [&] {
        opener.open(qt(worklist.items().at(worklist.next()).project));
    });
    next->setToolTip("Open the next study that is still to be reviewed (Ctrl+N)");
    addKey(next, Qt::CTRL | Qt::Key_N);

    auto* bar = new QFrame;
    bar->setProperty("role", "bar");
    QHBoxLayout* layout = row(bar, 8);
    layout->setContentsMargins(8, 3, 8, 3);
    layout->addWidget(toggle);
    layout->addWidget(next);
    layout->addWidget(progress, 1);
    layout->addWidget(iconButton("Close the worklist", "close", [&] { worklist.show({}); }));
    bar->hide();
    QObject::connect(&worklist, &Worklist::changed, bar, [=, &worklist] {
        const std::vector<WorklistItem>& items = worklist.items();
        const int open = worklist.current();
        progress->setText(qt(concat(open < 0 ? "" : items[open].record.id + "  ·  ",
                                    std::ranges::count_if(items, &WorklistItem::reviewed), " of ",
                                    items.size(), " reviewed")));
        next->setEnabled(worklist.next() >= 0);
        bar->setVisible(!items.empty());
    });
    return bar;
}

}  // namespace myofield::ui
