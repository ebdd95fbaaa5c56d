#include "ui/window/pacs/pacs_dialog.hpp"

#include <QDateTime>
#include <QDialog>
#include <QFileInfo>
#include <QLineEdit>
#include <QStyle>

#include "core/base/error.hpp"
#include "core/work/exports/sending.hpp"
#include "ui/model/project/layer_exports.hpp"
#include "ui/widgets/fields.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/window/pacs/match_list.hpp"
#include "ui/window/pacs/server_form.hpp"
#include "ui/window/panels/bars.hpp"

namespace myofield::ui {
namespace {

namespace net = dicom::net;

/// Named by the clock, and so by nothing that the server says.
QString newStudyFolder(const QString& stateFolder) {
    const QString stem =
        stateFolder + "/pacs/study-" + QDateTime::currentDateTime().toString("yyyyMMdd-hhmmss");
    QString folder = stem;
    for (int copy = 2; QFileInfo::exists(folder); ++copy)
        folder = stem + '-' + QString::number(copy);
    return folder;
}

/// Readers type "doe jane" for Doe^Jane.
std::string namePattern(const QString& typed) {
    const QString words = QString(typed).replace(',', ' ').simplified();
    return words.isEmpty() ? "" : (words.split(' ').join('*') + '*').toStdString();
}

class PacsDialog : public QDialog {
public:
    PacsDialog(QWidget& window, Session& session, Opener& opener)
        : QDialog(&window), session_(session), opener_(opener), form_(new ServerForm(session)) {
        setObjectName("PACS");
        setWindowTitle("PACS");
        setWindowModality(Qt::WindowModal);  // the study whose results are sent stays the open one
        resize(1160, 640);
        QHBoxLayout* sides = row(nullptr, 20);
        sides->addWidget(makeServerSide());
        sides->addLayout(makeSearchSide(), 1);
        QVBoxLayout* layout = column(this, 12);
        layout->setContentsMargins(16, 12, 16, 12);
        layout->addLayout(sides, 1);
        layout->addLayout(makeFoot());
        for (QPushButton* any : findChildren<QPushButton*>()) any->setAutoDefault(false);

        connect(&jobs_, &JobRunner::stateChanged, this, &PacsDialog::refresh);
        connect(&jobs_, &JobRunner::failed, this, [this](const QString& why) { tell(why, true); });
        connect(studies_, &QTreeWidget::itemSelectionChanged, this, &PacsDialog::listSeries);
        connect(studies_, &QTreeWidget::itemActivated, this, &PacsDialog::retrieve);
        connect(series_, &QTreeWidget::itemSelectionChanged, this, &PacsDialog::refresh);
        connect(this, &QDialog::rejected, this, &PacsDialog::cancel);
    }

    ~PacsDialog() override {
        // The lists go after this object's members, and say so.
        for (MatchList* list : {studies_, series_}) list->disconnect(this);
    }

protected:
    void showEvent(QShowEvent* event) override {
        const Subject subject =
            session_.document.isOpen() ? session_.document.stack()->subject : Subject();
        openStudy_->setText(subject.studyUid.empty() ? "No DICOM study is open."
                                                     : qt(subject.patientName).replace('^', ' ') +
                                                           "  " + qt(subject.patientId));
        canSend_ = !subject.studyUid.empty();
        refresh();
        (form_->server().host.empty() ? findChild<QLineEdit*>("Host") : keys_.front())->setFocus();
        QDialog::showEvent(event);
    }

private:
    using Work = std::function<Delivery(const net::Observer&)>;

    QWidget* makeServerSide() {
        QHBoxLayout* actions = row();
        actions->addWidget(idleOnly(button("Test", {}, [this] { test(); })));
        actions->addWidget(button("Save server", {}, [this] {
            attempt([this] {
                form_->save();
                forget_->setEnabled(true);
                tell("Saved " + qt(form_->server().name()));
            });
        }));
        forget_ = button("Forget", {}, [this] {
            attempt([this] { form_->forget(); });
            forget_->setEnabled(form_->anySaved());
        });
        forget_->setEnabled(form_->anySaved());
        actions->addWidget(forget_);
        auto* side = new QWidget;
        side->setFixedWidth(310);
        QVBoxLayout* layout = column(side);
        layout->addWidget(heading("Server"));
        layout->addWidget(form_);
        layout->addLayout(actions);
        layout->addStretch();
        layout->addWidget(heading("Results of the open study"));
        layout->addWidget(openStudy_);
        addSenders(*layout);
        return side;
    }

