#include "ui/window/welcome_page.hpp"

#include <QDir>

#include "ui/widgets/parts.hpp"
#include "ui/widgets/theme.hpp"
#include "ui/window/dialogs.hpp"
#include "ui/window/pacs/pacs_dialog.hpp"

namespace myofield::ui {
namespace {

QLabel* iconLabel(const QIcon& picture, int side) {
    auto* label = new QLabel;
    label->setPixmap(picture.pixmap(side));
    return label;
}

QWidget* stepCard(const char* iconName, const char* title, const char* text) {
    auto* card = new QFrame;
    card->setProperty("role", "card");
    card->setFixedWidth(210);
    QVBoxLayout* layout = column(card, 6);
    layout->setContentsMargins(16, 16, 16, 16);
    layout->addWidget(iconLabel(icon(iconName, colours::accent), 28));
    layout->addWidget(plainLabel(title, "brand"));
    layout->addWidget(note(text));
    layout->addStretch();
    return card;
}

QLayout* centred(std::initializer_list<QWidget*> widgets) {
    QHBoxLayout* line = row(nullptr, 12);
    line->addStretch();
    for (QWidget* widget : widgets) line->addWidget(widget);
    line->addStretch();
    return line;
}

}  // namespace

QWidget* makeWelcomePage(Session& session, Opener& opener) {
    auto* page = new QFrame;
    page->setProperty("role", "stage");
    QVBoxLayout* layout = column(page, 10);
    layout->addStretch(3);
    layout->addLayout(centred({iconLabel(icon("myofield"), 52), plainLabel("Myofield", "title")}));
    layout->addLayout(centred(
        {plainLabel("Ventricular volumes, ejection fraction and strain from cine MRI", "muted")}));
    layout->addSpacing(22);
    layout->addLayout(
        centred({stepCard("open", "1  Open a study",
                          "Drop a DICOM folder or zip here, or a NIfTI, PNG or TIFF file."),
                 stepCard("heart", "2  Analyse",
                          "Click in each ventricle, or let Myofield find the heart by itself."),
                 stepCard("report", "3  Check and report",
                          "Look at the flagged frames, correct them, and write the PDF.")}));
    layout->addSpacing(22);
    layout->addLayout(
        centred({primaryButton("Open a folder", "open", [&] { opener.chooseFolder(); }),
                 button("Open a file", "file", [&] { opener.chooseFile(); }),
                 button("Search a PACS", "stacks",
                        [&, page] { showPacsDialog(*page->window(), session, opener); }),
                 button("Try the sample", "heart", [&] { opener.openSample(); })}));
    layout->addSpacing(14);
    const QStringList recent = opener.recent().mid(0, 5);
    if (!recent.isEmpty()) layout->addLayout(centred({heading("Recent")}));
    QVBoxLayout* links = column(nullptr, 0);
    for (const QString& path : recent) {
        QString shown = page->fontMetrics().elidedText(path, Qt::ElideLeft, 600);
        QPushButton* link = button(path, {}, [&opener, path] { opener.open(path); });
        link->setText(shown.replace('&', "&&"));
        link->setProperty("role", "link");
        links->addLayout(centred({link}));
    }
    layout->addLayout(links);
    layout->addStretch(4);
    return page;
}

}  // namespace myofield::ui
