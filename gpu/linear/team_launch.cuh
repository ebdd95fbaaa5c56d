#pragma once

#include <vector>

#include "gpu/linear/block_team.cuh"
#include "gpu/linear/shared_copy.cuh"
#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/memory.cuh"

namespace myofield::gpu {

template <class Job>
struct Wave {
    Job* jobs;
    const Seat* seats;  ///< one for each block
};

/// A Job has a `system`, a `result`, and `run(team)`, which gives the result.
template <class Job>
__global__ void __launch_bounds__(teamThreads, 2) teamKernel(Wave<Job> wave) {
    const Seat& seat = copyToShared(wave.seats[blockIdx.x]);
    const Job& job = copyToShared(wave.jobs[seat.job]);
    BlockTeam team(job.system, seat);
    const auto result = job.run(team);
    if (team.leads()) wave.jobs[seat.job].result = result;
}

/// Runs each job on a team of its own, as many at a time as the device holds. A team's size
/// depends on its job alone, and so does the result.
template <class Job>
void runTeams(std::vector<Job>& jobs) {
    constexpr int rowsPerBlock = 2 * teamThreads;
    const auto kernel = teamKernel<Job>;
    constexpr std::size_t counterSpacing = 32;  // a cache line each
    const int capacity = residentBlocks(kernel, teamThreads);
    const auto teamSize = [&](const Job& job) {
        return std::min(capacity, static_cast<int>(blocksFor(job.system.rows, rowsPerBlock)));
    };
    std::size_t blocks = 0;
    for (const Job& job : jobs) blocks += teamSize(job);
    DeviceBuffer<unsigned> arrivals(jobs.size() * counterSpacing);
    arrivals.zero();
    const DeviceBuffer<double> partials(2 * solve::maxSums * blocks);

    std::vector<Seat> seats;
    std::vector<int> waveStarts{0};
    for (int job = 0; job < std::ssize(jobs); ++job) {
        const int size = teamSize(jobs[job]);
        const int first = static_cast<int>(seats.size());
        if (first + size - waveStarts.back() > capacity) waveStarts.push_back(first);
        for (int rank = 0; rank < size; ++rank) {
            seats.push_back({job, rank, size, arrivals.data() + job * counterSpacing,
                             partials.data() + 2 * solve::maxSums * first});
        }
    }
    waveStarts.push_back(static_cast<int>(seats.size()));

    const DeviceBuffer<Job> deviceJobs(jobs);
    const DeviceBuffer<Seat> deviceSeats(seats);
    for (std::size_t i = 0; i + 1 < waveStarts.size(); ++i) {
        launchCooperative(kernel, waveStarts[i + 1] - waveStarts[i], teamThreads, 0,
                          Wave<Job>{deviceJobs.data(), deviceSeats.data() + waveStarts[i]},
                          "solving linear systems");
    }
    deviceJobs.download(jobs);
}

}  // namespace myofield::gpu
