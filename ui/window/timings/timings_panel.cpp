#include "ui/window/timings/timings_panel.hpp"

#include "ui/widgets/parts.hpp"
#include "ui/window/timings/pages.hpp"

namespace myofield::ui {
namespace {

QToolButton* pageTab(const QString& text) {
    QToolButton* tab = iconButton(text, {}, {});
    tab->setProperty("role", "tab");
    tab->setToolTip({});
    tab->setCheckable(true);
    tab->setAutoExclusive(true);
    return tab;
}

}  // namespace

TimingsPanel::TimingsPanel(Session& session, QWidget& body)
    : session_(session),
      body_(body),
      jobTab_(pageTab("This job")),
      benchmarksTab_(pageTab("Benchmarks")) {
    setProperty("role", "foot");
    QHBoxLayout* header = row(nullptr, 2);
    header->addWidget(jobTab_);
    header->addWidget(benchmarksTab_);
    header->addStretch();
    header->addWidget(iconButton("Close the timings", "close", [this] { setOpen(false); }));
    QVBoxLayout* layout = column(this, 6);
    layout->setContentsMargins(12, 5, 8, 6);
    layout->addLayout(header);
    jobTab_->setEnabled(false);
    benchmarksTab_->setChecked(true);
    hide();

    connect(jobTab_, &QToolButton::toggled, this, &TimingsPanel::arrange);
    connect(&session.document, &Document::studyChanged, this, [this] {
        uncover();
        jobTab_->setEnabled(true);
        jobTab_->setChecked(true);
    });
}

void TimingsPanel::setOpen(bool open) {
    setVisible(open);
    arrange();
    if (!open) Q_EMIT closed();
}

void TimingsPanel::uncover() {
    if (body_.isHidden()) setOpen(false);
}

void TimingsPanel::arrange() {
    const bool full = !isHidden() && benchmarksTab_->isChecked();
    const bool strip = !isHidden() && !full;
    // What goes is hidden first, or the window would grow to hold both.
    if (full) body_.hide();
    if (!full && benchmarks_ != nullptr) benchmarks_->hide();
    if (!strip && comparison_ != nullptr) comparison_->hide();

    setSizePolicy(QSizePolicy::Preferred, full ? QSizePolicy::Expanding : QSizePolicy::Fixed);
    if (full || strip) {
        QWidget*& page = full ? benchmarks_ : comparison_;
        if (page == nullptr) {
            page = full ? makeBenchmarkPage(session_) : makeComparisonPage(session_);
            static_cast<QBoxLayout*>(layout())->addWidget(page, 1);
        }
        page->show();
    }
    body_.setVisible(!full);
}

}  // namespace myofield::ui
