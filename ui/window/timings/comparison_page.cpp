#include <QBarCategoryAxis>
#include <QBarSet>
#include <QHorizontalStackedBarSeries>
#include <QValueAxis>

#include "core/base/error.hpp"
#include "ui/model/workspace.hpp"
#include "ui/widgets/chart_style.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/window/timings/comparison.hpp"
#include "ui/window/timings/pages.hpp"

namespace myofield::ui {
namespace {

QString threadsText(const Summary& summary) {
    return QString("%1 thread%2").arg(summary.threads).arg(summary.threads == 1 ? "" : "s");
}

QString sideName(const Summary& summary) {
    return summary.backend == "gpu" ? "GPU" : "CPU, " + threadsText(summary);
}

QString sideLine(const Summary& summary) {
    QString line = sideName(summary) + ": " + durationText(summary.seconds);
    if (summary.backend == "gpu") {
        line += QString(", with %1 of transfers (%2)")
                    .arg(durationText(summary.transferSeconds), qt(summary.device));
    }
    if (summary.outcome != Outcome::Converged) line += ", " + qt(toText(summary.outcome));
    return line;
}

class ComparisonPage : public QWidget {
public:
    explicit ComparisonPage(Session& session) : session_(session) {
        setFixedHeight(112);
        verdict_->setObjectName("Timing verdict");
        details_->setObjectName("Timing details");
        details_->setAlignment(Qt::AlignTop);
        QPushButton* compare = primaryButton(
            "Compare", "timings", [this] { runner_.busy() ? runner_.cancel() : start(); });

        compare->setMinimumWidth(210);
        QVBoxLayout* action = column();
        action->addWidget(compare);
        action->addWidget(verdict_);
        action->addStretch();
        QHBoxLayout* layout = row(this, 20);
        layout->addLayout(action);
        layout->addWidget(details_, 1);
        layout->addWidget(chart_, 1);

        QChart& chart = *chart_->chart();
        chart.addSeries(bars_);
        chart.legend()->setAlignment(Qt::AlignRight);
        sides_ = addDarkAxis<QBarCategoryAxis>(chart, Qt::AlignLeft, {});
        time_ = addDarkAxis<QValueAxis>(chart, Qt::AlignBottom, {});
        sides_->setGridLineVisible(false);
        time_->setLabelFormat("%g ms");
        bars_->attachAxis(sides_);
        bars_->attachAxis(time_);
        clear();

        connect(&runner_, &JobRunner::stateChanged, this,
                [this, compare] { compare->setText(runner_.busy() ? "Stop" : "Compare"); });
        connect(&runner_, &JobRunner::failed, this,
                [this](const QString& message) { session_.say(message, Session::Tone::Failure); });
        connect(&session.document, &Document::stackChanged, this, [this] {
            runner_.cancel();
            clear();
        });
        connect(&session.jobs, &JobRunner::stateChanged, &runner_, [this] {
            if (session_.jobs.busy()) runner_.cancel();
        });
    }

protected:
    void hideEvent(QHideEvent* event) override {
        if (!event->spontaneous()) runner_.cancel();
    }

private:
    void clear() {
        verdict_->clear();
        details_->setText(
            "Runs the job that is set up in this tab on the GPU and on the CPU, and "
            "compares their times and results. Your work is not changed.");
        bars_->clear();
        chart_->hide();
    }

    void start() {
        session_.attempt([this] {
            if (session_.jobs.busy()) fail("let the running job end, or cancel it, before timing");
            const TimedJob job = session_.workspace()->timedJob();
            clear();
            details_->setText(job.title + "…");
            runner_.start({"Timing",
                           [this, job](const JobContext& context) {
                               return [this, title = job.title,
                                       result = compareBackends(job, context.control)] {
                                   present(title, result);
                               };
                           },
                           [this] { clear(); }});
        });
    }

    void present(const QString& title, const Comparison& result) {
        const auto& [slow, fast] = result.sides;
        verdict_->setText(QString("%1× on %2")
                              .arg(slow.seconds / fast.seconds, 0, 'f', 1)
                              .arg(fast.backend == "gpu" ? "the GPU" : threadsText(fast)));
        QStringList lines{title + ". Agreement: " + result.agreement, sideLine(fast),
                          sideLine(slow)};
        if (!result.noGpu.empty()) lines << "No GPU: " + qt(result.noGpu);
        details_->setText(lines.join('\n'));

        const auto addBars = [this](const char* name, const QColor& colour, double a, double b) {
            auto* set = new QBarSet(name);
            set->append({1000 * a, 1000 * b});
            bars_->append(set);
            set->setColor(colour);
            set->setBorderColor(colour);
        };
        addBars("computing", colours::accent, slow.seconds - slow.transferSeconds,
                fast.seconds - fast.transferSeconds);
        if (result.noGpu.empty()) addBars("transfers", colours::warning, 0, fast.transferSeconds);
        chart_->chart()->legend()->setVisible(result.noGpu.empty());
        // Categories must differ, even on a machine of one core.
        sides_->setCategories({sideName(slow), ' ' + sideName(fast)});
        time_->setRange(0, 1000 * std::max(slow.seconds, fast.seconds));
        time_->setTickCount(5);
        time_->applyNiceNumbers();
        chart_->show();
    }

    Session& session_;
    QLabel* verdict_ = plainLabel({}, "figure");
    QLabel* details_ = note();
    QChartView* chart_ = darkChart();
    QHorizontalStackedBarSeries* bars_ = new QHorizontalStackedBarSeries;
    QBarCategoryAxis* sides_ = nullptr;
    QValueAxis* time_ = nullptr;
    JobRunner runner_;
};

}  // namespace

QWidget* makeComparisonPage(Session& session) {
    return new ComparisonPage(session);
}

}  // namespace myofield::ui
