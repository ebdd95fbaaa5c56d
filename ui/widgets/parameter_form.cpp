#include "ui/widgets/parameter_form.hpp"
#include "ui/widgets/check_box.hpp"

#include <QGridLayout>

#include "core/base/text.hpp"
#include "ui/widgets/fields.hpp"
#include "ui/widgets/parts.hpp"

namespace myofield::ui {
namespace {

QGridLayout* formGrid(QWidget* owner) {
    auto* grid = new QGridLayout(owner);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setColumnStretch(0, 1);
    grid->setColumnMinimumWidth(1, 168);
    return grid;
}

/// A choice's name on the command line, as words: "lv-cavity" is "LV cavity".
QString choiceTitle(QString name) {
    static constexpr std::pair<const char*, const char*> spellings[] = {
        {"lv-", "LV "}, {"rv-", "RV "},         {"2d", "2D"},
        {"3d", "3D"},   {"-newton", "–Newton"}, {"-marquardt", "–Marquardt"}};
    for (const auto& [plain, spelt] : spellings) name.replace(plain, spelt);
    return name.left(1).toUpper() + name.mid(1);
}

/// About a tenth of the default, as a power of ten.
double stepOf(const Parameter& parameter) {
    const double size = parameter.defaultValue != 0
                            ? std::abs(parameter.defaultValue)
                            : std::min(parameter.maximum - parameter.minimum, 10.0);
    const double step = std::pow(10, std::round(std::log10(size)) - 1);
    return parameter.kind == Parameter::Kind::Integer ? std::max(step, 1.0) : step;
}

}  // namespace

ParameterForm::ParameterForm(Document& document, std::string key, const ParameterSet& defaults)
    : document_(document), key_(std::move(key)), values_(document.parameters(key_, defaults)) {
    auto* basic = new QWidget;
    auto advanced = std::make_unique<QWidget>();
    const std::array grids{formGrid(basic), formGrid(advanced.get())};
    for (const Parameter& parameter : defaults.all()) {
        QLabel* label = note(qt(parameter.label.empty() ? parameter.name : parameter.label));
        QWidget* field = makeField(parameter);
        label->setToolTip(
            plainTip(qt(concat(parameter.help, "\nRange: ", parameter.rangeText(),
                               ". Default: ", parameter.valueText(parameter.defaultValue), '.'))));
        field->setToolTip(label->toolTip());
        field->setStatusTip(qt(parameter.help));
        field->setAccessibleName(label->text());
        QGridLayout* grid = grids.at(parameter.advanced);
        const int line = grid->count() / 2;
        grid->addWidget(label, line, 0);
        grid->addWidget(field, line, 1);
    }

    QVBoxLayout* layout = column(this);
    layout->addWidget(basic);
    if (grids[1]->count() > 0) layout->addWidget(fold("Advanced", advanced.release()));
    QPushButton* reset = button("Restore defaults", {}, [this, defaults] { setValues(defaults); });
    reset->setProperty("role", "link");
    layout->addWidget(reset, 0, Qt::AlignRight);
    refreshers_.emplace_back([this, reset] {
        reset->setVisible(std::ranges::any_of(
            values_.all(), [](const Parameter& p) { return p.value != p.defaultValue; }));
    });
    for (const auto& refresh : refreshers_) refresh();
    connect(&document, &Document::parametersRestored, this, [this, defaults] {
        const ParameterSet kept = document_.parameters(key_, defaults);
        if (kept.toJson() != values_.toJson()) showValues(kept);
    });
}

void ParameterForm::setValues(const ParameterSet& values) {
    document_.setParameters(key_, values);
    showValues(values);
}

void ParameterForm::showValues(const ParameterSet& values) {
    values_ = values;
    for (const auto& refresh : refreshers_) refresh();
    Q_EMIT changed();
}

QWidget* ParameterForm::makeField(const Parameter& parameter) {
    const auto take = [this, parameter](double value) {
        ParameterSet edited = values_;
        edited.set(parameter.name, std::clamp(value, parameter.minimum, parameter.maximum));
        setValues(edited);
    };
    const auto bind = [&]<class Field, class Value>(Field* field, auto edited, auto set, Value) {
        connect(field, edited, this, take);
        refreshers_.emplace_back([this, field, set, name = parameter.name] {
            const QSignalBlocker quiet(field);
            (field->*set)(static_cast<Value>(values_.get(name)));
        });
        return field;
    };

    const QString name = qt(parameter.name);
    if (parameter.kind == Parameter::Kind::Switch) {
        QCheckBox* box = checkBox({});
        box->setObjectName(name);
        return bind(box, &QCheckBox::toggled, &QCheckBox::setChecked, bool());
    }
    if (parameter.kind == Parameter::Kind::Choice) {
        auto* choices = new ChoiceField(name);
        for (const std::string& choice : parameter.choices)
            choices->addItem(choiceTitle(qt(choice)));
        return bind(choices, &QComboBox::currentIndexChanged, &QComboBox::setCurrentIndex, int());
    }
    auto* number = new NumberField(name, parameter.minimum, parameter.maximum,
                                   parameter.kind == Parameter::Kind::Integer ? 0 : 10);
    number->setSingleStep(stepOf(parameter));
    if (!parameter.unit.empty()) number->setSuffix(' ' + qt(parameter.unit));
    return bind(number, &QDoubleSpinBox::valueChanged, &QDoubleSpinBox::setValue, double());
}

}  // namespace myofield::ui
