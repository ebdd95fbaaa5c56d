#include <QGridLayout>
#include <QLineEdit>

#include "core/methods/network/model.hpp"
#include "core/work/report/reference_ranges.hpp"
#include "ui/widgets/fields.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/workspaces/reading/panels.hpp"

namespace myofield::ui {
namespace {

using study::Measures;
using study::Settings;

class SettingsPanel : public QWidget {
public:
    explicit SettingsPanel(ReadingModel& model) : model_(model), grid_(new QGridLayout(this)) {
        grid_->setContentsMargins(0, 0, 0, 0);
        grid_->setColumnStretch(1, 1);
        grid_->setColumnStretch(3, 1);
        addIndex("ED", &Settings::edPhase, &Measures::edPhase, &Extent::phases);
        addIndex("ES", &Settings::esPhase, &Measures::esPhase, &Extent::phases);
        addIndex("Base", &Settings::baseSlice, &Measures::baseSlice, &Extent::slices);
        addIndex("Apex", &Settings::apexSlice, &Measures::apexSlice, &Extent::slices);
        addIndex("RV base", &Settings::rvBaseSlice, &Measures::rvBaseSlice, &Extent::slices);
        addNumber("Height", " cm", &Settings::heightCm, &Measures::heightCm,
                  [](const Stack& stack) { return stack.subject.heightCm; });
        addNumber("Weight", " kg", &Settings::weightKg, &Measures::weightKg,
                  [](const Stack& stack) { return stack.subject.weightKg; });
        addNumber("Rate", " /min", &Settings::heartRateBpm, &Measures::heartRateBpm,
                  [](const Stack& stack) { return stack.heartRateBpm; });
        addSex();
        addAge();
        addPapillary();
    }

private:
    void place(QWidget* field, const QString& help, const std::function<void()>& refresh) {
        const int cell = grid_->count();
        grid_->addWidget(plainLabel(field->objectName(), "muted"), cell / 4, cell % 4);
        grid_->addWidget(field, cell / 4, cell % 4 + 1);
        field->setToolTip(help);
        connect(&model_, &ReadingModel::changed, field, [field, refresh] {
            const QSignalBlocker quiet(field);
            refresh();
        });
    }

    template <class T>
    void store(const QWidget* field, T Settings::*setting, T value) {
        const bool taken = model_.change("setting " + field->objectName(), [&](work::Work& after) {
            after.settings.*setting = value;
            validate(after.settings, after.stack->pixels.extent());
        });
        if (!taken) Q_EMIT model_.changed();  // shows the old value again
    }

    void addIndex(const char* name, std::optional<int> Settings::*setting, int Measures::*found,
                  int Extent::*count) {
        auto* field = new ChoiceField(name);
        const QString noun = count == &Extent::phases ? "phase" : "slice";
        place(field, QString("The %1 %2").arg(name, noun), [=, this] {
            const int choices = model_.session.document.stack()->pixels.extent().*count;
            if (field->count() != choices + 1) {
                field->clear();
                for (int i = 0; i <= choices; ++i)
                    field->addItem(QString("%1 %2").arg(noun).arg(i));
            }
            const std::optional<int> chosen = model_.work().settings.*setting;
            field->setItemText(0, model_.measured() && !chosen
                                      ? QString("auto: %1").arg(model_.measures().*found + 1)
                                      : "auto");
            field->setCurrentIndex(chosen.value_or(-1) + 1);
        });
        connect(field, &QComboBox::activated, this, [=, this](int index) {
            store(field, setting, index == 0 ? std::nullopt : std::optional(index - 1));
        });
    }

    void addNumber(const char* name, const char* unit, std::optional<double> Settings::*setting,
                   std::optional<double> Measures::*used,
                   std::optional<double> (*fromHeader)(const Stack&)) {
        auto* field = new NumberField(name, 0, 999, 1);
        field->setSuffix(unit);
        field->setSpecialValueText("unknown");
        field->setButtonSymbols(QAbstractSpinBox::NoButtons);
        place(field, "0 takes the value in the images, if they have one", [=, this] {
            const std::optional<double> header = fromHeader(*model_.session.document.stack());
            const std::optional<double> set = model_.work().settings.*setting;
            field->setValue(model_.measured() ? (model_.measures().*used).value_or(0)
                                              : set.value_or(header.value_or(0)));
        });
        connect(field, &QDoubleSpinBox::valueChanged, this, [=, this](double value) {
            store(field, setting, value == 0 ? std::nullopt : std::optional(value));
        });
    }

