#include "ui/window/study_page.hpp"

#include <QKeyEvent>
#include <QScrollArea>
#include <QSplitter>

#include "ui/canvas/canvas.hpp"
#include "ui/panels/bars.hpp"
#include "ui/panels/stack_browser.hpp"
#include "ui/panels/timings_panel.hpp"
#include "ui/session/workspace.hpp"
#include "ui/widgets/parts.hpp"

namespace myofield::ui {
namespace {

void bringToFront(QStackedWidget& stack, QWidget* widget) {
    if (stack.indexOf(widget) < 0) stack.addWidget(widget);
    stack.setCurrentWidget(widget);
}

}  // namespace

StudyPage::StudyPage(Session& session)
    : session_(session), canvas_(new Canvas(session)), middle_(column(nullptr, 0)) {
    central_->addWidget(canvas_);
    auto* views = new QSplitter;
    views->setHandleWidth(2);
    views->setChildrenCollapsible(false);
    views->addWidget(central_);
    views->addWidget(companion_);
    views->setStretchFactor(0, 1);
    views->setSizes({540, 340});
    middle_->addWidget(views, 1);
    middle_->addWidget(makeCineBar(session));

    auto* side = new QScrollArea;
    side->setWidget(new QWidget);
    side->setWidgetResizable(true);
    side->setFixedWidth(324);
    side->setFocusPolicy(Qt::NoFocus);
    side->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    panel_ = column(side->widget());
    panel_->setContentsMargins(12, 10, 12, 10);

    QHBoxLayout* layout = row(this, 0);
    layout->addWidget(makeStackBrowser(session));
    layout->addWidget(makeToolStrip(session));
    layout->addLayout(middle_, 1);
    layout->addWidget(side);
    connect(&session, &Session::workspaceChanged, this, &StudyPage::showWorkspace);
    connect(&session, &Session::toolChanged, this, [this] { picture()->setFocus(); });
}

void StudyPage::showWorkspace() {
    Workspace* workspace = session_.workspace();
    for (int i = 0; i < panel_->count(); ++i) {
        if (QWidget* other = panel_->itemAt(i)->widget(); other != workspace) other->hide();
    }
    if (panel_->indexOf(workspace) < 0) panel_->addWidget(workspace);
    workspace->show();

    QWidget* own = workspace->centralView();
    bringToFront(*central_, own != nullptr ? own : canvas_);
    QWidget* companion = workspace->companionView();
    if (companion != nullptr) bringToFront(*companion_, companion);
    companion_->setVisible(companion != nullptr);
}

void StudyPage::showTimings(bool shown) {
    if (timings_ == nullptr) middle_->addWidget(timings_ = makeTimingsPanel(session_));
    timings_->setVisible(shown);
}

// These two are not shortcuts, which would take them from number fields and lists.
void StudyPage::keyPressEvent(QKeyEvent* event) {
    if (event->key() != Qt::Key_Up && event->key() != Qt::Key_Down) return event->ignore();
    ViewState& view = session_.view;
    view.showFrame(view.slice() + (event->key() == Qt::Key_Up ? -1 : 1), view.phase());
}

}  // namespace myofield::ui
