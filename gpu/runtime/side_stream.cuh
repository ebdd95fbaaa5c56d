#pragma once

#include <vector>

#include "gpu/runtime/check.cuh"

namespace myofield::gpu {

/// A stream for kernels that should run during the thread's copies, which wait only for its default
/// stream. Declare it after the buffers that its kernels use: it finishes before they are freed.
class SideStream {
public:
    SideStream() {
        check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "making a stream");
    }
    ~SideStream() {
        cudaStreamSynchronize(stream_);
        for (cudaEvent_t event : marks_) cudaEventDestroy(event);
        cudaStreamDestroy(stream_);
    }
    SideStream(const SideStream&) = delete;
    SideStream& operator=(const SideStream&) = delete;

    cudaStream_t get() const { return stream_; }

    /// Marks the end of the work that is queued so far. The marks count from 0.
    void mark() {
        cudaEvent_t event = nullptr;
        check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "making an event");
        marks_.push_back(event);
        check(cudaEventRecord(event, stream_), "queuing an event");
    }
    void await(std::size_t mark) const {
        check(cudaEventSynchronize(marks_[mark]), "running its kernels");
    }

private:
    cudaStream_t stream_ = nullptr;
    std::vector<cudaEvent_t> marks_;
};

}  // namespace myofield::gpu
