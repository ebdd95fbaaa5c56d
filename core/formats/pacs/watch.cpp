#include "core/formats/pacs/watch.hpp"

#include "core/base/error.hpp"
#include "core/base/stopwatch.hpp"
#include "core/formats/dicom/toolkit.hpp"

namespace myofield::dicom::net {

Watch::Watch(const Server& server, const Observer& observer)
    : server_(server), observer_(observer) {}

bool Watch::alive() {
    if (fault_.empty() && observer_.cancelled && observer_.cancelled()) fault_ = "cancelled";
    return fault_.empty();
}

void Watch::requireAlive() {
    if (!alive()) fail(fault_);
}

bool Watch::await(std::vector<pollfd> sockets) {
    constexpr int sliceMilliseconds = 50;
    const Stopwatch waited;
    while (alive()) {
        if (::poll(sockets.data(), sockets.size(), sliceMilliseconds) > 0) return true;
        if (waited.seconds() >= server_.timeoutSeconds) noteStall();
    }
    return false;
}

void Watch::noteStall() {
    fault_ = concat("no answer within ", server_.timeoutSeconds, " s");
}

void Watch::report(int done, int total) const {
    if (observer_.progress) observer_.progress(done, total);
}

void talkTo(const Server& server, const Observer& observer,
            const std::function<void(Watch&)>& work) {
    server.check();
    prepareToolkit();
    requireDictionary();
    Watch watch(server, observer);
    withContext(server.name(), [&] { work(watch); });
}

}  // namespace myofield::dicom::net
