#include "core/work/cohort/supervisor.hpp"

#include <future>
#include <new>
#include <utility>

#include "core/base/error.hpp"
#include "core/work/cohort/child_process.hpp"

namespace myofield::cohort {
namespace {

constexpr double secondsToHire = 600;  // a card without machine code compiles its kernels first

/// How many tasks are under way while the one at `place` is: each lane solves one and loads one.
std::size_t underWay(const std::deque<Task>& tasks, std::size_t place, std::size_t lanes) {
    std::size_t count = 1;
    while (!tasks[place].alone && count < 2 * lanes && place + count < tasks.size() &&
           !tasks[place + count].alone) {
        ++count;
    }
    return count;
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
    send({analyst.backend, analyst.cpuReason, std::to_string(analyst.lanes)});

    // Each lane takes its studies in order. If a later one could overtake, its time would count
    // against the limit of the one that the parent waits for.
    using Outcome = std::shared_future<ChildProcess::Message>;
    const auto work = [&](const Entry* entry, Outcome ahead) {
        const Analyst::Solve solve = analyst.load(*entry);
        if (ahead.valid()) std::exchange(ahead, {}).wait();
        return packed(solve());
    };
    const std::size_t lanes = analyst.lanes;
    std::deque<Outcome> begun;
    for (std::size_t place = 0; place < tasks.size(); ++place, begun.pop_front()) {
        while (begun.size() < underWay(tasks, place, lanes)) {
            const Outcome ahead = begun.size() < lanes ? Outcome() : begun[begun.size() - lanes];
            const Entry* entry = tasks[place + begun.size()].entry;
            begun.emplace_back(std::async(std::launch::async, work, entry, ahead));
        }
        try {
            send(begun.front().get());
        } catch (const std::exception& error) {
            // Another study may be what took the memory.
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

    const bool onGpu = hired->at(0) == "gpu";
    const std::size_t lanes = std::stoul(hired->at(2));

    for (std::size_t begun = 0; !tasks.empty(); --begun) {
        const Task task = tasks.front();
        while (begun < underWay(tasks, 0, lanes)) supervision.onBegin(*tasks[begun++].entry);
        const auto tryAgainAlone = [&](std::size_t suspects) {
            for (; suspects > 0; --suspects) {
                tasks.push_back({tasks.front().entry, true});
                tasks.pop_front();
            }
        };
        std::optional<ChildProcess::Message> message = child.receive(supervision.secondsPerStudy);
        // Any of them may be at fault, or none. They get another chance, after the others.
        if (!message && !task.alone) return tryAgainAlone(begun);
        StudyResult result = message ? unpacked(std::move(*message))
                                     : failureResult("its analysis " + child.ending());
        // After a fault on the GPU, all that the process asks of it fails, in any study.
        const bool spent = !message || (result.record.failed() && onGpu);
        if (spent && !task.alone) return tryAgainAlone(1);
        tasks.pop_front();
        supervision.onResult(*task.entry, std::move(result));
        if (spent) return;
    }
}

}  // namespace

void supervise(std::deque<Task> tasks, const Supervision& supervision) {
    while (!tasks.empty()) runOneChild(tasks, supervision);
}

}  // namespace myofield::cohort
