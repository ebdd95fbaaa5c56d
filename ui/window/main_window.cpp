#include "ui/window/main_window.hpp"

#include <QDir>
#include <QMimeData>
#include <QMouseEvent>
#include <QUndoStack>

#include "ui/panels/banner.hpp"
#include "ui/panels/bars.hpp"
#include "ui/tools/tool.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/window/dialogs.hpp"
#include "ui/window/top_bar.hpp"
#include "ui/window/welcome_page.hpp"

namespace myofield::ui {
namespace {

/// Several files stand for the folder that holds the first.
QString droppedPath(const QMimeData& data) {
    const QList<QUrl> urls = data.urls();
    if (urls.isEmpty() || !urls.front().isLocalFile()) return {};
    const QString first = QDir::cleanPath(urls.front().toLocalFile());
    return urls.size() == 1 ? first : QFileInfo(first).absolutePath();
}

}  // namespace

MainWindow::MainWindow(const QString& stateFolder) : opener_(session_, stateFolder) {
    session_.prompts = dialogPrompts(*this);
    session_.stateFolder = stateFolder;
    setAcceptDrops(true);
    resize(1366, 768);

    auto* pages = new QStackedWidget;
    auto* studyPage = new StudyPage(session_);
    pages->addWidget(makeWelcomePage(opener_));
    pages->addWidget(studyPage);
    makeBanner(session_, *pages, *studyPage->picture()->parentWidget());
    QVBoxLayout* layout = column(this, 0);
    layout->addWidget(makeTopBar(session_, opener_, *studyPage));
    layout->addWidget(pages, 1);
    layout->addWidget(makeFoot());
    setFocusPolicy(Qt::ClickFocus);
    setFocus();

    const Document* document = &session_.document;
    connect(document, &Document::studyChanged, this, [=] {
        pages->setCurrentWidget(studyPage);
        studyPage->picture()->setFocus();
    });
    connect(document, &Document::stackChanged, this, &MainWindow::showTitle);
    connect(document, &Document::edited, this, &MainWindow::showTitle);
    connect(&session_.files, &JobRunner::finished, this, &MainWindow::showTitle);
    connect(&session_, &Session::toolChanged, this, [this] { showHint(); });
    showTitle();
}

MainWindow::~MainWindow() {
    opener_.loader().cancel();
    session_.files.wait();
    session_.closeWorkspaces();
    // The widgets refer to the session, so they go first.
    hint_ = nullptr;
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

QWidget* MainWindow::makeFoot() {
    auto* foot = new QFrame;
    foot->setProperty("role", "foot");
    foot->setFixedHeight(27);
    hint_ = plainLabel({}, "muted");
    hint_->setObjectName("Hint");
    hint_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QHBoxLayout* layout = row(foot, 16);
    layout->setContentsMargins(12, 0, 12, 0);
    layout->addWidget(hint_, 1);
    layout->addWidget(makeProgress(opener_.loader(), true));
    layout->addWidget(makeProgress(session_.jobs, true));
    layout->addWidget(makeProgress(session_.files, false));
    layout->addWidget(plainLabel(disclaimer, "warning"));
    return foot;
}

void MainWindow::showHint(const QString& tip) {
    if (hint_ == nullptr) return;
    if (!tip.isEmpty() || !session_.document.isOpen()) return hint_->setText(tip);
    hint_->setText(
        session_.tool() != nullptr
            ? session_.tool()->info().hint
            : "Drag to pan. The right button sets window and level; Ctrl + wheel zooms.");
}

void MainWindow::showTitle() {
    Document& document = session_.document;
    if (!document.isOpen()) return setWindowTitle("Myofield");
    setWindowTitle(session_.suggestedName() + "[*] - Myofield");
    setWindowModified(!document.undoStack().isClean());
}

bool MainWindow::event(QEvent* event) {
    if (event->type() == QEvent::StatusTip) showHint(static_cast<QStatusTipEvent*>(event)->tip());
    return QWidget::event(event);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(opener_.letGo());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (droppedPath(*event->mimeData()).isEmpty()) return;
    event->setDropAction(Qt::CopyAction);  // after a move, the source would delete the files
    event->accept();
}

void MainWindow::dropEvent(QDropEvent* event) {
    // Later, since opening may ask a question while the drag's source waits.
    QTimer::singleShot(0, this,
                       [this, path = droppedPath(*event->mimeData())] { opener_.open(path); });
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

}  // namespace myofield::ui
