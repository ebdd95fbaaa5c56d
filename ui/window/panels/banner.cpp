#include "ui/window/panels/banner.hpp"

#include <QKeyEvent>

#include "ui/model/wording.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

class Banner : public QFrame {
public:
    Banner(Session& session, QWidget& stage, QWidget& picture) : QFrame(&stage), picture_(picture) {
        setProperty("role", "banner");
        text_->setObjectName("Message");
        text_->setProperty("role", "");
        text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
        QHBoxLayout* layout = row(this, 10);
        layout->setContentsMargins(12, 6, 6, 6);
        layout->addWidget(sign_);
        layout->addWidget(text_, 1);
        layout->addWidget(iconButton("Dismiss", "close", [this] { hide(); }));
        hide();

        fade_.setSingleShot(true);
        connect(&fade_, &QTimer::timeout, this, &QWidget::hide);
        connect(&session, &Session::said, this, &Banner::present);
        connect(&session.document, &Document::stackChanged, this, &QWidget::hide);
        connect(&session.jobs, &JobRunner::stateChanged, this, [this, &jobs = session.jobs] {
            if (!std::exchange(wasBusy_, jobs.busy()) && wasBusy_) hide();
        });
        // A refusal speaks of the tab that gave it.
        connect(&session, &Session::workspaceChanged, this, [this, &session] {
            if (std::exchange(tab_, session.workspaceName()) != session.workspaceName() && failure_)
                hide();
        });
        stage.installEventFilter(this);
        picture.installEventFilter(this);
    }

    bool eventFilter(QObject*, QEvent* event) override {
        if (event->type() == QEvent::Resize && isVisible()) place();
        if (event->type() == QEvent::ShortcutOverride &&
            static_cast<QKeyEvent*>(event)->key() == Qt::Key_Escape) {
            hide();
        }
        return false;
    }

private:
    void present(const QString& message, Session::Tone tone) {
        const bool calm = tone == Session::Tone::Note;
        const QColor alarm = tone == Session::Tone::Failure ? colours::lv : colours::warning;
        sign_->setPixmap((calm ? icon("check", colours::myocardium) : icon("warning", alarm))
                             .pixmap(QSize(18, 18), devicePixelRatioF()));
        text_->setText(capitalised(message));
        failure_ = tone == Session::Tone::Failure;
        calm ? fade_.start(std::chrono::seconds(4)) : fade_.stop();
        place();
        show();
        raise();
    }

    void place() {
        const QWidget* under = picture_.isVisible() ? &picture_ : parentWidget();
        const int room = under->width();
        const int wanted = fontMetrics().size(0, text_->text()).width() + 100;
        const int span = std::min({wanted, 680, room - 24});
        setGeometry(under->mapTo(parentWidget(), QPoint((room - span) / 2, 0)).x(), 60, span,
                    heightForWidth(span));
    }

    QWidget& picture_;
    QLabel* sign_ = new QLabel;
    QLabel* text_ = note();
    QTimer fade_;
    std::string tab_;
    bool failure_ = false;
    bool wasBusy_ = false;
};

}  // namespace

QFrame* makeBanner(Session& session, QWidget& stage, QWidget& picture) {
    return new Banner(session, stage, picture);
}

}  // namespace myofield::ui
