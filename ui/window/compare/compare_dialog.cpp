#include "ui/window/compare/compare_dialog.hpp"

#include <QDialog>
#include <QDir>
#include <QFileInfo>
#include <QGridLayout>
#include <QScrollArea>
#include <QSlider>

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/compute/parallel.hpp"
#include "core/formats/csv/csv.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/output.hpp"
#include "core/work/compare/comparison.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/window/compare/compared_view.hpp"
#include "ui/window/exports/label_import.hpp"

namespace myofield::ui {
namespace {

using SharedComparison = std::shared_ptr<const compare::Comparison>;

void openComparison(Session& session, QWidget& window, const QString& path, bool drawnOnStack);

/// Each cell's object name is its row's title and its column's, as in "LV EF (%) B".
QWidget* comparisonCard(const compare::Table& table) {
    auto* card = new QFrame;
    card->setProperty("role", "card");
    auto* grid = new QGridLayout(card);
    grid->setContentsMargins(10, 8, 10, 8);
    grid->setVerticalSpacing(3);
    grid->setHorizontalSpacing(12);
    grid->setColumnStretch(0, 1);
    for (int line = 0; line < std::ssize(table); ++line) {
        for (int place = 0; place < std::ssize(table[line]); ++place) {
            QLabel* cell = plainLabel(qt(table[line][place]), line * place == 0 ? "muted" : "");
            cell->setObjectName(qt(table[line][0] + ' ' + table[0][place]));
            grid->addWidget(cell, line, place, place == 0 ? Qt::AlignLeft : Qt::AlignRight);
        }
    }
    return card;
}

std::string comparisonCsv(const compare::Comparison& comparison) {
    std::string text;
    for (const compare::Table& table : {changesTable(comparison), agreementTable(comparison)}) {
        for (const auto& cells : table) text += io::csvLine({cells.begin(), cells.end()});
    }
    for (const std::string& warning : comparison.warnings) {
        text += io::csvLine({"warning", warning, "", ""});
    }
    return text;
}

class CompareDialog : public QDialog {
public:
    CompareDialog(QWidget& window, Session& session, work::Work other, const QString& path)
        : QDialog(&window), session_(session), other_(std::move(other)) {
        setObjectName("Compare");
        setWindowTitle("Compare");
        setAttribute(Qt::WA_DeleteOnClose);
        resize(1240, 640);
        QHBoxLayout* sides = row(nullptr, 10);
        sides->addLayout(makeSide(0, "the open study"), 1);
        // Every analysis has a study.myofield, so the folder tells more than the name.
        const QFileInfo file(path);
        sides->addLayout(makeSide(1, file.dir().dirName() + '/' + file.fileName()), 1);
        figures_->setWidgetResizable(true);
        figures_->setFrameShape(QFrame::NoFrame);
        figures_->setFixedWidth(360);
        sides->addWidget(figures_);
        QVBoxLayout* layout = column(this, 10);
        layout->setContentsMargins(16, 12, 16, 12);
        layout->addLayout(sides, 1);
        layout->addLayout(makeFoot(window, path));
        for (QPushButton* any : findChildren<QPushButton*>()) any->setAutoDefault(false);

        connect(&jobs_, &JobRunner::failed, this, [this](const QString& why) {
            session_.say(why, Session::Tone::Failure);
            close();
        });
        connect(&session.document, &Document::edited, this, &CompareDialog::compareAgain);
        connect(&session.document, &Document::leavingStack, this, &QDialog::close);
        connect(&session.view, &ViewState::frameChanged, this, &CompareDialog::followTheWindow);
        connect(this, &QDialog::finished, this, [this] {
            jobs_.cancel();
            session_.document.disconnect(this);
            session_.view.disconnect(this);
        });
        compareAgain();
    }

private:
    struct Controls {
        ComparedView* view = nullptr;
        QSlider* slice = nullptr;
        QSlider* phase = nullptr;
    };

    bool sameImages() const { return other_.stack == session_.document.stack(); }

    std::shared_ptr<const Stack> stackOf(int side) const {
        return side == 0 ? session_.document.stack() : other_.stack;
    }

