#include "ui/window/dialogs.hpp"

#include <QFileDialog>
#include <QHeaderView>
#include <QMessageBox>
#include <QPushButton>
#include <QStyle>
#include <QTreeView>

#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

int askChoice(QWidget& window, const QString& question, const QStringList& answers) {
    QMessageBox box(QMessageBox::NoIcon, "Myofield", question, QMessageBox::NoButton, &window);
    box.setTextFormat(Qt::PlainText);
    box.setIconPixmap(icon("help", colours::accent).pixmap({32, 32}, window.devicePixelRatioF()));
    QList<QAbstractButton*> buttons;
    for (const QString& answer : answers) buttons << box.addButton(answer, QMessageBox::ActionRole);
    buttons.front()->setProperty("role", "primary");
    box.style()->polish(buttons.front());
    box.setDefaultButton(static_cast<QPushButton*>(buttons.front()));
    box.setEscapeButton(buttons.back());
    box.exec();
    const auto chosen = buttons.indexOf(box.clickedButton());
    return static_cast<int>(chosen < 0 ? answers.size() - 1 : chosen);
}

QString chosenPath(QFileDialog& dialog) {
    // Where the desktop has no dialog of its own, Qt's opens too small for its columns.
    if (auto* files = dialog.findChild<QTreeView*>()) {
        dialog.resize(880, 540);
        files->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
        files->header()->setSectionResizeMode(0, QHeaderView::Stretch);
        files->header()->setStretchLastSection(false);
    }
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().front() : QString();
}

QString askSavePath(QWidget& window, const QString& title, const QString& suggested,
                    const QString& suffix) {
    QFileDialog dialog(&window, title);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters({'*' + suffix, "All files (*)"});
    dialog.setDefaultSuffix(suffix);
    dialog.selectFile(suggested);
    return chosenPath(dialog);
}

}  // namespace

Prompts dialogPrompts(QWidget& window) {
    return {[&window](const QString& title, const QString& suggested, const QString& suffix) {
                return askSavePath(window, title, suggested, suffix);
            },
            [&window](const QString& title, const QString& filter) {
                QFileDialog dialog(&window, title, {}, filter);
                dialog.setFileMode(QFileDialog::ExistingFile);
                return chosenPath(dialog);
            },
            [&window](const QString& title) {
                QFileDialog dialog(&window, title);
                dialog.setFileMode(QFileDialog::Directory);
                dialog.setOption(QFileDialog::ShowDirsOnly);
                return chosenPath(dialog);
            },
            [&window](const QString& question, const QStringList& answers) {
                return askChoice(window, question, answers);
            }};
}

}  // namespace myofield::ui
