#include "core/formats/files/guard.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <QTemporaryDir>
#include <filesystem>
#include <fstream>
#include <set>

#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "tests/support/damage.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using test::runCli;
namespace fs = std::filesystem;

namespace {
int renamesBeforeDeath = -1;
}

/// Stands in for the C library's, so that a test can end its process before any one rename.
extern "C" int rename(const char* from, const char* to) noexcept {
    if (renamesBeforeDeath >= 0 && renamesBeforeDeath-- == 0) ::_exit(9);
    return ::renameat(AT_FDCWD, from, AT_FDCWD, to);
}

class GuardTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    /// Paths are relative to the test's folder.
    static test::CliRun run(const QString& line) {
        return runCli((line + " --threads 1 --backend cpu").split(' '));
    }
    static test::CliRun analyze(const QString& folder) {
        return run("analyze heart/dicom --no-strain --model none -o " + folder);
    }
    static bool holdsSetAsideFiles(const std::string& folder) {
        return !QDir(QString::fromStdString(folder)).entryList({"*.earlier-*"}).empty();
    }

private Q_SLOTS:
    void initTestCase() {
        QVERIFY(QDir::setCurrent(folder_.path()));
        QCOMPARE(run("phantom -o heart --size 64 --slices 5 --phases 2").status, 0);
        QCOMPARE(run("convert heart/dicom -o cine.nii").status, 0);
        if (!io::OutputGuard::isMarked("cine.nii")) QSKIP("TMPDIR has no extended attributes");
        QCOMPARE(analyze("result").status, 0);
    }

    void noInputIsReplaced_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("input");
        const auto row = [](const char* line, const QString& input) {
            QTest::newRow(line) << QString(line).replace("INPUT", input) << input;
        };
        fs::create_directories("x");
        fs::copy_file("cine.nii", "x/labels.nii.gz");
        fs::create_symlink("cine.nii", "soft.nii");
        fs::create_hard_link("cine.nii", "hard.nii");
        const QString image = "heart/dicom/" + QDir("heart/dicom").entryList(QDir::Files).at(0);
        fs::create_directories("linked");
        fs::create_directory_symlink("../heart/dicom", "linked/series");
        const QString labels = "heart/labels.nii.gz";
        row("analyze INPUT -o x", "x/labels.nii.gz");
        row("motion cine.nii cine.nii -o f.nii --warp INPUT --warped INPUT", labels);
        row("segment cine.nii --seed 32,32,2 --prior INPUT -o INPUT", labels);
        row("segment cine.nii --init INPUT -o INPUT", labels);
        row("convert INPUT -o soft.nii", "cine.nii");
        row("convert soft.nii -o INPUT", "cine.nii");
        row("convert INPUT -o hard.nii", "cine.nii");
        row("filter dct-encode heart/dicom -o INPUT", image);
        row("filter dct-encode linked -o INPUT", image);
        row("export result/study.myofield --format seg -o INPUT", image);
    }

    void noInputIsReplaced() {
        QFETCH(QString, line);
        QFETCH(QString, input);
        const std::string before = io::readFile(input.toStdString());
        const test::CliRun refusal = run(line);
        QVERIFY2(refusal.refused(1, "never changed"), qPrintable(refusal.err));
        QVERIFY(io::readFile(input.toStdString()) == before);
    }

    void noProjectIsReplaced() {
        for (const QString name : {"other.myofield", "renamed.csv"}) {
            fs::copy_file("result/study.myofield", name.toStdString());
            QVERIFY(run("export result/study.myofield --format csv --no-strain -o " + name)
                        .refused(1, "it is a project"));
            QVERIFY(io::readFile(name.toStdString()) == io::readFile("result/study.myofield"));
        }
    }

    void aCommandRunsAgainOverItsOwnOutput() {
        for (const char* phase : {"0", "1"}) {
            QCOMPARE(analyze(QString("heart/dicom/again --ed ") + phase).status, 0);
            QCOMPARE(run(QString("export result/study.myofield --format seg --phase ") + phase +
                         " -o heart/dicom/again/seg.dcm")
                         .status,
                     0);
        }
        QVERIFY(!holdsSetAsideFiles("heart/dicom/again"));
        fs::remove_all("heart/dicom/again");
    }

    void aPersonsFileInAnOutputFolderStopsTheCommand() {
        const std::string truth = io::readFile("heart/labels.nii.gz");
        QVERIFY(analyze("heart").refused(1, "labels.nii.gz: this command did not write"));
        QVERIFY(io::readFile("heart/labels.nii.gz") == truth && !fs::exists("heart/report.json"));

        QCOMPARE(analyze("edited").status, 0);
        std::ofstream("edited/labels.nii.gz") << truth;
        QVERIFY(analyze("edited").refused(1, "labels.nii.gz: it has been edited"));
        // Many editors write a new file and rename it.
        io::writeFile("edited/labels.nii.gz", truth);
        QVERIFY(analyze("edited").refused(1, "labels.nii.gz"));
        QVERIFY(io::readFile("edited/labels.nii.gz") == truth);
    }

    void aPersonsFileUnderANamedOutputIsSetAside() {
        for (const std::string number : {"1", "2"}) {
            test::overwrite("mine.nii.gz", "drawing " + number);
            const test::CliRun converted = run("convert cine.nii -o mine.nii.gz");
            const std::string kept = concat("mine.earlier-", number, ".nii.gz");
            QVERIFY(converted.status == 0 && converted.err.contains(kept.c_str()));
            QCOMPARE(io::readFile(kept), "drawing " + number);
        }
    }

    void aCopyOfResultsTakesNewOnesAndLosesNothing() {
        fs::copy("result", "copy");
        QVERIFY(!io::OutputGuard::isMarked("copy/report.json"));
        test::overwrite("copy/labels.nii.gz", "edited");
        QCOMPARE(analyze("copy").status, 0);
        QCOMPARE(io::readFile("copy/labels.earlier-1.nii.gz"), "edited");
        QVERIFY(io::readFile("copy/labels.nii.gz") == io::readFile("result/labels.nii.gz"));
    }

    void aProjectSavedDuringAnalysisIsKept() {
        for (const bool existed : {false, true}) {
            io::OutputGuard guard({.writer = "analyze"});
            QCOMPARE(fs::exists("busy.myofield"), existed);
            guard.judge("busy.myofield");
            const std::string saved = concat("saved ", static_cast<int>(existed));
            io::writeFile("busy.myofield", saved);
            const auto writeResults = [&] {
                io::OutputSet output(guard);
                output.add("busy.json", "analysed");
                output.add("busy.myofield", "analysed");
                output.commit();
            };
            VERIFY_ERROR(writeResults(), "saved while this command ran");
            QCOMPARE(io::readFile("busy.myofield"), saved);
            QVERIFY(!fs::exists("busy.json"));
        }
    }

    void aKillNeverLeavesOldFilesBesideNewOnes() {
        const std::vector<std::string> names{"k.pdf", "k.nii", "k.json", "k.myofield"};
        int kills = 0;
        for (int status = 1; status != 0; ++kills) {
            for (const std::string& name : names) io::writeFile(name, "old");
            const pid_t child = ::fork();
            if (child == 0) {
                renamesBeforeDeath = kills;
                io::OutputSet output;
                for (const std::string& name : names) output.add(name, "new");
                output.commit();
                ::_exit(0);
            }
            QCOMPARE(::waitpid(child, &status, 0), child);
            std::set<std::string> versions{io::readFile("k.myofield")};
            for (const std::string& name : names) {
                if (fs::exists(name)) versions.insert(io::readFile(name));
            }
            QCOMPARE(versions.size(), 1U);
        }
        QVERIFY(kills > std::ssize(names));
    }
};

QTEST_GUILESS_MAIN(GuardTest)
#include "guard_test.moc"
