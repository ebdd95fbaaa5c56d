#include "core/work/cohort/child_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "core/base/error.hpp"

namespace myofield::cohort {
namespace {

void sendBytes(int pipe, const void* from, std::size_t count) {
    for (std::string_view rest(static_cast<const char*>(from), count); !rest.empty();) {
        const ssize_t written = ::write(pipe, rest.data(), rest.size());
        if (written < 0 && errno != EINTR) ::_exit(1);
        if (written > 0) rest.remove_prefix(written);
    }
}

void sendMessage(int pipe, const ChildProcess::Message& message) {
    const auto sendSize = [&](std::size_t size) { sendBytes(pipe, &size, sizeof size); };
    sendSize(message.size());
    for (const std::string& part : message) {
        sendSize(part.size());
        sendBytes(pipe, part.data(), part.size());
    }
}

/// It must never return or unwind into the parent's code.
[[noreturn]] void runChild(const std::function<void(const ChildProcess::Send&)>& work, pid_t parent,
                           int pipe) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) ::_exit(1);
    // These reach a whole process group. The parent must not take them for a crash.
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_IGN);
    try {
        work([&](const ChildProcess::Message& message) { sendMessage(pipe, message); });
    } catch (...) {
        ::_exit(1);
    }
    ::_exit(0);
}

}  // namespace

ChildProcess::ChildProcess(const std::function<void(const Send&)>& work) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot start a worker: ", std::strerror(errno));
    const pid_t parent = ::getpid();
    child_ = ::fork();
    if (child_ == 0) runChild(work, parent, ends[1]);
    const int problem = errno;
    ::close(ends[1]);
    pipe_ = ends[0];
    if (child_ < 0) {
        ::close(pipe_);
        fail("cannot start a worker: ", std::strerror(problem));
    }
}

ChildProcess::~ChildProcess() {
    stop();
    ::close(pipe_);
}

int ChildProcess::stop() {
    int status = 0;
    if (const pid_t child = std::exchange(child_, -1); child > 0) {
        ::kill(child, SIGKILL);
        while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
        }
    }
    return status;
}

bool ChildProcess::readBytes(void* to, std::size_t count, double seconds) {
    for (std::size_t done = 0; done < count;) {
        pollfd waiting{.fd = pipe_, .events = POLLIN};
        const int ready = ::poll(&waiting, 1, static_cast<int>(std::min(1000 * seconds, 2e9)));
        if (ready == 0) {
            stop();
            ending_ = concat("took more than ", seconds, " s");
            return false;
        }
        const ssize_t got =
            ready < 0 ? -1 : ::read(pipe_, static_cast<char*>(to) + done, count - done);
        if (got < 0 && errno == EINTR) continue;
        if (got <= 0) {
            const int status = stop();
            ending_ = !WIFSIGNALED(status) ? "ended early"
                      : WTERMSIG(status) == SIGKILL
                          ? "was killed, perhaps for want of memory"
                          : concat("crashed (", ::strsignal(WTERMSIG(status)), ")");
            return false;
        }
        done += got;
    }
    return true;
}

std::optional<ChildProcess::Message> ChildProcess::receive(double seconds) {
    std::size_t size = 0;
    if (!readBytes(&size, sizeof size, seconds)) return std::nullopt;
    Message message(size);
    for (std::string& part : message) {
        if (!readBytes(&size, sizeof size, seconds)) return std::nullopt;
        part.resize(size);
        if (!readBytes(part.data(), size, seconds)) return std::nullopt;
    }
    return message;
}

}  // namespace myofield::cohort
