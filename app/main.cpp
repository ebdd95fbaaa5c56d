#include <QApplication>
#include <QCommandLineParser>
#include <QStandardPaths>

#include <csignal>
#include <cstdio>
#include <memory>

#include "core/compute/host_memory.hpp"
#include "core/methods/network/model.hpp"
#include "ui/widgets/theme.hpp"
#include "ui/window/main_window.hpp"

namespace {

bool hasDisplay() {
    return !qEnvironmentVariableIsEmpty("DISPLAY") ||
           !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
           !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
}

}  // namespace

int main(int count, char** words) {
    myofield::keepFreedMemory();
    std::signal(SIGXFSZ, SIG_IGN);  // a file size limit then fails the write, which is cleaned up
    // Without a display Qt would abort, even for --help.
    const std::unique_ptr<QCoreApplication> application =
        hasDisplay() ? std::make_unique<QApplication>(count, words)
                     : std::make_unique<QCoreApplication>(count, words);
    QCoreApplication::setApplicationName("Myofield");
    QCoreApplication::setApplicationVersion(MYOFIELD_VERSION);

    QCommandLineParser parser;
    parser.setApplicationDescription(
        "Measures the heart in cine MRI. Research software, not a medical device.");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addOption({"sample", "Open the generated beating heart."});
    parser.addOption({"model", "What finds the heart in new work; auto is the shipped model.",
                      "auto|none|FILE", "auto"});
    parser.addPositionalArgument("INPUT",
                                 "A DICOM folder, file or zip; a NIfTI, PNG or TIFF file; a "
                                 ".myofield project; or a batch's results.",
                                 "[INPUT]");
    const bool understood = parser.parse(QCoreApplication::arguments());
    const QStringList inputs = parser.positionalArguments();
    if (!understood || inputs.size() + parser.isSet("sample") > 1) {
        std::fprintf(stderr, "myofield: %s (see --help)\n",
                     understood ? "give one input only" : qPrintable(parser.errorText()));
        return 2;
    }
    parser.process(*application);
    const std::string model = parser.value("model").toStdString();
    try {
        if (parser.isSet("model")) myofield::network::chooseModel(model);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "myofield: %s\n", error.what());
        return 1;
    }
    if (!hasDisplay()) {
        std::fputs("myofield: there is no display; myofield-cli works without one\n", stderr);
        return 1;
    }

    QGuiApplication::setDesktopFileName("myofield");
    myofield::ui::applyTheme();
    myofield::ui::MainWindow window(
        QStandardPaths::writableLocation(QStandardPaths::AppDataLocation));
    window.session().document.defaultModel = model;
    window.showMaximized();
    if (!window.opener().offerRecovery()) {
        if (parser.isSet("sample")) window.opener().openSample();
        if (!inputs.isEmpty()) window.opener().open(inputs.front());
    }
    return QApplication::exec();
}
