#include "ui/window/pacs/saved_servers.hpp"

#include <QSettings>

#include "core/base/error.hpp"

namespace myofield::ui {
namespace {

/// Each stored field with its key.
template <class AnyServer, class Visit>
void forEachServerField(AnyServer& server, Visit visit) {
    visit("host", server.host);
    visit("port", server.port);
    visit("called_ae", server.calledTitle);
    visit("calling_ae", server.callingTitle);
    visit("timeout_s", server.timeoutSeconds);
    visit("move_port", server.movePort);
    visit("tls", server.tls);
    visit("tls_ca", server.trustedFile);
    visit("tls_cert", server.certificateFile);
    visit("tls_key", server.keyFile);
}

}  // namespace

SavedServers::SavedServers(const QString& stateFolder) : file_(stateFolder + "/settings.ini") {}

std::vector<dicom::net::Server> SavedServers::all() const {
    QSettings settings(file_, QSettings::IniFormat);
    std::vector<dicom::net::Server> servers;
    const int count = std::min(settings.beginReadArray("pacs_servers"), 1000);
    for (int i = 0; i < count; ++i) {
        settings.setArrayIndex(i);
        forEachServerField(servers.emplace_back(), [&]<class Field>(const char* key, Field& field) {
            if constexpr (std::is_same_v<Field, std::string>) {
                field = settings.value(key).toString().toStdString();
            } else {
                field = settings.value(key, field).template value<Field>();
            }
        });
    }
    return servers;
}

void SavedServers::save(const dicom::net::Server& server) {
    server.check();
    std::vector<dicom::net::Server> servers = all();
    std::erase_if(servers, [&](const auto& old) { return old.name() == server.name(); });
    servers.insert(servers.begin(), server);
    write(servers);
}

void SavedServers::forget(const std::string& name) {
    std::vector<dicom::net::Server> servers = all();
    std::erase_if(servers, [&](const auto& old) { return old.name() == name; });
    write(servers);
}

void SavedServers::write(const std::vector<dicom::net::Server>& servers) {
    QSettings settings(file_, QSettings::IniFormat);
    settings.remove("pacs_servers");
    settings.beginWriteArray("pacs_servers");
    for (int i = 0; i < std::ssize(servers); ++i) {
        settings.setArrayIndex(i);
        forEachServerField(servers[i], [&]<class Field>(const char* key, const Field& field) {
            if constexpr (std::is_same_v<Field, std::string>) {
                settings.setValue(key, QString::fromStdString(field));
            } else {
                settings.setValue(key, field);
            }
        });
    }
    settings.endArray();
    settings.sync();
    if (settings.status() != QSettings::NoError) fail("cannot write ", file_.toStdString());
}

}  // namespace myofield::ui
