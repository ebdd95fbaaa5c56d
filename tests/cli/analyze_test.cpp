#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QProcess>
#include <QTemporaryDir>

#include "core/base/masks.hpp"
#include "core/base/text.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/work/project/project.hpp"
#include "core/work/report/report.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using test::CliRun;
using test::runCli;

class AnalyzeTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    QJsonObject truth_;
    QString images_;

    QString at(const QString& name) const { return folder_.filePath(name); }
    std::string path(const QString& name) const { return at(name).toStdString(); }
    QJsonObject jsonAt(const QString& name) const {
        return QJsonDocument::fromJson(QByteArray::fromStdString(io::readFile(path(name))))
            .object();
    }
    QString pdfText(const QString& name) const {
        QProcess reader;
        reader.start("pdftotext", {"-layout", at(name), "-"});
        reader.waitForFinished();
        return QString::fromUtf8(reader.readAllStandardOutput()).simplified();
    }
    CliRun analyze(const QString& output, const QStringList& flags = {}) const {
        return runCli(
            QStringList{"analyze", images_, "-o", at(output), "--json", "--model", "none"} + flags);
    }
    QString seed(const char* side) const {
        return truth_["seeds"][side].toVariant().toStringList().join(',');
    }

private Q_SLOTS:
    void initTestCase() {
        const CliRun made = runCli({"phantom", "-o", at("heart"), "--size", "128", "--slices", "8",
                                    "--phases", "6", "--json"});
        QCOMPARE(made.status, 0);
        images_ = made.json()["images"].toString();
        truth_ = jsonAt("heart/truth.json");
    }

    void aNewPhantomReplacesOnlyAnOldOne() {
        const auto make = [&](const char* phases) {
            return runCli({"phantom", "-o", at("again"), "--size", "32", "--slices", "2",
                           "--phases", phases});
        };
        QCOMPARE(make("3").status, 0);
        QCOMPARE(make("2").status, 0);
        QCOMPARE(QDir(at("again/dicom"))
                     .entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot)
                     .size(),
                 4);
        io::writeFile(path("again/dicom/scan.dcm"), "someone's");
        QVERIFY(make("3").refused(1, "scan.dcm"));
        QCOMPARE(io::readNifti(path("again/labels.nii.gz")).pixels.phases(), 2);
    }

    void twoClicksGiveTheTruth() {
        const CliRun run = analyze(
            "out", {"--lv", seed("lv"), "--rv", seed("rv"), "--height", "180", "--weight", "80"});
        QVERIFY2(run.status == 0, qPrintable(run.err));
        const QJsonObject report = jsonAt("out/report.json");
        const QJsonValue truth = truth_;
        const double ef = report["lv"]["ef_percent"].toDouble();
        VERIFY_NEAR(ef, truth["lv"]["ef_percent"].toDouble(), 2);
        for (const char* volume : {"edv_ml", "esv_ml"}) {
            VERIFY_NEAR(report["lv"][volume].toDouble() / truth["lv"][volume].toDouble(), 1, 0.04);
        }
        QCOMPARE(report["es_phase"], truth["es_phase"]);
        QCOMPARE(report["bsa_m2"].toDouble(), 2);
        VERIFY_NEAR(report["strain"]["gcs_percent"].toDouble(),
                    truth["strain"]["gcs_percent"].toDouble(), 3);
        QVERIFY(run.json()["stage_seconds"].toObject().contains("strain"));

        const LabelVolume labels = io::readNiftiLabels(path("out/labels.nii.gz"));
        VERIFY_BETWEEN(dice(labels, io::readNiftiLabels(path("heart/labels.nii.gz")), LvCavity),
                       0.95, 1);
        QVERIFY(project::openProject(path("out/study.myofield")).stacks.at(0).labels == labels);
        QVERIFY(report["usable"].toBool() && !report["model"].toString().isEmpty());
        QVERIFY(!run.out.contains(study::phantomPatientId));

        const QString text = pdfText("out/report.pdf");
        for (const QString& words : QStringList{QString("Ejection fraction (%) %1").arg(qRound(ef)),
                                                "not a medical device", "Counted as cavity",
                                                "Radial strain", study::phantomPatientId}) {
            QVERIFY2(text.contains(words), qPrintable(words));
        }
    }

    void aLaterRunKeepsTheReadersWork() {
        const QStringList quick{"--no-strain"};
        QCOMPARE(analyze("read", quick).status, 0);
        work::Exam exam = project::readProject(path("read/study.myofield"));
        work::Work& work = exam.stacks.at(0);
        work.labels(3, 3, 4, 1) = work.labels(3, 3, 4, 2) = RvCavity;
        work.makers[{Structure::Rv, {4, 1}}] = work::Maker::Person;
        project::writeProject(path("read/study.myofield"), exam);
        QCOMPARE(analyze("read", quick).json()["corrected_frames"].toInt(), 1);
        QVERIFY(io::readNiftiLabels(path("read/labels.nii.gz")) == work.labels);
        QCOMPARE(analyze("read", {"--no-strain", "--again"}).status, 0);
        const LabelVolume again = io::readNiftiLabels(path("read/labels.nii.gz"));
        QVERIFY(again(3, 3, 4, 1) == RvCavity && again(3, 3, 4, 2) == Background);

        work.images.pixelDigest = work.images.uidDigest = "other";
        project::writeProject(path("read/study.myofield"), exam);
        QVERIFY(analyze("read", quick).refused(1, "work on other images"));
        io::writeFile(path("read/study.myofield"), "MYOF");
        QVERIFY(analyze("read", quick).refused(1, "damaged"));
        QCOMPARE(io::readFile(path("read/study.myofield")), "MYOF");
    }

    void onePhaseIsEnough() {
        const study::Phantom still = study::makePhantom({.size = 128, .slices = 6, .phases = 1});
        io::writeNifti(path("still.nii"), still.stack->pixels, still.stack->geometry);
        const CliRun run = runCli({"analyze", at("still.nii"), "--lv", "74,64,3", "-o", at("still"),
                                   "--json", "--model", "none"});
        QVERIFY2(run.status == 0, qPrintable(run.err));
        const QJsonObject report = run.json();
        const LabelVolume labels = io::readNiftiLabels(path("still/labels.nii.gz"));
        VERIFY_BETWEEN(dice(labels, still.labels, LvCavity), 0.9, 1);
        VERIFY_NEAR(report["lv"]["edv_ml"].toDouble(),
                    study::measure(*still.stack, labels).lv.edvMl, 0.01);
        QVERIFY(report["lv"]["ef_percent"].isNull());
        QVERIFY(pdfText("still/report.pdf").contains("one phase"));
    }

    void mistakesLeaveNothing() {
        QVERIFY(analyze("none/deep", {"--lv", "500,3,2"}).refused(1, "outside"));
        QVERIFY(analyze("none", {"--height", "nan"}).refused(2, "height"));
        QVERIFY(analyze("none", {"--weight", "heavy"}).refused(2, "weight"));
        QVERIFY(analyze("none", {"--es", "6"}).refused(2, "ES phase"));
        QVERIFY(analyze("none", {"--papillary", "both"}).refused(2, "papillary"));
        QVERIFY(analyze("none", {"--model", at("absent.onnx")}).refused(1, "absent.onnx"));
        QVERIFY(!QFileInfo::exists(at("none")));
        QDir().mkpath(at("blocked/report.pdf"));
        QVERIFY(analyze("blocked").refused(1, "report.pdf"));
        QVERIFY(!QFileInfo::exists(at("blocked/labels.nii.gz")));
    }

    void noResultHoldsTheInputsName() {
        const study::Phantom phantom = study::makePhantom({.size = 48, .slices = 5, .phases = 2});
        io::writeNifti(path("Mueller.nii"), phantom.stack->pixels, phantom.stack->geometry);
        io::writeNifti(path("Juergen.nii"), phantom.labels, phantom.stack->geometry);
        const CliRun run =
            runCli({"import", at("Mueller.nii"), at("Juergen.nii"), "-o", at("named"),
                    "--no-strain", "--sex", "Female", "--age", "61", "--json"});
        QCOMPARE(run.json()["sex"].toString(), "female");
        QVERIFY(pdfText("named/report.pdf").contains("61 years, female"));
        const std::string all = pdfText("named/report.pdf").toStdString() +
                                io::readFile(path("named/report.json")) +
                                io::readFile(path("named/study.myofield"));
        for (const char* name : {"Mueller", "Juergen"})
            QVERIFY(all.find(name) == std::string::npos);
        QVERIFY(runCli({"analyze", at("Mueller.nii"), "-o", at("no"), "--sex", "2"})
                    .refused(2, "female, male or other"));
    }

    void textFromFilesStaysText() {
        const study::Phantom phantom = study::makePhantom({.size = 48, .slices = 7, .phases = 4});
        auto stack = std::make_shared<Stack>(*phantom.stack);
        stack->subject = {.patientName = "<b>Müller</b>^(%s)\\", .patientId = "&amp;\xff"};
        stack->description = std::string(100000, 'x');
        stack->sources.resize(28);
        work::Work work{.stack = stack, .labels = phantom.labels};
        for (const int phase : {0, 1, 3})
            work.doubts.push_back({Structure::Lv, {1, phase}, 1, {"a leak"}});
        for (int i = 1; i <= 120; ++i) work.warnings.push_back(concat("caution ", i, " of many"));
        io::writeFile(path("text.pdf"),
                      report::encodePdf(report::compile(work, false, Backend::cpu(1))));
        const QString text = pdfText("text.pdf");
        for (const char* words :
             {"<b>Müller</b>, (%s)\\", "&amp;", "LV, slice 2 A leak (phases 1–2, 4)",
              "Caution 120 of", "3 flags"}) {
            QVERIFY2(text.contains(QString::fromUtf8(words)), words);
        }
    }
};

QTEST_GUILESS_MAIN(AnalyzeTest)
#include "analyze_test.moc"
