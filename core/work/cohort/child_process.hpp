#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace myofield::cohort {

/// A fork of this process that sends back messages. It never outlives this object or this process.
/// Neither OpenMP nor CUDA survives a fork, so the parent must not have used them.
class ChildProcess {
public:
    using Message = std::vector<std::string>;
    using Send = std::function<void(const Message&)>;

    explicit ChildProcess(const std::function<void(const Send&)>& work);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    /// Nothing if the child has ended, or has been ended for being silent that long.
    std::optional<Message> receive(double seconds);
    /// Then what happened, as "crashed (Segmentation fault)".
    const std::string& ending() const { return ending_; }

private:
    bool readBytes(void* to, std::size_t count, double seconds);
    int stop();

    pid_t child_ = -1;
    int pipe_ = -1;
    std::string ending_;
};

}  // namespace myofield::cohort
