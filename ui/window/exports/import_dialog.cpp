#include "ui/window/exports/import_dialog.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QFormLayout>
#include <QScrollArea>
#include <QSpinBox>

#include "core/base/structures.hpp"
#include "ui/widgets/parts.hpp"

namespace myofield::ui {
namespace {

class ImportDialog : public QDialog {
public:
    ImportDialog(QWidget& window, const ForeignLabels& file, const Stack& stack, int shownPhase)
        : QDialog(&window) {
        setObjectName("Import labels");
        setWindowTitle(objectName());
        setAttribute(Qt::WA_DeleteOnClose);
        auto* rows = new QWidget;
        auto* form = new QFormLayout(rows);
        form->setContentsMargins(0, 0, 0, 0);
        addStructures(*form, file, stack);
        if (file.extent.phases < stack.pixels.phases() && exports::needsPhases(file, stack)) {
            addPhases(*form, file.extent.phases, stack.pixels.phases(), shownPhase);
        }
        auto* scroller = new QScrollArea;
        scroller->setWidget(rows);
        scroller->setWidgetResizable(true);
        scroller->setFrameShape(QFrame::NoFrame);

        QVBoxLayout* layout = column(this);
        layout->setContentsMargins(16, 14, 16, 14);
        layout->addWidget(note("Programs number the heart differently: check what each label is."));
        layout->addWidget(scroller);
        for (QCheckBox* box : {lock_, asStored_, resample_}) {
            box->setObjectName(box->text());
            layout->addWidget(box);
        }
        QHBoxLayout* buttons = row();
        buttons->addStretch();
        buttons->addWidget(button("Cancel", {}, [this] { reject(); }));
        QPushButton* confirm = primaryButton("Import", {}, [this] { accept(); });
        buttons->addWidget(confirm);
        layout->addLayout(buttons);
        confirm->setDefault(true);
    }

    ImportChoice choice() const {
        ImportChoice chosen{
            {.asStored = asStored_->isChecked(), .resample = resample_->isChecked()},
            lock_->isChecked()};
        for (const auto& [value, box] : structures_) {
            chosen.options.mapping[value] = static_cast<Label>(box->currentIndex());
        }
        for (const QSpinBox* box : phases_) chosen.options.phases.push_back(box->value() - 1);
        return chosen;
    }

private:
    void addStructures(QFormLayout& form, const ForeignLabels& file, const Stack& stack) {
        exports::LabelMapping guess = exports::guessMapping(file, stack);
        for (const auto& [value, name] : file.names) {
            QComboBox* box = structures_[value] = new QComboBox;
            box->setObjectName(QString("Label %1").arg(value));
            box->addItem("Leave out");
            for (const LabelInfo& info : labelTable) box->addItem(info.name);
            box->setCurrentIndex(guess[value]);
            const QString title = qt(file.title(value));
            const QString called = title.isEmpty() ? "" : ": " + title.left(60);
            form.addRow(plainLabel(box->objectName() + called), box);
        }
    }

    /// The window counts phases from 1.
    void addPhases(QFormLayout& form, int own, int count, int shown) {
        for (int phase = 0; phase < own; ++phase) {
            QSpinBox* box = phases_.emplace_back(new QSpinBox);
            box->setObjectName(own == 1 ? "Into phase"
                                        : QString("Its phase %1 into").arg(phase + 1));
            box->setRange(1, count);
            box->setValue(1 + (own == 1 ? shown : phase * count / own));
            form.addRow(plainLabel(box->objectName()), box);
        }
    }

    std::map<int, QComboBox*> structures_;
    std::vector<QSpinBox*> phases_;
    QCheckBox* lock_ = new QCheckBox("Count the frames as reviewed");
    QCheckBox* asStored_ = new QCheckBox("As stored: ignore the file's position and patient");
    QCheckBox* resample_ = new QCheckBox("Resample, even if its position looks doubtful");
};

}  // namespace

void askHowToImport(QWidget& window, const ForeignLabels& file, const Stack& stack, int shownPhase,
                    std::function<void(const ImportChoice&)> accepted) {
    auto* dialog = new ImportDialog(window, file, stack, shownPhase);
    QObject::connect(dialog, &QDialog::accepted, dialog,
                     [dialog, accepted = std::move(accepted)] { accepted(dialog->choice()); });
    dialog->open();
}

}  // namespace myofield::ui
