#include <QProgressBar>
#include <QSplitter>

#include "core/base/error.hpp"
#include "core/formats/files/output.hpp"
#include "ui/widgets/check_box.hpp"
#include "ui/widgets/fields.hpp"
#include "ui/widgets/keys.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/theme.hpp"
#include "ui/window/timings/bench_process.hpp"
#include "ui/window/timings/pages.hpp"
#include "ui/window/timings/size_plot.hpp"
#include "ui/window/timings/timings_table.hpp"

namespace myofield::ui {
namespace {

class BenchmarkPage : public QWidget {
public:
    explicit BenchmarkPage(Session& session) : session_(session) {
        layOut();
        connect(choice_, &QComboBox::currentIndexChanged, this, &BenchmarkPage::refresh);
        connect(table_, &QTreeWidget::itemSelectionChanged, this, &BenchmarkPage::refresh);
        connect(&process_, &BenchProcess::listed, this, &BenchmarkPage::offer);
        connect(&process_, &BenchProcess::turnBegan, this,
                [this](const QString& name, const QString& backend, double share) {
                    progress_->setValue(qRound(100 * share));
                    status_->setText(QString("Timing %1 on the %2…").arg(name, backend.toUpper()));
                });
        connect(&process_, &BenchProcess::measured, this, [this](const Json& result) {
            results_.push_back(result);
            showResults();
        });
        connect(&process_, &BenchProcess::ended, this, [this](bool complete) {
            end(QString(complete ? "Finished, with %1 measurement%2."
                                 : "Stopped after %1 measurement%2.")
                    .arg(results_.size())
                    .arg(results_.size() == 1 ? "" : "s"));
        });
        connect(&process_, &BenchProcess::failed, this, [this](const QString& message) {
            end("Failed.");
            session_.say(message, Session::Tone::Failure);
        });
        probe_.start({"Looking for a GPU", [this](const JobContext& context) {
                          return [this, found = context.backend] { showMachine(found); };
                      }});
        process_.list();
        refresh();
    }

protected:
    void hideEvent(QHideEvent* event) override {
        if (!event->spontaneous()) process_.stop();
    }

private:
    void layOut() {
        choice_->setMinimumWidth(210);
        choice_->setMaxVisibleItems(30);
        status_->setObjectName("Benchmark status");
        details_->setObjectName("Benchmark details");
        details_->setAlignment(Qt::AlignTop);
        details_->setMinimumHeight(3 * details_->fontMetrics().lineSpacing());
        progress_->setTextVisible(false);
        progress_->setFixedWidth(140);
        run_->setMinimumWidth(96);
        addKey(run_, Qt::CTRL | Qt::Key_R);
        addKey(this, Qt::Key_Escape, [this] { process_.stop(); });

        QHBoxLayout* controls = row(nullptr, 12);
        controls->addWidget(choice_);
        controls->addWidget(run_);
        controls->addWidget(quick_);
        controls->addStretch();
        controls->addWidget(status_);
        controls->addWidget(progress_);
        controls->addWidget(save_);
        auto* views = new QSplitter;
        views->setChildrenCollapsible(false);
        views->setHandleWidth(12);
        views->setStyleSheet("QSplitter::handle { background: none; }");
        views->addWidget(table_);
        views->addWidget(plot_);
        views->setSizes({640, 700});
        QVBoxLayout* layout = column(this);
        layout->addLayout(controls);
        layout->addWidget(about_);
        layout->addWidget(views, 1);
        layout->addWidget(details_);
    }

    void offer(const std::vector<Json>& benchmarks) {
        choice_->addItem("The suite",
                         "The benchmarks behind the manual's performance table, as with "
                         "myofield-cli bench --suite. Without a GPU and many cores they take long");
        for (const Json& benchmark : benchmarks) {
            choice_->addItem(qt(benchmark.at("name").get<std::string>()),
                             qt(benchmark.at("help").get<std::string>()));
        }
        choice_->insertSeparator(1);
    }

    void showMachine(const Backend& found) {
        machine_ = qt(Backend::cpu().description()) +
                   (found.gpu() != nullptr ? ". GPU: " + qt(found.description())
                                           : ". No GPU: " + qt(found.fallbackReason())) +
                   '.';
        refresh();
    }

    void start() {
        if (session_.jobs.busy()) fail("let the running job end, or cancel it, before timing");
        if (session_.document.isOpen()) session_.view.setPlaying(false);
        QStringList arguments = choice_->currentIndex() == 0
                                    ? QStringList{"--suite"}
                                    : QStringList{"--exact", choice_->currentText()};
        if (quick_->isChecked()) arguments << "--quick";
        results_.clear();
        running_ = true;
        progress_->setValue(0);
        status_->setText("Starting…");
        showResults();
        process_.run(arguments);
    }

    void end(const QString& status) {
        running_ = false;
        status_->setText(status);
        refresh();
    }

    void showResults() {
        cases_ = timings::pairBackends(results_);
        table_->setCases(cases_);
        refresh();
    }

    void refresh() {
        run_->setText(running_ ? "Stop" : "Run");
        run_->setIcon(icon(running_ ? "stop" : "play", colours::backdrop));
        run_->setEnabled(choice_->count() > 0);
        choice_->setEnabled(!running_);
        quick_->setEnabled(!running_);
        progress_->setVisible(running_);
        save_->setEnabled(!results_.empty());
        const QString help = choice_->currentData().toString();
        about_->setText((help.isEmpty() ? help : help + ". ") + machine_);
        plot_->plot(cases_, table_->benchmarkInView());
        const QString advice =
            results_.empty()
                ? "Press Run. The benchmarks use generated images, and leaving this page stops "
                  "them."
                : "Choose a row to plot its benchmark and to see its accuracy. Times are medians, "
                  "with transfers unless the row says resident.";
        details_->setText(table_->details().isEmpty() ? advice : table_->details());
    }

    void saveCsv() {
        const QString path = session_.exportPath("Timings (CSV)", "timings.csv", ".csv");
        if (path.isEmpty()) return;
        session_.files.enqueue(
            {"Writing", [&session = session_, path, results = results_](const JobContext&) {
                 io::writeFile(path.toStdString(), timings::measurementsCsv(results));
                 return [&session, path] { session.say("Wrote " + path); };
             }});
    }

    Session& session_;
    std::vector<Json> results_;
    std::vector<timings::Case> cases_;
    QString machine_;
    bool running_ = false;

    ChoiceField* choice_ = new ChoiceField("Benchmark");
    QPushButton* run_ = primaryButton("Run", "play", [this] {
        session_.attempt([this] { running_ ? process_.stop() : start(); });
    });
    QCheckBox* quick_ = checkBox("Smallest cases only");
    QLabel* status_ = plainLabel({});
    QProgressBar* progress_ = new QProgressBar;
    QPushButton* save_ = button("Save CSV", "save", [this] { saveCsv(); });
    QLabel* about_ = note();
    TimingsTable* table_ = new TimingsTable;
    SizePlot* plot_ = new SizePlot;
    QLabel* details_ = note();
    BenchProcess process_;
    JobRunner probe_{BackendChoice::Auto};
};

}  // namespace

QWidget* makeBenchmarkPage(Session& session) {
    return new BenchmarkPage(session);
}

}  // namespace myofield::ui
