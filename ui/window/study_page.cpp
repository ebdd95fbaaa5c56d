#include "ui/window/study_page.hpp"

#include <QScrollArea>
#include <QSplitter>

#include "ui/model/workspace.hpp"
#include "ui/widgets/canvas/canvas.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/window/panels/bars.hpp"
#include "ui/window/panels/stack_browser.hpp"

namespace myofield::ui {
namespace {

constexpr int narrowestPanel = 324;
constexpr int widestPanel = 480;

void bringToFront(QStackedWidget& stack, QWidget* widget) {
    if (stack.indexOf(widget) < 0) stack.addWidget(widget);
    stack.setCurrentWidget(widget);
}

}  // namespace

StudyPage::StudyPage(Session& session)
    : session_(session), canvas_(new Canvas(session)), side_(new QScrollArea) {
    central_->addWidget(canvas_);
    auto* views = new QSplitter;
    views->setHandleWidth(2);
    views->setChildrenCollapsible(false);
    views->addWidget(central_);
    views->addWidget(companion_);
    views->setSizes({540, 340});
    QVBoxLayout* middle = column(nullptr, 0);
    middle->addWidget(views, 1);
    middle->addWidget(makeCineBar(session));

    side_->setWidget(new QWidget);
    side_->setWidgetResizable(true);
    side_->setFixedWidth(narrowestPanel);
    side_->setFocusPolicy(Qt::NoFocus);
    side_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    panel_ = column(side_->widget());
    panel_->setContentsMargins(12, 10, 12, 10);

    QHBoxLayout* layout = row(this, 0);
    layout->addWidget(makeStackBrowser(session));
    layout->addWidget(makeToolStrip(session));
    layout->addLayout(middle, 1);
    layout->addWidget(side_);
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

void StudyPage::resizeEvent(QResizeEvent*) {
    side_->setFixedWidth(std::clamp(width() / 5, narrowestPanel, widestPanel));
}

}  // namespace myofield::ui
