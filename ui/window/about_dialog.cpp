#include "ui/window/about_dialog.hpp"

#include <QApplication>
#include <QDialog>
#include <QFile>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

#include "ui/widgets/parts.hpp"

namespace myofield::ui {

namespace {

/// Qt sets Markdown with no room between paragraphs, and with a double line around each cell.
void spaceOut(QTextDocument& document) {
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        QTextCursor cursor(block);
        if (QTextTable* table = cursor.currentTable()) {
            QTextTableFormat format = table->format();
            format.setBorder(0);
            format.setCellPadding(3);
            table->setFormat(format);
        } else {
            QTextBlockFormat format;
            format.setTopMargin(10);
            cursor.mergeBlockFormat(format);
        }
    }
}

}  // namespace

void showAbout(QWidget& window) {
    QFile page(":/licences.md");
    page.open(QIODevice::ReadOnly);
    auto* text = new QTextBrowser;
    text->setMarkdown(QString::fromUtf8(page.readAll()));
    text->setOpenExternalLinks(true);
    spaceOut(*text->document());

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
