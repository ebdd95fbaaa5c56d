#pragma once

#include <QWidget>

#include "ui/model/document.hpp"

namespace myofield::ui {

/// A field for each parameter, with its unit and help; the advanced ones are folded away. Each
/// field's object name is its parameter's. The values are kept in the document under `key`.
class ParameterForm : public QWidget {
    Q_OBJECT

public:
    ParameterForm(Document& document, std::string key, const ParameterSet& defaults);

    const ParameterSet& values() const { return values_; }
    void setValues(const ParameterSet& values);

Q_SIGNALS:
    void changed();

private:
    void showValues(const ParameterSet& values);
    QWidget* makeField(const Parameter& parameter);

    Document& document_;
    std::string key_;
    ParameterSet values_;
    std::vector<std::function<void()>> refreshers_;
};

}  // namespace myofield::ui