    void addSex() {
        static constexpr std::array letters{"", "F", "M", "O"};
        auto* field = new ChoiceField("Sex");
        for (const char* letter : letters) field->addItem(qt(report::sexName(letter)));
        place(field, "It chooses the reference ranges", [=, this] {
            const std::string header = report::sexName(model_.work().stack->subject.sex);
            field->setItemText(0, header.empty() ? "unknown" : qt("auto: " + header));
            field->setCurrentIndex(
                static_cast<int>(std::ranges::find(letters, model_.work().sex) - letters.begin()));
        });
        connect(field, &QComboBox::activated, this, [this](int index) {
            model_.change("setting Sex", [&](work::Work& after) { after.sex = letters.at(index); });
        });
    }

    void addAge() {
        auto* field = new NumberField("Age", 0, 125, 0);
        field->setSpecialValueText("unknown");
        field->setButtonSymbols(QAbstractSpinBox::NoButtons);
        place(field, "In years; 0 takes the age in the images, if they have one", [=, this] {
            field->setValue(report::patientOf(model_.work()).ageYears.value_or(0));
        });
        connect(field, &QDoubleSpinBox::valueChanged, this, [this](double years) {
            model_.change("setting Age", [&](work::Work& after) {
                after.ageYears = years == 0 ? std::nullopt : std::optional(years);
            });
        });
    }

    void addPapillary() {
        auto* field = new ChoiceField("Papillary");
        field->addItems({"cavity", "wall"});  // in the order of study::Papillary
        place(field, "What the papillary muscles count as", [=, this] {
            field->setCurrentIndex(static_cast<int>(model_.work().settings.papillary));
        });
        connect(field, &QComboBox::activated, this, [=, this](int index) {
            store(field, &Settings::papillary, static_cast<study::Papillary>(index));
        });
    }

    ReadingModel& model_;
    QGridLayout* grid_;
};

}  // namespace

QWidget* makeSettingsPanel(ReadingModel& model) {
    return new SettingsPanel(model);
}

QWidget* makeModelChoice(ReadingModel& model) {
    constexpr int file = 2;
    auto* field = new ChoiceField("Model");
    field->addItems({"auto", "none", "a file…"});
    field->setToolTip("What finds the heart in the next analysis; auto is the shipped model");
    QObject::connect(&model, &ReadingModel::changed, field, [&model, field] {
        const int named = field->findText(qt(model.work().model));
        field->setCurrentIndex(named < 0 ? file : named);
    });
    QObject::connect(field, &QComboBox::activated, field, [&model, field](int index) {
        const QString choice =
            index == file ? model.session.prompts.openPath("Choose a model", "All files (*)")
                          : field->itemText(index);
        if (!choice.isEmpty()) {
            model.change("choosing the model", [&](work::Work& after) {
                after.model = choice.toStdString();
                if (index == file)
                    network::chooseModel(after.model);  // a damaged one is refused now
            });
        }
        Q_EMIT model.changed();  // shows the old choice again, if it stands
    });
    auto* line = new QWidget;
    QHBoxLayout* layout = row(line);
    layout->addWidget(plainLabel("Model", "muted"));
    layout->addWidget(field, 1);
    return line;
}

QWidget* makeReaderPanel(ReadingModel& model) {
    auto* panel = new QWidget;
    QVBoxLayout* layout = column(panel, 4);
    const auto add = [&](const char* name, std::string work::Work::*text) {
        auto* field = new QLineEdit;
        field->setObjectName(name);
        field->setPlaceholderText(name);
        field->setMaxLength(2000);  // as much as the PDF prints of one text, in any script
        layout->addWidget(field);
        // At each key, so that a save or a report never lacks what is on the screen.
        QObject::connect(
            field, &QLineEdit::textEdited, field, [&model, text](const QString& typed) {
                model.change("typing",
                             [&](work::Work& after) { after.*text = typed.toStdString(); });
            });
        QObject::connect(&model, &ReadingModel::changed, field, [&model, field, text] {
            if (const QString kept = qt(model.work().*text); kept != field->text())
                field->setText(kept);
        });
    };
    add("Reader's name", &work::Work::reader);
    add("Comments", &work::Work::comments);
    return panel;
}

}  // namespace myofield::ui
