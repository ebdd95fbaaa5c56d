#pragma once

#include <QTreeWidget>

#include "core/formats/pacs/pacs.hpp"

namespace myofield::ui {

/// A table of studies or series, each row of which stands for a UID.
class MatchList : public QTreeWidget {
public:
    static MatchList* ofStudies();
    static MatchList* ofSeries();

    void list(const std::vector<dicom::net::StudyRecord>& studies);
    void list(const std::vector<dicom::net::SeriesRecord>& series);
    std::vector<std::string> chosenUids() const;

private:
    MatchList(const QString& name, const std::vector<std::pair<QString, int>>& columnWidths);
    void addRow(const std::string& uid, const QVariantList& cells);
};

}  // namespace myofield::ui
