#include "ui/window/about_dialog.hpp"

#include <QApplication>
#include <QDialog>
#include <QFile>
#include <QTextBrowser>

#include "ui/widgets/parts.hpp"

namespace myofield::ui {

void showAbout(QWidget& window) {
    QFile page(":/licences.md");
    page.open(QIODevice::ReadOnly);
    auto* text = new QTextBrowser;
    text->setMarkdown(QString::fromUtf8(page.readAll()));

    QDialog dialog(&window);
    dialog.setWindowTitle("About Myofield");
    dialog.resize(760, 600);
    QVBoxLayout* layout = column(&dialog, 14);
    layout->setContentsMargins(22, 18, 22, 18);
    layout->addWidget(plainLabel("Myofield " + QApplication::applicationVersion(), "figure"));
    layout->addWidget(text, 1);
    layout->addWidget(primaryButton("Close", {}, [&dialog] { dialog.accept(); }), 0,
                      Qt::AlignRight);
    dialog.exec();
}

}  // namespace myofield::ui
