#include "tests/support/servers.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <QCoreApplication>
#include <QJsonDocument>
#include <QStandardPaths>
#include <QtEndian>

#include <csignal>
#include <set>

#include "core/base/error.hpp"
#include "core/formats/files/output.hpp"

namespace myofield::test {
namespace {

sockaddr_in loopbackAddress(int port) {
    return {AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
}

int tcpSocket() {
    const int socket = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const int on = 1;
    ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return socket;
}

/// The port that the system chose.
int bindToAnyPort(int socket) {
    sockaddr_in address = loopbackAddress(0);
    auto* any = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    if (::bind(socket, any, size) != 0 || ::getsockname(socket, any, &size) != 0) {
        fail("the test cannot bind a port");
    }
    return ntohs(address.sin_port);
}

/// The connected socket, or -1.
int callPort(int port) {
    const int socket = tcpSocket();
    const sockaddr_in address = loopbackAddress(port);
    if (::connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
        return socket;
    ::close(socket);
    return -1;
}

}  // namespace

int freePort() {
    static std::set<int> given;
    for (;;) {
        const int socket = tcpSocket();
        const int port = bindToAnyPort(socket);
        ::close(socket);
        if (given.insert(port).second) return port;
    }
}

dicom::net::Server loopbackServer(int port) {
    return {.host = "127.0.0.1", .port = port, .calledTitle = "ORTHANC"};
}

QString Orthanc::program() {
    return QStandardPaths::findExecutable("Orthanc", {"/usr/sbin", "/usr/local/sbin"});
}

Orthanc::Orthanc(const QJsonObject& settings) {
    const QJsonObject us{{"AET", "MYOFIELD"},
                         {"Host", "127.0.0.1"},
                         {"Port", movePort},
                         {"UseDicomTls", settings.contains("DicomTlsEnabled")}};
    QJsonObject all{{"HttpServerEnabled", false},
                    {"DicomAet", "ORTHANC"},
                    {"DicomPort", port},
                    {"DicomCheckCalledAet", true},
                    {"DicomAlwaysAllowEcho", false},
                    {"DicomAlwaysAllowStore", false},
                    {"DicomModalities", QJsonObject{{"us", us}}},
                    {"DefaultEncoding", "Utf8"},
                    {"SyncStorageArea", false},
                    {"StorageDirectory", folder_.path()},
                    {"IndexDirectory", folder_.path()}};
    for (const QString& key : settings.keys()) all[key] = settings[key];
    const QString configuration = folder_.filePath("orthanc.json");
    io::writeFile(configuration.toStdString(), QJsonDocument(all).toJson().toStdString());

    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    // By its name alone, since LD_PRELOAD cannot take a path with a space.
    environment.insert("LD_LIBRARY_PATH", QCoreApplication::applicationDirPath());
    environment.insert("LD_PRELOAD", "libloopback_only.so");
    environment.insert("TCP_NODELAY", "1");
    process_.setProcessEnvironment(environment);
    process_.setProcessChannelMode(QProcess::MergedChannels);
    process_.setChildProcessModifier([] { ::prctl(PR_SET_PDEATHSIG, SIGKILL); });
    process_.start(program(), {configuration});
    QByteArray log;
    while (!log.contains("Orthanc has started")) {
        if (!process_.waitForReadyRead(60000)) fail("Orthanc did not start: ", log.toStdString());
        log += process_.readAll();
    }
}

Orthanc::~Orthanc() {
    process_.kill();
    process_.waitForFinished();
}

DeafPort::DeafPort() : listener_(tcpSocket()), port_(bindToAnyPort(listener_)) {
    ::listen(listener_, 0);
    caller_ = callPort(port_);
}

DeafPort::~DeafPort() {
    ::close(caller_);
    ::close(listener_);
}

Relay::Relay(int serverPort, Meddler meddle)
    : meddle_(std::move(meddle)), listener_(tcpSocket()), port_(bindToAnyPort(listener_)) {
    ::listen(listener_, 4);
    thread_ = std::thread([this, serverPort] {
        for (int client = 0;
             (client = ::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
            if (const int server = callPort(serverPort); server >= 0) {
                carry(client, server);
                ::close(server);
            }
            ::close(client);
        }
    });
}

Relay::~Relay() {
    ending_ = true;
    ::shutdown(listener_, SHUT_RDWR);
    thread_.join();
    ::close(listener_);
}

Relay::Meddler Relay::after(std::size_t bytes, Action action) {
    return [bytes, action](std::string& packet) mutable {
        packet.resize(std::min(packet.size(), bytes));
        bytes -= packet.size();
        return bytes > 0 ? Action::Pass : action;
    };
}

void Relay::carry(int client, int server) {
    constexpr std::size_t header = 6;
    std::string fromServer;
    std::string piece(1 << 16, '\0');
    for (bool stalling = false; !ending_;) {
        pollfd ends[] = {{client, POLLIN, 0}, {stalling ? -1 : server, POLLIN, 0}};
        if (::poll(ends, 2, 20) <= 0) continue;
        const bool outward = ends[0].revents != 0;
        const ssize_t count = ::read(outward ? client : server, piece.data(), piece.size());
        if (count <= 0) return;
        if (outward) {
            ::send(server, piece.data(), count, MSG_NOSIGNAL);
            continue;
        }
        fromServer.append(piece, 0, count);
        while (!stalling && fromServer.size() >= header) {
            const std::size_t size = header + qFromBigEndian<quint32>(fromServer.data() + 2);
            if (fromServer.size() < size) break;
            std::string packet = fromServer.substr(0, size);
            fromServer.erase(0, size);
            const Action action = meddle_(packet);
            ::send(client, packet.data(), packet.size(), MSG_NOSIGNAL);
            if (action == Action::Drop) return;
            stalled_ = stalling = action == Action::Stall;
        }
    }
}

}  // namespace myofield::test
