#include <sys/resource.h>

#include <QDirIterator>
#include <QJsonArray>
#include <QProcess>
#include <QRegularExpression>
#include <QTemporaryDir>
#include <csignal>
#include <filesystem>

#include "core/base/text.hpp"
#include "core/formats/csv/csv_reader.hpp"
#include "core/formats/dicom/cine_writer.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/formats/pictures/picture.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/work/edits.hpp"
#include "core/work/project/project.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using test::CliRun;
using test::runCli;

// scripts/check-cohort.sh is the same trial with a hundred studies.
class BatchTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    std::string unbroken_;

    QString at(const QString& name) const { return folder_.filePath(name); }
    std::string path(const QString& name) const { return at(name).toStdString(); }
    QStringList words(const QString& input, const QString& output, const QStringList& flags) const {
        return QStringList{"batch",     at(input), "-o",     at(output), "--threads", "1",
                           "--backend", "cpu",     "--json", "--model",  "none"} +
               flags;
    }
    CliRun batch(const QString& output, const QStringList& flags = {"--no-strain"},
                 const QString& input = "cohort") const {
        return runCli(words(input, output, flags));
    }
    void start(QProcess& process, const QString& output) const {
        process.start(QCoreApplication::applicationDirPath() + "/../bin/myofield-cli",
                      words("cohort", output, {"--no-strain"}));
    }
    /// Waits until the run has finished a study.
    static bool progresses(QProcess& process) {
        process.setReadChannel(QProcess::StandardError);
        QByteArray said;
        while (!said.contains("] ") && process.waitForReadyRead(-1)) said += process.readAll();
        return said.contains("] ");
    }
    QString cell(const QString& output, std::size_t row, const std::string& column) const {
        const auto rows = io::parseCsv(io::readFile(path(output + "/table.csv")), ',').rows;
        const std::vector<std::string>& header = rows.at(0).cells;
        return QString::fromStdString(rows.at(row + 1).cells.at(
            std::find(header.begin(), header.end(), column) - header.begin()));
    }
    QStringList filesIn(const QString& output) const {
        QStringList names;
        QDirIterator file(at(output), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
        while (file.hasNext()) names << file.next().mid(at(output).size() + 1);
        names.sort();
        return names;
    }
    CliRun listed(const QString& output, const std::string& manifest) const {
        io::writeFile(path(output + ".csv"), manifest);
        return batch(output, {"--no-strain", "--keep"}, output + ".csv");
    }
    /// As the window would open, change and save it.
    void review(const QString& project, const std::function<void(work::Work&)>& change) const {
        work::Exam exam = project::openProject(path(project));
        work::Work& work = chosenStack(exam);
        change(work);
        work.savedByPerson = true;
        project::writeProject(path(project), exam);
    }
    static Stack heart(double ef) {
        return *study::makePhantom({.size = 64, .slices = 5, .phases = 2, .efPercent = ef}, 1)
                    .stack;
    }

private Q_SLOTS:
    void initTestCase() {
        QDir(folder_.path()).mkpath("cohort/p3");  // broken: empty
        for (const int number : {1, 2, 4, 6, 7}) {
            const Stack stack = heart(70 - 5 * number);
            io::writeNifti(path(QString("cohort/p%1.nii.gz").arg(number)), stack.pixels,
                           stack.geometry);
        }
        io::writeFile(path("cohort/p5.nii.gz"), io::readFile(path("cohort/p1.nii.gz"), 3000));
        io::writeFile(path("cohort/p8.zip"), "PK\3\4 and no more");
        io::writeFile(path("cohort/notes.txt"), "stray");

        const CliRun run = batch("cohort/results");
        QCOMPARE(run.status, 0);
        QCOMPARE(run.json()["analysed"].toInt(), 5);
        QCOMPARE(run.json()["failed"].toArray().size(), 3);
        QVERIFY(run.err.contains("[1/8] p1: LV EDV") && run.err.contains(" left)") &&
                run.err.contains("skipped notes.txt"));
        unbroken_ = io::readFile(path("cohort/results/table.csv"));
    }

    void rowsSayWhatAnalyzeSays() {
        const QJsonObject alone =
            runCli({"analyze", at("cohort/p4.nii.gz"), "-o", at("p4"), "--json", "--no-strain",
                    "--backend", "cpu", "--model", "none"})
                .json();
        QCOMPARE(cell("cohort/results", 3, "id"), "p4");
        VERIFY_NEAR(cell("cohort/results", 3, "lv_ef_percent").toDouble(),
                    alone["lv"]["ef_percent"].toDouble(), 0.006);
        VERIFY_NEAR(cell("cohort/results", 3, "rv_edv_ml").toDouble(),
                    alone["rv"]["edv_ml"].toDouble(), 0.006);
        QVERIFY(io::readPicture(path("cohort/results/" + cell("cohort/results", 3, "sheet")))
                    .extent()
                    .columns > 1000);
        QCOMPARE(cell("cohort/results", 4, "status"), "failed");
        QVERIFY(cell("cohort/results", 4, "reason").contains("truncated"));
        QCOMPARE(cell("cohort/results", 4, "lv_edv_ml"), "");

        const CliRun again = batch("cohort/results", {"--no-strain", "--strict"});
        QCOMPARE(again.status, 1);
        QCOMPARE(again.json()["resumed"].toInt(), 5);
        QCOMPARE(io::readFile(path("cohort/results/table.csv")), unbroken_);
        QVERIFY(batch("cohort/results", {}).refused(1, "--replace"));
        QVERIFY(batch("cohort").refused(1, "a folder of their own"));
        QVERIFY(batch("x", {"--merge", "--list"}).refused(2, "do not go together"));
    }

    void aKilledRunResumesToTheSameTable() {
        for (const int signal : {SIGINT, SIGKILL}) {
            QProcess process;
            start(process, "killed");
            QVERIFY(progresses(process));
            ::kill(static_cast<pid_t>(process.processId()), signal);
            QVERIFY(process.waitForFinished(-1));
            QCOMPARE(process.exitStatus(), QProcess::CrashExit);
            QVERIFY(!filesIn("killed").contains("table.csv"));
            if (signal == SIGINT) QVERIFY(filesIn("killed").filter(".tmp").empty());
        }
        const CliRun early = batch("killed", {"--no-strain", "--merge"});
        QCOMPARE(early.status, 1);
        QVERIFY(!early.json()["missing"].toArray().empty() &&
                early.err.contains("the table is not whole"));

        QVERIFY(batch("killed").json()["resumed"].toInt() >= 1);
        QCOMPARE(io::readFile(path("killed/table.csv")), unbroken_);
        QCOMPARE(filesIn("killed"), filesIn("cohort/results"));
    }

    void aFullDiskStopsTheRunAndFailsNoStudy() {
        QCOMPARE(batch("full", {"--no-strain", "--shard", "1/2"}).status, 0);
        const QStringList before = filesIn("full");
        QProcess process;
        process.setChildProcessModifier([] {
            const rlimit roomForARecordOnly{20000, 20000};
            setrlimit(RLIMIT_FSIZE, &roomForARecordOnly);
        });
        start(process, "full");
        QVERIFY(process.waitForFinished(-1));
        QCOMPARE(process.exitCode(), 1);
        QVERIFY(process.readAllStandardError().contains("2 of 8 studies are saved"));
        QCOMPARE(filesIn("full").filter(QRegularExpression("(?<!begun)$")), before);

        QCOMPARE(batch("full", {"--no-strain", "--shard", "2/2"}).status, 0);
        QCOMPARE(batch("full", {"--no-strain", "--merge"}).status, 0);
        QCOMPARE(io::readFile(path("full/table.csv")), unbroken_);
    }

    void aSlurmArrayFitsTheDefaultLimit() {
        std::string manifest = "id,path\n";
        for (int row = 0; row < 1200; ++row) manifest += concat(row, ",cohort/p1.nii.gz\n");
        io::writeFile(path("large.csv"), manifest);
        QCOMPARE(batch("large", {"--slurm", "1200"}, "large.csv").json()["tasks"].toInt(), 1000);
        QVERIFY(io::readFile(path("large/submit.sh")).find("--array=1-1000 ") != std::string::npos);
    }

    // Version 0.1.0 wrote the folder, whose PDFs and sheets are left out. p2 has imported labels.
    void aFolderOfTheFirstReleaseResumes() {
        std::filesystem::copy(QFINDTESTDATA("../data/batch-0.1.0").toStdString(), path("old"),
                              std::filesystem::copy_options::recursive);
        const std::string table = io::readFile(path("old/results/table.csv"));
        const CliRun run = batch("old/results", {"--no-strain", "--keep"}, "old/cohort");
        QVERIFY2(run.status == 0, qPrintable(run.err));
        QCOMPARE(run.json()["resumed"].toInt(), 0);
        QCOMPARE(run.json()["analysed"].toInt(), 2);
        QCOMPARE(io::readFile(path("old/results/table.earlier-1.csv")), table);
        QCOMPARE(cell("old/results", 1, "lv_edv_ml"), "153.35");
        QCOMPARE(cell("old/results", 1, "lv_mass_g"), "127.93");
        QCOMPARE(batch("old/results", {"--no-strain"}, "old/cohort").json()["resumed"].toInt(), 2);
    }

    void aPersonsWorkIsMeasuredAsSaved() {
        // It has enough slices to stay usable when it loses one.
        const auto tall = study::makePhantom({.size = 64, .slices = 7, .phases = 2}, 1).stack;
        io::writeNifti(path("tall.nii"), tall->pixels, tall->geometry);
        const std::string header = "id,path,height,weight,ed\n";
        QCOMPARE(listed("read", header + "s,tall.nii,170,70,0").status, 0);
        QCOMPARE(cell("read", 0, "reviewed"), "false");
        double massG = 0;
        review("read/analyses/s/study.myofield", [&](work::Work& work) {
            remove(work, {Structure::Lv, {measure(work).measures.baseSlice, 0}});
            for (const auto& flag : measure(work).review.flags) {
                accept(work, {flag.structure, flag.frame});
            }
            work.settings.weightKg = 80;
            massG = measure(work).measures.massG;
        });
        QVERIFY(massG < 0.9 * cell("read", 0, "lv_mass_g").toDouble());

        QCOMPARE(listed("read", header + "s,tall.nii,,70,0").status, 0);
        VERIFY_NEAR(cell("read", 0, "lv_mass_g").toDouble(), massG, 0.006);
        QCOMPARE(cell("read", 0, "flagged_frames"), "0");
        QCOMPARE(cell("read", 0, "reviewed"), "true");
        QCOMPARE(cell("read", 0, "height_cm"), "");
        QCOMPARE(cell("read", 0, "weight_kg"), "80.0");
        QCOMPARE(listed("read", header + "s,tall.nii,,75,0").status, 0);
        QCOMPARE(cell("read", 0, "weight_kg"), "75.0");

        const std::string saved = io::readFile(path("read/analyses/s/study.myofield"));
        listed("read", header + "s,cohort/p2.nii.gz,,75,0");
        QVERIFY(cell("read", 0, "reason").contains("work on other images"));
        QCOMPARE(filesIn("read").filter("analyses/"), QStringList{"analyses/s/study.myofield"});
        QVERIFY(io::readFile(path("read/analyses/s/study.myofield")) == saved);
        QVERIFY(listed("read", header + "t,cohort/p2.nii.gz").err.contains("no row has that id"));
    }

    void aManifestsLabelsAreMeasuredWhileItNamesThem() {
        for (const double ef : {40, 60}) {
            const study::Phantom truth =
                study::makePhantom({.size = 64, .slices = 5, .phases = 2, .efPercent = ef}, 1);
            io::writeNifti(path("Zebedee.nii"), truth.labels, truth.stack->geometry);
            QCOMPARE(listed("given", "path,labels\ncohort/p1.nii.gz,Zebedee.nii").status, 0);
            VERIFY_NEAR(cell("given", 0, "lv_esv_ml").toDouble(),
                        study::measure(*truth.stack, truth.labels).lv.esvMl.value_or(0), 0.006);
            QCOMPARE(cell("given", 0, "model"), "imported");
        }
        QCOMPARE(listed("given", "path,labels\ncohort/p1.nii.gz,").status, 0);
        QCOMPARE(cell("given", 0, "lv_esv_ml"), cell("cohort/results", 0, "lv_esv_ml"));
        listed("given", "path,labels\ncohort/p1.nii.gz,Zebedee.nii.gz");
        QVERIFY(cell("given", 0, "reason").startsWith("cannot read its label file: "));
    }

    void eachVisitGetsARow() {
        const auto addVisit = [&](const std::string& date, double ef) {
            Stack stack = heart(ef);
            stack.subject = {.patientId = "QX", .studyUid = "2.25." + date, .studyDate = date};
            std::filesystem::create_directories(path("visits/") + date);
            dicom::writeCine(stack, path("visits/") + date);
        };
        addVisit("20240301", 40);
        QCOMPARE(listed("twice", "id,path\ns,visits").status, 0);
        const QString later = cell("twice", 0, "lv_ef_percent");
        review("twice/analyses/s/study.myofield", [](auto& work) { work.settings.heightCm = 181; });

        addVisit("20230301", 65);
        QCOMPARE(listed("twice", "id,path\ns,visits").json()["analysed"].toInt(), 2);
        QCOMPARE(cell("twice", 0, "id"), "s visit 1");
        QVERIFY(cell("twice", 0, "lv_ef_percent").toDouble() > later.toDouble() + 10);
        QCOMPARE(cell("twice", 1, "lv_ef_percent"), later);
        QCOMPARE(cell("twice", 1, "height_cm"), "181.0");
        QCOMPARE(listed("twice", "id,path\ns,visits").json()["resumed"].toInt(), 2);
        listed("twice", "id,path,ed\ns,visits,1");
        QVERIFY(cell("twice", 0, "reason").contains("it holds 2 exams"));
    }

    void keptFilesNameNoPatientAndTakeCorrections() {
        Stack stack = heart(55);
        stack.subject = {.patientName = "Zebedee^Quill", .patientId = "QX-4471"};
        QDir(folder_.path()).mkpath("Zebedee/good");
        QDir(folder_.path()).mkpath("Zebedee/bad");
        dicom::writeCine(stack, path("Zebedee/good"));
        for (const char* name : {"Zebedee/good/Zebedee.dcm", "Zebedee/bad/Zebedee.dcm"})
            io::writeFile(path(name), "cut");
        io::writeFile(path("list.csv"),
                      "id;path;weight_kg;status\n=../"
                      "s1;Zebedee\\good;70,5;@ill\ns2;Zebedee\\bad;;\ns3;Zebedee\\gone;;\n");
        QCOMPARE(batch("kept", {"--keep"}, "list.csv").status, 0);
        QCOMPARE(cell("kept", 0, "id"), "'=../s1");
        QCOMPARE(cell("kept", 0, "manifest_status"), "'@ill");
        QCOMPARE(cell("kept", 0, "weight_kg"), "70.5");
        QVERIFY(cell("kept", 0, "gcs_percent").toDouble() < -5);
        QVERIFY(cell("kept", 0, "warnings").contains("damaged file"));
        QCOMPARE(filesIn("kept").filter("analyses/").size(), 4);
        for (const QString& name : filesIn("kept")) {
            QString text = name + QString::fromStdString(io::readFile(path("kept/" + name)));
            if (name.endsWith(".pdf")) {
                QProcess reader;
                reader.start("pdftotext", {at("kept/" + name), "-"});
                QVERIFY(reader.waitForFinished());
                text += reader.readAllStandardOutput();
                QVERIFY(text.contains("=../s1"));
            }
            QVERIFY2(!text.contains("Zebedee") && !text.contains("QX-4471"), qPrintable(name));
        }

        const std::string file = path("kept/" + filesIn("kept").filter(".myofield").at(0));
        work::Exam exam = project::readProject(file);
        exam.stacks.at(0).makers[{Structure::Lv, {2, 0}}] = work::Maker::Person;
        project::writeProject(file, exam);
        QVERIFY(batch("kept", {}, "list.csv").err.contains("its project was edited"));
        QCOMPARE(cell("kept", 0, "corrected_frames"), "1");
        QCOMPARE(project::readProject(file).stacks.at(0).makers.size(), 1U);
        QCOMPARE(batch("kept", {}, "list.csv").json()["resumed"].toInt(), 1);
    }
};

QTEST_GUILESS_MAIN(BatchTest)
#include "batch_test.moc"
