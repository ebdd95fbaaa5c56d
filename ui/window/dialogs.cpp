#include "ui/window/dialogs.hpp"

#include <QApplication>
#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>

namespace myofield::ui {
namespace {

int askChoice(QWidget& window, const QString& question, const QStringList& answers) {
    QMessageBox box(QMessageBox::NoIcon, "Myofield", question, QMessageBox::NoButton, &window);
    box.setTextFormat(Qt::PlainText);
    QList<QAbstractButton*> buttons;
    for (const QString& answer : answers) buttons << box.addButton(answer, QMessageBox::ActionRole);
    box.setDefaultButton(static_cast<QPushButton*>(buttons.front()));
    box.setEscapeButton(buttons.back());
    box.exec();
    const auto chosen = buttons.indexOf(box.clickedButton());
    return static_cast<int>(chosen < 0 ? answers.size() - 1 : chosen);
}

QString askSavePath(QWidget& window, const QString& title, const QString& suggested,
                    const QString& suffix) {
    QFileDialog dialog(&window, title);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters({'*' + suffix, "All files (*)"});
    dialog.setDefaultSuffix(suffix);
    dialog.selectFile(suggested);
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().front() : QString();
}

}  // namespace

Prompts dialogPrompts(QWidget& window) {
    return {[&window](const QString& title, const QString& suggested, const QString& suffix) {
                return askSavePath(window, title, suggested, suffix);
            },
            [&window](const QString& title, const QString& filter) {
                return QFileDialog::getOpenFileName(&window, title, {}, filter);
            },
            [&window](const QString& title) {
                return QFileDialog::getExistingDirectory(&window, title);
            },
            [&window](const QString& question, const QStringList& answers) {
                return askChoice(window, question, answers);
            }};
}

void showHelp(QWidget& window) {
    static constexpr std::pair<const char*, const char*> controls[] = {
        {"Wheel, Up, Down", "slices"},
        {"Left, Right, Shift + wheel", "phases"},
        {"Space", "play the cine"},
        {"Right drag", "window and level"},
        {"Middle drag", "pan"},
        {"Ctrl + wheel", "zoom"},
        {"F", "reset the view"},
        {"O", "hide or show overlays"},
        {"[ and ]", "brush size"},
        {"Ctrl + R", "run"},
        {"Ctrl + Z, Ctrl + Shift + Z", "undo, redo"}};
    QString text = QString(
                       "<h3>Myofield %1</h3><p>%2 Do not use it for diagnosis or treatment.</p>"
                       "<table cellpadding=3>")
                       .arg(QApplication::applicationVersion(), disclaimer);
    for (const auto& [input, effect] : controls) {
        text += QString("<tr><td><b>%1</b></td><td>%2</td></tr>").arg(input, effect);
    }
    QMessageBox::about(&window, "Myofield", text + "</table>");
}

}  // namespace myofield::ui
