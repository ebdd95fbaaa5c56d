#include "ui/window/timings/timings_table.hpp"

#include <QHeaderView>

#include "core/base/text.hpp"
#include "ui/model/jobs/job.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

constexpr int detailsRole = Qt::UserRole;

QString fineDuration(double seconds) {
    return seconds < 1e-3 ? QString("%1 µs").arg(1e6 * seconds, 0, 'f', seconds < 1e-4 ? 1 : 0)
                          : durationText(seconds);
}

QString furtherFigures(const Json& result) {
    static const QStringList shown{"name",    "variant", "backend", "size",
                                   "seconds", "runs",    "device"};
    QStringList figures;
    for (const auto& [key, value] : result.items()) {
        if (shown.contains(qt(key)) || value.is_null()) continue;
        const QString text = value.is_number() ? QString::number(value.get<double>(), 'g', 4)
                                               : qt(jsonText(value)).simplified().remove('"');
        figures << qt(key).replace('_', ' ') + ' ' + text;
    }
    return qt(result.at("device").get<std::string>()) +
           (figures.isEmpty() ? "" : ": " + figures.join(", "));
}

void fillRow(QTreeWidgetItem& item, const timings::Case& pair) {
    QStringList runs;
    QStringList details;
    const auto side = [&](int column, const std::optional<Json>& result) {
        item.setText(column, result ? fineDuration(result->at("seconds").get<double>()) : "–");
        if (!result) return;
        const Json* count = memberOf(*result, "runs");
        runs << (count != nullptr ? QString::number(count->get<double>()) : "–");
        details << furtherFigures(*result);
    };
    side(TimingsTable::Cpu, pair.cpu);
    side(TimingsTable::Gpu, pair.gpu);
    runs.removeDuplicates();
    const std::optional<double> speedup = pair.speedup();
    item.setText(TimingsTable::Variant, qt(pair.variant));
    item.setText(TimingsTable::Size, qt(pair.size).replace(" x ", "x"));
    item.setText(
        TimingsTable::Speedup,
        speedup ? QString::number(*speedup, *speedup < 1 ? 'g' : 'f', *speedup < 1 ? 2 : 1) + "×"
                : "–");
    item.setText(TimingsTable::Runs, runs.join(" / "));
    item.setData(0, detailsRole, details.join('\n'));
    item.setToolTip(TimingsTable::Variant, plainTip(qt(pair.variant)));
    for (int column = TimingsTable::Size; column <= TimingsTable::Runs; ++column) {
        item.setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    }
}

}  // namespace

TimingsTable::TimingsTable() {
    setObjectName("Timings table");
    setHeaderLabels({"Benchmark", "Size", "CPU", "GPU", "Speed-up", "Runs"});
    headerItem()->setToolTip(Speedup, "The CPU's time over the GPU's");
    headerItem()->setToolTip(Runs, "The timed runs behind each median. Slow work is timed once.");
    for (int column = Size; column <= Runs; ++column) {
        headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    }
    header()->setStretchLastSection(false);
    header()->setSectionsMovable(false);
    header()->setMinimumSectionSize(72);
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    header()->setSectionResizeMode(Variant, QHeaderView::Stretch);
    setRootIsDecorated(false);
    setItemsExpandable(false);
    setIndentation(12);
    setUniformRowHeights(true);
}

void TimingsTable::setCases(const std::vector<timings::Case>& cases) {
    if (cases.empty()) {
        rows_.clear();
        clear();
    }
    for (std::size_t i = 0; i < cases.size(); ++i) {
        if (i == rows_.size()) {
            if (i == 0 || cases[i].name != cases[i - 1].name) {
                auto* group = new QTreeWidgetItem(this, {qt(cases[i].name)});
                group->setForeground(0, colours::accent);
                group->setExpanded(true);
            }
            rows_.push_back(new QTreeWidgetItem(topLevelItem(topLevelItemCount() - 1)));
            if (selectedItems().isEmpty()) scrollToBottom();
        }
        fillRow(*rows_[i], cases[i]);
    }
}

std::string TimingsTable::benchmarkInView() const {
    if (rows_.empty()) return {};
    const QTreeWidgetItem* item = selectedItems().value(0, rows_.back());
    return (item->parent() != nullptr ? item->parent() : item)->text(0).toStdString();
}

QString TimingsTable::details() const {
    const QTreeWidgetItem* item = selectedItems().value(0);
    return item != nullptr ? item->data(0, detailsRole).toString() : QString();
}

}  // namespace myofield::ui