    void addSenders(QBoxLayout& layout) {
        phases_->addItem("Labels of ED and ES", "ed,es");
        phases_->addItem("Labels of ED", "ed");
        phases_->addItem("Labels of ES", "es");
        phases_->addItem("Labels of the phase on show");
        phases_->addItem("Labels of every phase", "all");
        layout.addWidget(senders_.emplace_back(phases_));
        const auto add = [this](QBoxLayout& line, const QString& title, const char* format) {
            line.addWidget(
                senders_.emplace_back(button("Send " + title, "export", [this, title, format] {
                    attempt([&] { send(title, format); });
                })));
        };
        QHBoxLayout* labels = row();
        add(*labels, "SEG", "seg");
        add(*labels, "RTSTRUCT", "rtstruct");
        layout.addLayout(labels);
        QHBoxLayout* reports = row();
        add(*reports, "PDF report", "dicom-pdf");
        add(*reports, "SR", "sr");
        layout.addLayout(reports);
    }

    QLayout* makeSearchSide() {
        QHBoxLayout* keys = row();
        for (const char* name : {"Patient name", "Patient ID", "Accession", "Since", "Until"}) {
            const bool date = keys_.size() >= 3;
            keys_.push_back(textField(name, date ? QString(name) + " YYYY-MM-DD" : name));
            connect(keys_.back(), &QLineEdit::returnPressed, this, &PacsDialog::search);
            keys->addWidget(keys_.back());
        }
        keys->addWidget(idleOnly(button("Search", {}, [this] { search(); })));
        QVBoxLayout* layout = column();
        layout->addWidget(heading("Studies"));
        layout->addLayout(keys);
        layout->addWidget(studies_, 3);
        layout->addWidget(heading("Series: choose some, or none for the whole study"));
        layout->addWidget(series_, 2);
        return layout;
    }

    QLayout* makeFoot() {
        status_->setObjectName("PACS status");
        status_->setTextInteractionFlags(Qt::TextSelectableByMouse);
        cancel_ = button("Cancel", {}, [this] { cancel(); });
        retrieve_ = primaryButton("Retrieve and open", "open", [this] { retrieve(); });
        QHBoxLayout* foot = row(nullptr, 10);
        foot->addWidget(status_, 1);
        foot->addWidget(makeProgress(jobs_, false));
        foot->addWidget(cancel_);
        foot->addWidget(retrieve_);
        foot->addWidget(button("Close", {}, [this] { reject(); }));
        return foot;
    }

    QWidget* idleOnly(QWidget* control) { return idleOnly_.emplace_back(control); }

    void refresh() {
        // Listing series only looks ahead, and gives way to anything.
        const bool free = !jobs_.busy() || lookingAhead_;
        for (QWidget* control : idleOnly_) control->setEnabled(free);
        for (QWidget* control : senders_) control->setEnabled(free && canSend_);
        for (MatchList* list : {studies_, series_}) list->setEnabled(free);
        retrieve_->setEnabled(free && !studies_->chosenUids().empty());
        cancel_->setVisible(jobs_.busy());
    }

    void tell(const QString& message, bool alarming = false) {
        status_->setText(message);
        status_->setProperty("role", alarming ? "warning" : "muted");
        status_->style()->polish(status_);
    }

    void attempt(const std::function<void()>& work) {
        try {
            work();
        } catch (const std::exception& error) {
            tell(qt(describe(error)), true);
        }
    }

    /// `ifCancelled` says what is left then.
    void start(const QString& title, const QString& ifCancelled, Work work,
               bool lookingAhead = false) {
        if (jobs_.busy() && !lookingAhead_) return;
        lookingAhead_ = lookingAhead;
        ifCancelled_ = ifCancelled;
        if (!lookingAhead) tell({});
        jobs_.start({title, [this, work = std::move(work)](const JobContext& context) {
                         return work({[&] { return context.control.cancelled(); },
                                      [&](int done, int total) {
                                          if (total == 0) return;
                                          context.progress(static_cast<double>(done) / total);
                                          context.show([this, done, total] {
                                              tell(QString("%1 of %2").arg(done).arg(total));
                                          });
                                      }});
                     }});
    }

    void cancel() {
        if (!jobs_.busy()) return;
        jobs_.cancel();
        tell("Cancelled. " + ifCancelled_);
    }

