#include "core/formats/files/interruption.hpp"

#include <atomic>
#include <csignal>
#include <mutex>
#include <set>

#include "core/base/error.hpp"

namespace myofield::io {
namespace {

std::mutex writersMutex;
std::set<const void*> writers;
std::atomic<bool> anyWriter = false;  // all that the handler may read of `writers`
std::atomic<int> waitingSignal = 0;

void endBy(int signal) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void onInterrupt(int signal) {
    if (waitingSignal.exchange(signal) != 0 || !anyWriter) endBy(signal);
}

}  // namespace

void deferInterruptsWhileWriting() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        // One that nohup or a shell has switched off stays off.
        if (std::signal(signal, SIG_IGN) != SIG_IGN) std::signal(signal, onInterrupt);
    }
}

bool interruptIsWaiting() {
    return waitingSignal != 0;
}

void beginWriting(const void* writer) {
    const std::lock_guard lock(writersMutex);
    writers.insert(writer);
    anyWriter = true;
    if (waitingSignal != 0) fail("interrupted");
}

void endWriting(const void* writer) {
    const std::lock_guard lock(writersMutex);
    writers.erase(writer);
    anyWriter = !writers.empty();
    if (!anyWriter && waitingSignal != 0) endBy(waitingSignal);
}

}  // namespace myofield::io
