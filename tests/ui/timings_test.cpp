#include <sys/wait.h>

#include <QChartView>
#include <QComboBox>
#include <QLabel>
#include <QLineSeries>
#include <QLogValueAxis>

#include "core/compute/gpu_loader.hpp"
#include "core/formats/files/input.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/window/timings/size_plot.hpp"
#include "ui/window/timings/timings_table.hpp"

using namespace myofield;
using Table = ui::TimingsTable;

namespace {

Json measured(const char* variant, const char* backend, const char* size, double seconds,
              int runs) {
    return Json::object({{"name", "disc"},
                         {"variant", variant},
                         {"backend", backend},
                         {"size", size},
                         {"seconds", seconds},
                         {"device", backend},
                         {"runs", runs}});
}

const std::vector<timings::Case> bothBackends = timings::pairBackends(
    {measured("fast", "cpu", "1000x1000", 3, 1), measured("fast", "cpu", "100x100", 0.03, 5),
     measured("host", "cpu", "240 files", 0.5, 5), measured("fast", "gpu", "1000x1000", 0.1, 5),
     measured("fast", "gpu", "100x100", 2e-5, 5)});

QString rowText(const QTreeWidgetItem& item) {
    QStringList cells;
    for (int column = 0; column < item.columnCount(); ++column) cells << item.text(column);
    return cells.join('|');
}

QStringList csvLines(const QString& path) {
    return QString::fromStdString(io::readFile(path.toStdString())).trimmed().split("\r\n");
}

bool hasChildProcess() {
    siginfo_t info{};
    return ::waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

}  // namespace

/// The timings panel's benchmarks.
class TimingsTest : public QObject {
    Q_OBJECT

    std::optional<test::WindowDriver> user;

    QString status() { return user->find<QLabel>("Benchmark status")->text(); }
    void awaitStatus(const QString& start) {
        user->waitUntil([&] { return status().startsWith(start) || !user->failures.isEmpty(); },
                        "the benchmark");
    }
    void openBenchmarks() {
        user->press("Timings");
        user->press("Benchmarks");
        const auto* choice = user->find<QComboBox>("Benchmark");
        user->waitUntil([&] { return choice->count() > 0 || !user->failures.isEmpty(); },
                        "the list");
    }

private Q_SLOTS:
    void init() { user.emplace(); }
    void cleanup() {
        const QStringList failures = user ? user->failures : QStringList();
        user.reset();
        QCOMPARE(failures, QStringList());
    }

    void theTablePutsEachTimeUnderItsOwnBackEnd() {
        Table table;
        table.setCases(bothBackends);
        const QTreeWidgetItem& group = *table.topLevelItem(0);
        QCOMPARE(group.childCount(), 3);
        QCOMPARE(rowText(*group.child(0)), "fast|1000x1000|3.00 s|100 ms|30.0×|1 / 5");
        QCOMPARE(rowText(*group.child(1)), "fast|100x100|30.0 ms|20.0 µs|1500.0×|5");
        QCOMPARE(rowText(*group.child(2)), "host|240 files|500 ms|–|–|5");
    }

    void thePlotHasALineForEachVariantAndBackEnd() {
        ui::SizePlot plot;
        plot.plot(bothBackends, "disc");
        const QChart& chart = *plot.findChild<QChartView*>()->chart();
        QCOMPARE(chart.series().size(), 2);
        const auto* gpu = static_cast<QLineSeries*>(chart.series()[1]);
        QCOMPARE(gpu->name(), "fast, GPU");
        QCOMPARE(gpu->points(), (QList<QPointF>{{0.01, 0.02}, {1, 100}}));
        const auto* time = qobject_cast<QLogValueAxis*>(chart.axes(Qt::Vertical).front());
        QVERIFY(time != nullptr && time->min() < 0.02 && time->max() > 3000);
        plot.resize(700, 500);
        user->screenshot("size-plot", &plot);
    }

    void oneBenchmarkRunsWithoutAStudyAndSavesTheCommandLinesCsv() {
        openBenchmarks();
        QVERIFY(!user->find("This job")->isEnabled() && !user->find("Save CSV")->isEnabled());
        user->choose("Benchmark", "filters-equalise");
        user->press("Smallest cases only");
        user->press("Run");
        awaitStatus("Finished");
        const auto* table = user->find<QTreeWidget>("Timings table");
        QCOMPARE(table->topLevelItemCount(), 1);
        const QTreeWidgetItem& first = *table->topLevelItem(0)->child(0);
        QVERIFY(first.text(Table::Cpu).endsWith('s'));
        QCOMPARE(first.text(Table::Gpu) != "–", gpuStatus().device != nullptr);

        user->answers = QStringList{user->scratchPath("window.csv")};
        user->press("Save CSV");
        user->waitForJobs();
        const QString other = user->scratchPath("cli.csv");
        QCOMPARE(test::runCli({"bench", "filters-equalise", "--exact", "--quick", "--csv", other})
                     .status,
                 0);
        const QStringList ours = csvLines(user->scratchPath("window.csv"));
        const QStringList theirs = csvLines(other);
        QCOMPARE(ours.size(), theirs.size());
        QCOMPARE(ours.front(), theirs.front());
        for (int i = 1; i < ours.size(); ++i) {
            QCOMPARE(ours[i].section(',', 0, 3), theirs[i].section(',', 0, 3));
        }
    }

    void theSuiteEndsWhenStoppedLeftOrClosed() {
        user->open(*study::makePhantom({.size = 64, .slices = 3, .phases = 2}).stack);
        openBenchmarks();
        const QString first = test::runCli({"bench", "--suite", "--list"}).out.section(':', 0, 0);
        const auto start = [&] {
            user->press("Run");
            awaitStatus("Timing ");
        };
        start();
        QCOMPARE(status(), "Timing " + first + " on the CPU…");
        user->press("Run");
        awaitStatus("Stopped");

        start();
        user->press("Filters");
        QVERIFY(user->find("Canvas") != nullptr);
        user->press("Timings");
        awaitStatus("Stopped");

        start();
        QVERIFY(hasChildProcess());
        user.reset();
        QVERIFY(!hasChildProcess());
    }
};

QTEST_MAIN(TimingsTest)
#include "timings_test.moc"
