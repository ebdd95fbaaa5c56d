#include <QJsonArray>
#include <QJsonDocument>
#include <QTemporaryDir>

#include "checks/timings/measurements.hpp"
#include "core/formats/files/input.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using test::runCli;

namespace {

Json measured(const char* variant, const char* backend, const char* size, double seconds) {
    return Json::object({{"name", "disc"},
                         {"variant", variant},
                         {"backend", backend},
                         {"size", size},
                         {"seconds", seconds},
                         {"device", "A, B"}});
}

}  // namespace

class BenchTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

private Q_SLOTS:
    void theCsvGivesASpeedupOnlyWhereBothBackEndsRan() {
        std::vector<Json> all{measured("fast", "cpu", "8x8", 3), measured("host", "cpu", "8x8", 1),
                              measured("fast", "gpu", "9x9", 2),
                              measured("fast", "gpu", "8x8", 0.25)};
        all[0]["runs"] = 1;
        all[1]["steps"] = 7;
        all[2]["dice"] = NAN;
        QCOMPARE(QString::fromStdString(timings::measurementsCsv(all)),
                 "name,variant,backend,size,seconds,runs,device,gpu_speedup,dice,steps\r\n"
                 "disc,fast,cpu,8x8,3,1,\"A, B\",,,\r\n"
                 "disc,fast,gpu,8x8,0.25,,\"A, B\",12,,\r\n"
                 "disc,host,cpu,8x8,1,,\"A, B\",,,7\r\n"
                 "disc,fast,gpu,9x9,2,,\"A, B\",,,\r\n");
    }

    void sizesCountTheirPixels() {
        QCOMPARE(timings::pixelCount("256 x 256x12").value_or(0), 786432.0);
        QVERIFY(!timings::pixelCount("240 files") && !timings::pixelCount("0x4"));
    }

    void theStreamAndTheCsvHoldTheSameResults() {
        const QString csv = folder_.filePath("times.csv");
        const test::CliRun run = runCli({"bench", "phase-field", "--exact", "--quick", "--repeats",
                                         "1", "--backend", "cpu", "--stream", "--csv", csv});
        QCOMPARE(run.status, 0);
        const QStringList events = run.out.trimmed().split('\n');
        const QStringList lines =
            QString::fromStdString(io::readFile(csv.toStdString())).trimmed().split("\r\n");
        QCOMPARE(lines.size(), events.size());
        QVERIFY(lines.size() > 2);
        QCOMPARE(QJsonDocument::fromJson(events[0].toUtf8())["start"]["turns"].toInt(), 1);
        for (int i = 1; i < lines.size(); ++i) {
            const QJsonValue result = QJsonDocument::fromJson(events[i].toUtf8())["result"];
            QCOMPARE(lines[i].section(',', 1, 1), result["variant"].toString());
            QCOMPARE(lines[i].section(',', 4, 4).toDouble(), result["seconds"].toDouble());
            QCOMPARE(result["runs"].toInt(), 1);
        }
    }

    void theListMarksTheSuite() {
        const auto listed = [](const QStringList& flags) {
            return runCli(QStringList{"bench", "--list", "--json"} + flags)
                .json()["benchmarks"]
                .toArray();
        };
        QJsonArray marked;
        for (const auto& item : listed({})) {
            const QJsonValue entry = item;
            if (entry["in_suite"].toBool()) marked << entry;
        }
        QVERIFY(!marked.isEmpty());
        QCOMPARE(listed({"--suite"}), marked);
    }

    void mistakesAreRefusedBeforeAnythingRuns() {
        QVERIFY(runCli({"bench", "--csv", folder_.filePath("no/t.csv")}).refused(1, "no/t.csv"));
        QVERIFY(runCli({"bench", "--stream", "--json"}).refused(2, "not both"));
        QVERIFY(runCli({"bench", "phase", "--exact"}).refused(2, "'phase'"));
    }
};

QTEST_GUILESS_MAIN(BenchTest)
#include "bench_test.moc"
