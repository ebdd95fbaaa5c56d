#include "ui/window/pacs/server_form.hpp"

#include <QCheckBox>
#include <QFormLayout>
#include <QLineEdit>

#include "core/base/error.hpp"
#include "ui/widgets/fields.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/theme.hpp"

namespace myofield::ui {
namespace {

QSpinBox* wholeNumberField(const QString& name, int maximum) {
    auto* field = new CalmField<QSpinBox>(name);
    field->setRange(1, maximum);
    return field;
}

}  // namespace

QLineEdit* textField(const QString& name, const QString& placeholder) {
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setAccessibleName(name);
    field->setPlaceholderText(placeholder);
    return field;
}

ServerForm::ServerForm(Session& session)
    : session_(session),
      saved_(session.stateFolder),
      form_(new QFormLayout(this)),
      choice_(new ChoiceField("Saved")),
      host_(textField("Host", "name or address")),
      port_(wholeNumberField("Port", 65535)),
      called_(textField("Its AE title")),
      calling_(textField("Our AE title")),
      timeout_(wholeNumberField("Time-out", 3600)),
      method_(new ChoiceField("Retrieve by")),
      movePort_(wholeNumberField("Our port", 65535)),
      tls_(new QCheckBox("Encrypt (TLS)")),
      unencrypted_(note(dicom::net::unencryptedNotice)) {
    form_->setContentsMargins(0, 0, 0, 0);
    for (QWidget* field : std::initializer_list<QWidget*>{choice_, host_, port_, called_, calling_,
                                                          timeout_, method_, movePort_}) {
        form_->addRow(field->objectName(), field);
    }
    tls_->setObjectName("TLS");
    form_->addRow(tls_);
    unencrypted_->setObjectName("Not encrypted");
    unencrypted_->setProperty("role", "warning");
    form_->addRow(unencrypted_);
    trusted_ = addFileField("Authorities", "the system's");
    certificate_ = addFileField("Our certificate", "none");
    key_ = addFileField("Our key", "none");
    choice_->setPlaceholderText("none");
    timeout_->setSuffix(" s");
    method_->addItems({"C-GET", "C-MOVE"});

    connect(method_, &QComboBox::currentIndexChanged, this, &ServerForm::showRowsThatApply);
    connect(tls_, &QCheckBox::toggled, this, &ServerForm::showRowsThatApply);
    connect(choice_, &QComboBox::activated, this, [this] {
        for (const dicom::net::Server& server : saved_.all()) {
            if (qt(server.name()) == choice_->currentText()) fill(server);
        }
    });
    listSaved();
}

QLineEdit* ServerForm::addFileField(const QString& name, const QString& placeholder) {
    QLineEdit* field = textField(name, placeholder);
    QAction* browse = field->addAction(icon("open"), QLineEdit::TrailingPosition);
    connect(browse, &QAction::triggered, this, [this, field, name] {
        const QString path =
            session_.prompts.openPath(name, "PEM files (*.pem *.crt *.key);;All files (*)");
        if (!path.isEmpty()) field->setText(path);
    });
    form_->addRow(name, field);
    return field;
}

dicom::net::Server ServerForm::server() const {
    const auto text = [](const QLineEdit* field) { return field->text().trimmed().toStdString(); };
    const auto file = [&](const QLineEdit* field) { return tls_->isChecked() ? text(field) : ""; };
    return {.host = text(host_),
            .port = port_->value(),
            .calledTitle = text(called_),
            .callingTitle = text(calling_),
            .timeoutSeconds = timeout_->value(),
            .movePort = method_->currentText() == "C-MOVE" ? movePort_->value() : 0,
            .tls = tls_->isChecked(),
            .trustedFile = file(trusted_),
            .certificateFile = file(certificate_),
            .keyFile = file(key_)};
}

void ServerForm::save() {
    saved_.save(server());
    listSaved();
}

bool ServerForm::anySaved() const {
    return choice_->count() > 0;
}

void ServerForm::forget() {
    saved_.forget(choice_->currentText().toStdString());
    listSaved();
}

void ServerForm::listSaved() {
    const std::vector<dicom::net::Server> servers = saved_.all();
    choice_->clear();
    for (const dicom::net::Server& server : servers) choice_->addItem(qt(server.name()));
    choice_->setCurrentIndex(0);
    fill(servers.empty() ? dicom::net::Server() : servers.front());
}

void ServerForm::fill(const dicom::net::Server& server) {
    constexpr int usualMovePort = 11112;
    host_->setText(qt(server.host));
    port_->setValue(server.port);
    called_->setText(qt(server.calledTitle));
    calling_->setText(qt(server.callingTitle));
    timeout_->setValue(server.timeoutSeconds);
    method_->setCurrentText(server.movePort != 0 ? "C-MOVE" : "C-GET");
    movePort_->setValue(server.movePort != 0 ? server.movePort : usualMovePort);
    tls_->setChecked(server.tls);
    trusted_->setText(qt(server.trustedFile));
    certificate_->setText(qt(server.certificateFile));
    key_->setText(qt(server.keyFile));
    showRowsThatApply();
}

void ServerForm::showRowsThatApply() {
    form_->setRowVisible(movePort_, method_->currentText() == "C-MOVE");
    form_->setRowVisible(unencrypted_, !tls_->isChecked());
    for (QLineEdit* field : {trusted_, certificate_, key_}) {
        form_->setRowVisible(field, tls_->isChecked());
    }
}

}  // namespace myofield::ui
