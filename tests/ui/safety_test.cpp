#include <QAbstractItemView>
#include <QApplication>
#include <QDirIterator>
#include <QLabel>
#include <QProcess>
#include <QStandardPaths>
#include <QTextDocument>

#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/work/report/report.hpp"
#include "tests/support/full_disk.hpp"
#include "tests/ui/window_driver.hpp"
#include "ui/model/edit.hpp"
#include "ui/model/project/saving.hpp"
#include "ui/model/workspace.hpp"
#include "ui/window/main_window.hpp"

using namespace myofield;
using namespace myofield::test;

namespace {

const QString markup = "<b>MARK<img src=x>&lt;";

/// `text` as Qt shows it where it guesses the format.
QString asShown(const QString& text) {
    if (!Qt::mightBeRichText(text)) return text;
    QTextDocument document;
    document.setHtml(text);
    return document.toPlainText();
}

/// All that the labels, tips and lists show.
QStringList textsOf(QWidget& window) {
    QStringList texts;
    for (QWidget* widget : window.findChildren<QWidget*>()) {
        texts << asShown(widget->toolTip());
        if (const auto* label = qobject_cast<QLabel*>(widget)) {
            texts << (label->textFormat() == Qt::PlainText ? label->text()
                                                           : asShown(label->text()));
        }
        const auto* view = qobject_cast<QAbstractItemView*>(widget);
        for (int row = 0;
             view != nullptr && view->model() != nullptr && row < view->model()->rowCount();
             ++row) {
            texts << asShown(view->model()->index(row, 0).data(Qt::ToolTipRole).toString());
        }
    }
    return texts;
}

}  // namespace

class SafetyTest : public QObject {
    Q_OBJECT

    const study::Phantom phantom = study::makePhantom({.size = 64, .slices = 6, .phases = 3});

    std::shared_ptr<Stack> stackWith(const std::string& text) const {
        auto stack = std::make_shared<Stack>(*phantom.stack);
        stack->description = stack->subject.patientName = stack->subject.patientId = text;
        stack->subject.studyDate = text;
        stack->warnings = {text};
        return stack;
    }

private Q_SLOTS:
    void markupStaysTextInTheWindow() {
        WindowDriver user;
        user.document().defaultModel = "none";
        const std::string text = markup.toStdString();
        user.window().opener().show({{stackWith(text), stackWith(text)}, {{text, text}}},
                                    "/" + markup);
        user.press("Run");
        user.waitForJobs();
        const work::FrameIndex shown{user.session().view.slice(), user.session().view.phase()};
        ui::Edit(user.document(), "flags")
            .apply([&](work::Work& work) {
                work.warnings = {work.madeBy = text};
                work.doubts = {{Structure::Lv, shown, 1, {text}}};
            })
            .commit();
        user.press("Warnings");
        for (const ui::WorkspaceEntry& entry : Registry<ui::WorkspaceEntry>::all()) {
            user.session().showWorkspace(entry.name);
            QApplication::processEvents();
            const QStringList marked = textsOf(user.window()).filter("MARK");
            QVERIFY(marked.size() >= 4);
            for (const QString& line : marked) {
                QVERIFY2(line.count("MARK") == line.count(markup, Qt::CaseInsensitive),
                         qPrintable(line));
            }
        }
    }

    void markupStaysTextInThePdf() {
        if (QStandardPaths::findExecutable("pdftotext").isEmpty())
            QSKIP("pdftotext is not installed");
        const QTemporaryDir folder;
        io::writeFile(folder.filePath("r.pdf").toStdString(),
                      report::encodePdf(report::compile(
                          {.stack = stackWith("<b>(\\&lt;\xff\x1b"), .labels = phantom.labels},
                          false, Backend::cpu(1))));
        QProcess reader;
        reader.start("pdftotext", {folder.filePath("r.pdf"), "-"});
        QVERIFY(reader.waitForFinished(-1));
        VERIFY_BETWEEN(reader.readAllStandardOutput().count("<b>(\\&lt;??"), 6, 20);
    }

    void aSuggestedNameHoldsNothingOfTheInputs() {
        WindowDriver user;
        user.window().opener().show({{phantom.stack}}, "/x/Mueller_Juergen");
        QCOMPARE(user.session().suggestedName(), "study");
    }

    void noExportReplacesTheImagesOrAProject() {
        WindowDriver user;
        const QString images = user.scratchPath("cine.nii");
        io::writeNifti(images.toStdString(), phantom.stack->pixels, phantom.stack->geometry);
        user.open(images);
        user.answers << user.scratchPath("work.myofield");
        ui::saveProject(user.session());
        user.waitForJobs();
        for (const auto& [name, cause] :
             {std::pair("cine.nii", "it is the input"), {"work.myofield", "it is a project"}}) {
            const std::string path = user.scratchPath(name).toStdString();
            const std::string before = io::readFile(path);
            user.exportAs("View (PNG)", name);
            QVERIFY(user.failures.join("").contains(cause));
            QVERIFY(io::readFile(path) == before);
        }
    }

    void aFullDiskKeepsTheProjectAndTheAutosave() {
        const QTemporaryDir state;
        WindowDriver user(state.path());
        const QString images = user.scratchPath("cine.nii");
        io::writeNifti(images.toStdString(), phantom.stack->pixels, phantom.stack->geometry);
        user.open(images);
        const auto seed = [&] {
            ui::Edit(user.document(), "seed").addMark({Mark::Kind::Seed, 1, 0, {{9, 9}}}).commit();
        };
        const auto autosaved = [&] {
            QDirIterator files(state.path(), {"*.myofield"}, QDir::Files,
                               QDirIterator::Subdirectories);
            return files.hasNext() ? io::readFile(files.next().toStdString()) : "";
        };
        const std::string project = user.scratchPath("work.myofield").toStdString();
        user.answers << project.c_str();
        seed();
        ui::saveProject(user.session());
        user.waitForJobs();
        seed();
        user.waitUntil([&] { return !autosaved().empty(); }, "the autosave");
        const std::string saved = io::readFile(project);
        const std::string kept = autosaved();
        {
            const FullDisk full(100);
            seed();
            ui::saveProject(user.session());
            user.waitUntil(
                [&] {
                    return !user.failures.isEmpty() &&
                           user.warnings.join("").contains("autosave failed");
                },
                "both complaints");
            user.answers << "Save";
            user.window().close();
        }
        QVERIFY(user.window().isVisible());
        QVERIFY(user.failures.front().contains("File too large"));
        QVERIFY(io::readFile(project) == saved);
        QVERIFY(autosaved() == kept);
        user.waitUntil([&] { return autosaved() != kept; }, "the autosave, once there is room");
    }
};

QTEST_MAIN(SafetyTest)
#include "safety_test.moc"