    QLayout* makeSide(int side, const QString& source) {
        const QString name = side == 0 ? "A" : "B";
        const Stack& stack = *stackOf(side);
        QVBoxLayout* layout = column(nullptr, 6);
        QLabel* title = plainLabel((name + ": " + source + "  " + qt(stack.date)).trimmed());
        title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        layout->addWidget(title);
        Controls& controls = controls_[side];
        controls.view = new ComparedView("View " + name);
        layout->addWidget(controls.view, 1);
        QHBoxLayout* line = row();
        layout->addLayout(line);
        const auto addSlider = [&](const QString& what, int count) {
            auto* slider = new QSlider(Qt::Horizontal);
            slider->setObjectName(what + ' ' + name);
            slider->setAccessibleName(slider->objectName());
            slider->setRange(0, count - 1);
            slider->setPageStep(1);
            slider->setEnabled(count > 1);
            connect(slider, &QSlider::valueChanged, this, [this, side] { sliderMoved(side); });
            line->addWidget(plainLabel(what, "muted"));
            line->addWidget(slider, 1);
            return slider;
        };
        controls.slice = addSlider("Slice", stack.pixels.slices());
        controls.phase = addSlider("Phase", stack.pixels.phases());
        setFrame(side, stack.pixels.slices() / 2, 0);
        return layout;
    }

    QLayout* makeFoot(QWidget& window, const QString& path) {
        QHBoxLayout* foot = row(nullptr, 8);
        foot->addWidget(button("Show ED", {}, [this] { showPhase(&compare::Side::edPhase); }));
        foot->addWidget(button("Show ES", {}, [this] { showPhase(&compare::Side::esPhase); }));
        foot->addWidget(note(sameImages() ? "Each side shows the other's contours dotted."
                                          : "A and B are of different images, so their contours "
                                            "are not compared."),
                        1);
        if (!sameImages() && !io::hasExtension(path.toStdString(), ".myofield")) {
            foot->addWidget(button("B was drawn on these images", {}, [this, &window, path] {
                openComparison(session_, window, path, true);
            }));
        }
        foot->addWidget(button("Save as CSV", "export", [this] {
            if (!comparison_) return;
            session_.save({"Comparison (CSV)", ".csv", [text = comparisonCsv(*comparison_)] {
                               return [text](const std::string& to) { io::writeFile(to, text); };
                           }});
        }));
        foot->addWidget(button("Close comparison", {}, [this] { close(); }));
        return foot;
    }

    void compareAgain() {
        compare::Pair pair{session_.document.work(), other_};
        if (pair[0].labels.empty()) pair[0].labels = LabelVolume(pair[0].stack->pixels.extent());
        jobs_.start({"Comparing", [this, pair = std::move(pair)](const JobContext&) -> Delivery {
                         return std::bind_front(
                             &CompareDialog::showComparison, this,
                             std::make_shared<const compare::Comparison>(
                                 compare::comparePair(pair, availableThreads())));
                     }});
    }

    void showComparison(const SharedComparison& comparison) {
        const bool first = !std::exchange(comparison_, comparison);
        std::array<QRectF, 2> hearts;
        for (int side = 0; side < 2; ++side) {
            hearts[side] =
                labelledAreaMm(comparison->sides[side].labels, stackOf(side)->geometry.spacing);
        }
        // Both are shown at one scale, so that a change of size can be seen.
        const QSizeF size = hearts[0].size().expandedTo(hearts[1].size());
        const auto labelsOf = [&](int side) {
            return std::shared_ptr<const LabelVolume>(comparison, &comparison->sides[side].labels);
        };
        for (int side = 0; side < 2; ++side) {
            const std::shared_ptr<const Stack> stack = stackOf(side);
            QRectF heart({}, size);
            heart.moveCenter(hearts[side].center());
            controls_[side].view->setContents(
                {stack, labelsOf(side), sameImages() ? labelsOf(1 - side) : nullptr,
                 sameImages() ? hearts[0] | hearts[1] : heart,
                 side == 0 || sameImages() ? session_.view.window() : otherWindow_});
        }
        showFigures();
        if (first) followTheWindow();
        showFrames();
    }

