#pragma once

#include <QString>

#include <vector>

#include "core/formats/pacs/server.hpp"

namespace myofield::ui {

/// The servers that the user has saved, in the window's settings. There are none at first.
class SavedServers {
public:
    explicit SavedServers(const QString& stateFolder);

    /// The latest first.
    std::vector<dicom::net::Server> all() const;
    /// Replaces the one of the same name.
    void save(const dicom::net::Server& server);
    void forget(const std::string& name);

private:
    void write(const std::vector<dicom::net::Server>& servers);

    QString file_;
};

}  // namespace myofield::ui
