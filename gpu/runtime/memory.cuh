#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "gpu/runtime/check.cuh"

namespace myofield::gpu {

/// From a pool that keeps freed memory, so that a second solve allocates in microseconds.
void* allocate(std::size_t bytes);
void release(void* memory, std::size_t bytes) noexcept;

/// Both return when the copy is done, and count its time as transfer time.
void copyToDevice(void* device, const void* host, std::size_t bytes);
void copyToHost(void* host, const void* device, std::size_t bytes);

// What the module reports through GpuDevice.
void preparePool();
double transferSeconds();
std::size_t takePeakBytes();
void limitMemory(std::size_t bytes);

/// An array in device memory, uninitialised unless made from host values.
template <class T>
class DeviceBuffer {
public:
    DeviceBuffer() = default;
    explicit DeviceBuffer(std::size_t count)
        : data_(static_cast<T*>(allocate(count * sizeof(T)))), count_(count) {}
    explicit DeviceBuffer(std::span<const T> values) : DeviceBuffer(values.size()) {
        upload(values);
    }
    DeviceBuffer(DeviceBuffer&& other) noexcept { *this = std::move(other); }
    DeviceBuffer& operator=(DeviceBuffer&& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(count_, other.count_);
        return *this;
    }
    ~DeviceBuffer() { release(data_, bytes()); }

    T* data() const { return data_; }
    std::size_t size() const { return count_; }
    std::size_t bytes() const { return count_ * sizeof(T); }

    void zero() {
        if (count_ > 0) check(cudaMemsetAsync(data_, 0, bytes()), "clearing memory");
    }
    void upload(std::span<const T> values, std::size_t first = 0) {
        copyToDevice(data_ + first, values.data(), values.size_bytes());
    }
    void download(std::span<T> values, std::size_t first = 0) const {
        copyToHost(values.data(), data_ + first, values.size_bytes());
    }
    std::vector<T> download() const {
        std::vector<T> values(count_);
        download(values);
        return values;
    }

private:
    T* data_ = nullptr;
    std::size_t count_ = 0;
};

}  // namespace myofield::gpu
