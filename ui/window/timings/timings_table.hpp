#pragma once

#include <QTreeWidget>

#include "checks/timings/measurements.hpp"

namespace myofield::ui {

/// A row for each case, under its benchmark's name, with the CPU's time beside the GPU's.
class TimingsTable : public QTreeWidget {
public:
    enum Column { Variant, Size, Cpu, Gpu, Speedup, Runs };

    TimingsTable();

    /// `cases` extend those on show, whose rows stay in place; an empty list clears the table.
    void setCases(const std::vector<timings::Case>& cases);
    /// The benchmark of the chosen row, or else the latest.
    std::string benchmarkInView() const;
    /// The devices and further figures of the chosen row.
    QString details() const;

private:
    std::vector<QTreeWidgetItem*> rows_;
};

}  // namespace myofield::ui