    void test() {
        start("Testing", {}, [this, server = form_->server()](const net::Observer& observer) {
            net::echo(server, observer);
            return [this, server] { tell(qt(server.name()) + " answers."); };
        });
    }

    void search() {
        if (jobs_.busy() && !lookingAhead_) return;
        const auto key = [this](int i) { return keys_[i]->text().trimmed().toStdString(); };
        const net::Query query{namePattern(keys_[0]->text()), key(1), key(2), "", key(3), key(4)};
        studies_->clear();
        searched_ = form_->server();
        start("Searching", {}, [this, query, server = searched_](const net::Observer& observer) {
            return [this, matches = net::findStudies(server, query, observer)] {
                studies_->list(matches.studies);
                const auto count = matches.studies.size();
                tell(matches.more ? qt(join(matches.warnings, " "))
                     : count == 1 ? QString("1 study matches.")
                                  : QString("%1 studies match.").arg(count),
                     matches.more);
            };
        });
    }

    void listSeries() {
        series_->clear();
        if (lookingAhead_) jobs_.cancel();
        refresh();
        const std::vector<std::string> chosen = studies_->chosenUids();
        if (chosen.empty()) return;
        const auto work = [this, chosen, server = searched_](const net::Observer& observer) {
            return [this, matches = net::findSeries(server, chosen.front(), observer)] {
                series_->list(matches.series);
                if (!matches.warnings.empty()) tell(qt(join(matches.warnings, " ")), true);
            };
        };
        start("Listing series", {}, work, true);
    }

    void retrieve() {
        const std::vector<std::string> chosen = studies_->chosenUids();
        if (chosen.empty()) return;
        start("Retrieving", "Nothing was kept.",
              [this, chosen, server = form_->server(), series = series_->chosenUids(),
               folder = newStudyFolder(session_.stateFolder)](const net::Observer& observer) {
                  const net::Transfer transfer =
                      net::retrieve(server, chosen.front(), series, folder.toStdString(), observer);
                  return [this, transfer, folder] {
                      tell(QString("Retrieved %1 files to ").arg(transfer.instances) + folder);
                      accept();
                      opener_.open(folder);
                      if (transfer.warnings.empty()) return;
                      session_.say(qt(join(transfer.warnings, "\n")), Session::Tone::Warning);
                  };
              });
    }

    void send(const QString& title, const std::string& format) {
        const QString chosen = phases_->currentData().toString();
        const std::string phases =
            chosen.isEmpty() ? concat(session_.view.phase()) : chosen.toStdString();
        const bool tracks = (exports::formatNamed(format).choices & exports::Format::Strain) != 0;
        start("Sending", "The server may have stored some of it all the same.",
              [this, title, format, phases, tracks, server = form_->server(),
               choice = session_.jobs.backendChoice(),
               request =
                   exportRequest(session_, Layer::Labels)](const net::Observer& observer) mutable {
                  if (tracks) request.backend = Backend::select(choice);
                  const net::Transfer sent =
                      exports::sendResults(request, format, split(phases, ','), server, observer);
                  return [this, title, server, sent] {
                      tell(qt(concat(server.name(), " stored the ", title.toStdString(), " as ",
                                     sent.instances, " series. ", join(sent.warnings, " ")))
                               .trimmed(),
                           !sent.warnings.empty());
                  };
              });
    }

    Session& session_;
    Opener& opener_;
    ServerForm* form_;
    MatchList* studies_ = MatchList::ofStudies();
    MatchList* series_ = MatchList::ofSeries();
    QLabel* status_ = note("Choose or enter a server on the left, then press Search.");
    QLabel* openStudy_ = note();
    QComboBox* phases_ = new ChoiceField("Phases to send");
    QPushButton* cancel_ = nullptr;
    QPushButton* retrieve_ = nullptr;
    std::vector<QLineEdit*> keys_;
    std::vector<QWidget*> idleOnly_;
    std::vector<QWidget*> senders_;
    QWidget* forget_ = nullptr;
    net::Server searched_;  ///< the one that the studies came from
    QString ifCancelled_;
    bool lookingAhead_ = false;
    bool canSend_ = false;
    JobRunner jobs_;
};

}  // namespace

void showPacsDialog(QWidget& window, Session& session, Opener& opener) {
    auto* dialog = window.findChild<QDialog*>("PACS");
    if (dialog == nullptr) dialog = new PacsDialog(window, session, opener);
    dialog->show();
}

}  // namespace myofield::ui
