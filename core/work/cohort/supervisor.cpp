#include "core/work/cohort/supervisor.hpp"

#include <future>
#include <new>
#include <utility>

#include "core/base/error.hpp"
#include "core/work/cohort/child_process.hpp"

namespace myofield::cohort {
namespace {

constexpr double secondsToHire = 600;  // a card without machine code compiles its kernels first

bool overlapsNext(const std::deque<Task>& tasks, std::size_t place) {
    return place + 1 < tasks.size() && !tasks[place].alone && !tasks[place + 1].alone;
}

StudyResult failureResult(const std::string& reason) {
    return {{.cells = {{"status", "failed"}, {"reason", reason}}}};
}

ChildProcess::Message packed(StudyResult result) {
    ChildProcess::Message message{encodeRecord(result.record)};
    for (pipeline::File& file : result.files) {
        message.push_back(std::move(file.path));
        message.push_back(std::move(file.bytes));
    }
    return message;
}

StudyResult unpacked(ChildProcess::Message message) {
    StudyResult result{decodeRecord(message.at(0)).value_or(Record())};
    for (std::size_t i = 1; i + 1 < message.size(); i += 2) {
        result.files.push_back({std::move(message[i]), std::move(message[i + 1])});
    }
    return result;
}

/// The child's side: a message with the back end or the lack of one, then one for each task.
void workThrough(const std::deque<Task>& tasks, const std::function<Analyst()>& hire,
                 const ChildProcess::Send& send) {
    Analyst analyst;
    try {
        analyst = hire();
    } catch (const std::exception& error) {
        return send({describe(error)});
    }
    send({analyst.backend, analyst.cpuReason});

    const auto startLoading = [&](std::size_t place) {
        return std::async(std::launch::async, analyst.load, std::cref(*tasks[place].entry));
    };
    std::future<Analyst::Solve> next;
    for (std::size_t place = 0; place < tasks.size(); ++place) {
        std::future<Analyst::Solve> loading =
            next.valid() ? std::exchange(next, {}) : startLoading(place);
        loading.wait();
        if (overlapsNext(tasks, place)) next = startLoading(place + 1);
        try {
            send(packed(loading.get()()));
        } catch (const std::exception& error) {
            // Its neighbour may be what took the memory.
            if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr && !tasks[place].alone)
                return;
            send(packed(failureResult(describe(error))));
        }
    }
}

/// Takes tasks off the queue for as long as one child lasts.
void runOneChild(std::deque<Task>& tasks, const Supervision& supervision) {
    ChildProcess child([&](const auto& send) { workThrough(tasks, supervision.hire, send); });
    const std::optional<ChildProcess::Message> hired = child.receive(secondsToHire);
    if (!hired) fail("the worker ", child.ending(), " before its first study");
    if (hired->size() == 1) fail(hired->front());
    supervision.onHired(hired->at(0), hired->at(1));

    while (!tasks.empty()) {
        const Task task = tasks.front();
        const bool overlapping = overlapsNext(tasks, 0);
        supervision.onBegin(*task.entry);
        if (overlapping) supervision.onBegin(*tasks[1].entry);
        std::optional<ChildProcess::Message> message = child.receive(supervision.secondsPerStudy);
        if (!message && !task.alone) {
            // Either may be at fault, or neither. They get another chance, after the others.
            for (int suspects = overlapping ? 2 : 1; suspects > 0; --suspects) {
                tasks.push_back({tasks.front().entry, true});
                tasks.pop_front();
            }
            return;
        }
        tasks.pop_front();
        StudyResult result = message ? unpacked(std::move(*message))
                                     : failureResult("its analysis " + child.ending());
        // After a fault on the GPU, all that the process asks of it fails.
        const bool spent = !message || (result.record.failed() && hired->at(0) == "gpu");
        supervision.onResult(*task.entry, std::move(result));
        if (spent) return;
    }
}

}  // namespace

void supervise(std::deque<Task> tasks, const Supervision& supervision) {
    while (!tasks.empty()) runOneChild(tasks, supervision);
}

}  // namespace myofield::cohort
