#include "ui/window/pacs/match_list.hpp"

#include <QHeaderView>

#include "ui/widgets/parts.hpp"

namespace myofield::ui {
namespace {

QVariant countCell(std::optional<int> count) {
    return count ? QVariant(*count) : QVariant();
}

}  // namespace

MatchList::MatchList(const QString& name,
                     const std::vector<std::pair<QString, int>>& columnWidths) {
    setObjectName(name);
    setAccessibleName(name);
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setAllColumnsShowFocus(true);
    header()->setStretchLastSection(false);
    for (int i = 0; i < std::ssize(columnWidths); ++i) {
        headerItem()->setText(i, columnWidths[i].first);
        setColumnWidth(i, columnWidths[i].second);
        if (columnWidths[i].second == 0) header()->setSectionResizeMode(i, QHeaderView::Stretch);
    }
    setSortingEnabled(true);
}

MatchList* MatchList::ofStudies() {
    auto* made = new MatchList("Studies", {{"Date", 95},
                                           {"Patient", 160},
                                           {"ID", 150},
                                           {"Description", 0},
                                           {"Accession", 95},
                                           {"Modalities", 95},
                                           {"Images", 70}});
    made->sortByColumn(0, Qt::DescendingOrder);
    return made;
}

MatchList* MatchList::ofSeries() {
    auto* made = new MatchList(
        "Series", {{"Number", 95}, {"Description", 0}, {"Modality", 95}, {"Images", 70}});
    made->setSelectionMode(MultiSelection);
    made->sortByColumn(0, Qt::AscendingOrder);
    return made;
}

void MatchList::addRow(const std::string& uid, const QVariantList& cells) {
    auto* item = new QTreeWidgetItem;
    item->setData(0, Qt::UserRole, qt(uid));
    for (int i = 0; i < cells.size(); ++i) {
        item->setData(i, Qt::DisplayRole, cells[i]);
        if (!item->text(i).isEmpty()) item->setToolTip(i, plainTip(item->text(i)));
    }
    addTopLevelItem(item);
}

void MatchList::list(const std::vector<dicom::net::StudyRecord>& studies) {
    clear();
    for (const dicom::net::StudyRecord& study : studies) {
        addRow(study.uid, {qt(study.date), qt(study.patientName).replace('^', ' '),
                           qt(study.patientId), qt(study.description), qt(study.accession),
                           qt(study.modalities), countCell(study.instances)});
    }
}

void MatchList::list(const std::vector<dicom::net::SeriesRecord>& series) {
    clear();
    for (const dicom::net::SeriesRecord& one : series) {
        addRow(one.uid, {countCell(one.number), qt(one.description), qt(one.modality),
                         countCell(one.instances)});
    }
}

std::vector<std::string> MatchList::chosenUids() const {
    const QList<QTreeWidgetItem*> items = selectedItems();
    std::vector<std::string> uids;
    uids.reserve(items.size());
    for (const QTreeWidgetItem* item : items) {
        uids.push_back(item->data(0, Qt::UserRole).toString().toStdString());
    }
    return uids;
}

}  // namespace myofield::ui
