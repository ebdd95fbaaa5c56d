#include "ui/window/panels/backend_chooser.hpp"

#include <QStandardItemModel>

#include "core/base/text.hpp"
#include "ui/widgets/fields.hpp"
#include "ui/widgets/parts.hpp"

namespace myofield::ui {
namespace {

class BackendChooser : public ChoiceField {
public:
    explicit BackendChooser(Session& session) : ChoiceField("Back end") {
        addItems({"Auto", "CPU", "GPU"});  // in the order of BackendChoice
        setMinimumWidth(112);
        setToolTip("Looking for a GPU…");
        connect(this, &QComboBox::currentIndexChanged, this, [&session](int index) {
            session.jobs.setBackendChoice(static_cast<BackendChoice>(index));
        });
        probe_.start({"Looking for a GPU", [this](const JobContext& context) {
                          return [this, found = context.backend] { present(found); };
                      }});
    }

private:
    void present(const Backend& found) {
        setItemText(0, "Auto: " + qt(found.name()).toUpper());
        if (found.gpu() != nullptr) return setToolTip(plainTip("GPU: " + qt(found.description())));
        setToolTip(plainTip(qt(concat(found.description(), ". No GPU: ", found.fallbackReason()))));
        QStandardItem* gpu = static_cast<QStandardItemModel*>(model())->item(2);
        gpu->setEnabled(false);
        gpu->setToolTip(toolTip());
    }

    JobRunner probe_{BackendChoice::Auto};
};

}  // namespace

QWidget* makeBackendChooser(Session& session) {
    return new BackendChooser(session);
}

}  // namespace myofield::ui
