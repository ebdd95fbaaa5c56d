#pragma once

#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>

#include <atomic>
#include <functional>
#include <thread>

#include "core/formats/pacs/server.hpp"

// Servers on 127.0.0.1, each on a port that was free.
namespace myofield::test {

/// A port that nothing listens on.
int freePort();
dicom::net::Server loopbackServer(int port);

/// A real, empty Orthanc without its HTTP server. It knows MYOFIELD, at `movePort`, and no one
/// else.
class Orthanc {
public:
    /// Empty if it is not installed.
    static QString program();

    /// `settings` join those of its configuration file.
    explicit Orthanc(const QJsonObject& settings = {});
    ~Orthanc();

    const int port = freePort();
    const int movePort = freePort();

private:
    QTemporaryDir folder_;
    QProcess process_;
};

/// A port whose queue is full, so that a call gets no answer at all, as behind a firewall.
class DeafPort {
public:
    DeafPort();
    DeafPort(const DeafPort&) = delete;
    DeafPort& operator=(const DeafPort&) = delete;
    ~DeafPort();

    int port() const { return port_; }

private:
    int listener_;
    int port_;
    int caller_ = -1;
};

/// Stands before a server, and shows each of its packets (PDUs) to a function that may change it.
class Relay {
public:
    enum class Action { Pass, Stall, Drop };
    using Meddler = std::function<Action(std::string& packet)>;

    Relay(int serverPort, Meddler meddle);
    ~Relay();

    /// Passes that many bytes, the last packet only in part, and then does `action`.
    static Meddler after(std::size_t bytes, Action action);

    int port() const { return port_; }
    bool stalled() const { return stalled_; }

private:
    void carry(int client, int server);

    Meddler meddle_;
    int listener_ = -1;
    int port_ = 0;
    std::atomic<bool> stalled_ = false;
    std::atomic<bool> ending_ = false;
    std::thread thread_;
};

}  // namespace myofield::test

#define SKIP_WITHOUT_ORTHANC() \
    if (myofield::test::Orthanc::program().isEmpty()) QSKIP("Orthanc is not installed")
