#pragma once

#include <QWidget>

#include "ui/model/session.hpp"
#include "ui/window/pacs/saved_servers.hpp"

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QSpinBox;

namespace myofield::ui {

/// The settings of one server, and the choice among the saved ones.
class ServerForm : public QWidget {
public:
    explicit ServerForm(Session& session);

    dicom::net::Server server() const;
    // Both throw an Error that says why not.
    void save();
    void forget();
    bool anySaved() const;

private:
    QLineEdit* addFileField(const QString& name, const QString& placeholder);
    void listSaved();
    void fill(const dicom::net::Server& server);
    void showRowsThatApply();

    Session& session_;
    SavedServers saved_;
    QFormLayout* form_;
    QComboBox* choice_;
    QLineEdit* host_;
    QSpinBox* port_;
    QLineEdit* called_;
    QLineEdit* calling_;
    QSpinBox* timeout_;
    QComboBox* method_;
    QSpinBox* movePort_;
    QCheckBox* tls_;
    QLabel* unencrypted_;
    QLineEdit* trusted_;
    QLineEdit* certificate_;
    QLineEdit* key_;
};

/// A line of text whose object name is `name`.
QLineEdit* textField(const QString& name, const QString& placeholder = {});

}  // namespace myofield::ui
