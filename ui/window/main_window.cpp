#include "ui/window/main_window.hpp"

#include <QComboBox>
#include <QDir>
#include <QMimeData>
#include <QMouseEvent>
#include <QUndoStack>

#include "core/base/printable.hpp"
#include "ui/model/tool.hpp"
#include "ui/widgets/keys.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/window/dialogs.hpp"
#include "ui/window/panels/banner.hpp"
#include "ui/window/panels/bars.hpp"
#include "ui/window/top_bar.hpp"
#include "ui/window/welcome_page.hpp"
#include "ui/window/worklist_page.hpp"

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
    study_ = new StudyPage(session_);
    study_->installEventFilter(this);
    pages->addWidget(makeWelcomePage(session_, opener_));
    pages->addWidget(study_);
    auto* timings = new TimingsPanel(session_, *pages);
    auto* stage = new QWidget;
    column(stage, 0)->addWidget(pages);
    stage->layout()->addWidget(timings);
    makeBanner(session_, *stage, *study_->picture()->parentWidget());
    QVBoxLayout* layout = column(this, 0);
    layout->addWidget(makeTopBar(session_, opener_, *study_, *timings));
    layout->addWidget(addWorklist(*pages, *timings));
    layout->addWidget(stage, 1);
    layout->addWidget(makeFoot());
    setFocusPolicy(Qt::ClickFocus);
    setFocus();
    addKey(this, Qt::CTRL | Qt::Key_Q, [this] { close(); });

    const Document* document = &session_.document;
    connect(document, &Document::studyChanged, this, [this, pages] {
        pages->setCurrentWidget(study_);
        study_->picture()->setFocus();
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
    opener_.worklist().updater().wait();
    session_.closeWorkspaces();
    // The widgets refer to the session, so they go first.
    hint_ = nullptr;
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

QWidget* MainWindow::addWorklist(QStackedWidget& pages, TimingsPanel& timings) {
    QWidget* page = makeWorklistPage(session_, opener_);
    pages.addWidget(page);
    const auto showList = [this, page, &pages, &timings](bool listed) {
        timings.uncover();
        QWidget* other = session_.document.isOpen() ? study_ : pages.widget(0);
        pages.setCurrentWidget(listed ? page : other);
        (listed ? page : study_->picture())->setFocus();
    };
    connect(&opener_.worklist(), &Worklist::shown, this,
            [this, showList] { showList(!opener_.worklist().items().empty()); });
    return makeWorklistBar(opener_, [page, showList] { showList(!page->isVisible()); });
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
    layout->addWidget(makeProgress(opener_.worklist().updater(), false));
    layout->addWidget(plainLabel(disclaimer, "warning"));
    return foot;
}

void MainWindow::showHint(const QString& tip) {
    if (hint_ == nullptr) return;
    if (!tip.isEmpty() || !study_->isVisible()) return hint_->setText(tip);
    hint_->setText(
        session_.tool() != nullptr
            ? session_.tool()->info().hint
            : "Drag to pan. The right button sets window and level; Ctrl + wheel zooms.");
}

void MainWindow::showTitle() {
    Document& document = session_.document;
    if (!document.isOpen()) return setWindowTitle("Myofield");
    QString name =
        qt(printable(QFileInfo(QDir::cleanPath(document.input())).fileName().toStdString()));
    setWindowTitle(name.replace("[*]", "[*][*]") + "[*] - Myofield");
    setWindowModified(document.modified());
}

bool MainWindow::event(QEvent* event) {
    if (event->type() == QEvent::StatusTip) showHint(static_cast<QStatusTipEvent*>(event)->tip());
    // Space plays the cine, unless Tab has led to a control that needs it.
    if (event->type() == QEvent::ShortcutOverride &&
        static_cast<QKeyEvent*>(event)->key() == Qt::Key_Space &&
        (qobject_cast<QAbstractButton*>(focusWidget()) != nullptr ||
         qobject_cast<QComboBox*>(focusWidget()) != nullptr)) {
        event->accept();
        return true;
    }
    return QWidget::event(event);
}

// These two are not shortcuts, which would take them from number fields and lists.
void MainWindow::keyPressEvent(QKeyEvent* event) {
    const bool stepping = event->key() == Qt::Key_Up || event->key() == Qt::Key_Down;
    if (!stepping || !study_->isVisible()) return event->ignore();
    ViewState& view = session_.view;
    view.showFrame(view.slice() + (event->key() == Qt::Key_Up ? -1 : 1), view.phase());
}

bool MainWindow::eventFilter(QObject*, QEvent* event) {
    if (event->type() == QEvent::Show || event->type() == QEvent::Hide) showHint();
    return false;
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