    void showFigures() {
        auto* panel = new QWidget;
        QVBoxLayout* layout = column(panel);
        layout->addWidget(comparisonCard(changesTable(*comparison_)));
        if (sameImages()) layout->addWidget(comparisonCard(agreementTable(*comparison_)));
        for (const std::string& warning : comparison_->warnings) {
            QLabel* line = note(capitalised(qt(warning)));
            line->setProperty("role", "warning");
            layout->addWidget(line);
        }
        layout->addStretch();
        figures_->setWidget(panel);
    }

    void setFrame(int side, int slice, int phase) {
        const QSignalBlocker quietSlice(controls_[side].slice);
        const QSignalBlocker quietPhase(controls_[side].phase);
        controls_[side].slice->setValue(slice);
        controls_[side].phase->setValue(phase);
    }

    /// Another visit keeps its own slice, and goes to the same part of its cycle.
    void followTheWindow() {
        const int slice = session_.view.slice();
        const int phase = session_.view.phase();
        const double share = static_cast<double>(phase) / stackOf(0)->pixels.phases();
        if (sameImages()) {
            setFrame(1, slice, phase);
        } else if (phase != controls_[0].phase->value()) {
            setFrame(1, controls_[1].slice->value(), qRound(share * stackOf(1)->pixels.phases()));
        }
        setFrame(0, slice, phase);
        showFrames();
    }

    void sliderMoved(int side) {
        const int slice = controls_[side].slice->value();
        const int phase = controls_[side].phase->value();
        if (side == 0 || sameImages()) {
            setFrame(side, session_.view.slice(), session_.view.phase());
            session_.view.showFrame(slice, phase);
        }
        showFrames();
    }

    void showPhase(int compare::Side::*phase) {
        if (!comparison_) return;
        session_.view.showFrame(session_.view.slice(), comparison_->sides[0].*phase);
        if (!sameImages()) controls_[1].phase->setValue(comparison_->sides[1].*phase);
    }

    void showFrames() {
        if (!comparison_) return;
        for (int side = 0; side < 2; ++side) {
            const compare::Side& own = comparison_->sides[side];
            const int slice = controls_[side].slice->value();
            const int phase = controls_[side].phase->value();
            const char* moment = own.edPhase == own.esPhase ? ""
                                 : phase == own.edPhase     ? " (ED)"
                                 : phase == own.esPhase     ? " (ES)"
                                                            : "";
            controls_[side].view->showFrame(
                slice, phase, qt(concat("Slice ", slice + 1, ", phase ", phase + 1, moment)));
        }
    }

    Session& session_;
    work::Work other_;
    DisplayWindow otherWindow_ = automaticWindow(other_.stack->pixels, other_.stack->inverted);
    std::array<Controls, 2> controls_;
    QScrollArea* figures_ = new QScrollArea;
    SharedComparison comparison_;  ///< null until the first is done
    JobRunner jobs_;
};

void openComparison(Session& session, QWidget& window, const QString& path, bool drawnOnStack) {
    const auto show = [&session, &window, path](const work::Work& other) {
        for (QDialog* earlier : window.findChildren<QDialog*>("Compare")) earlier->close();
        (new CompareDialog(window, session, other, path))->show();
    };
    // Queued, so that it does not cancel an analysis.
    session.jobs.enqueue(
        {"Opening", [=, stack = session.document.stack()](const JobContext&) -> Delivery {
             return std::bind_front(show,
                                    compare::openBeside(path.toStdString(), stack, drawnOnStack));
         }});
}

}  // namespace

void compareWithFile(Session& session, QWidget& window) {
    if (countInside(session.document.volume(Layer::Labels)) == 0) {
        fail("there is nothing to compare yet: press Analyse first");
    }
    const QString path = session.prompts.openPath(
        "Compare with",
        QString("Projects and labels (*.myofield %1);;All files (*)").arg(labelFilePatterns));
    if (!path.isEmpty()) openComparison(session, window, path, false);
}

}  // namespace myofield::ui
