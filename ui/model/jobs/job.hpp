#pragma once

#include <QString>

#include <any>
#include <concepts>
#include <functional>

#include "core/compute/run_control.hpp"
#include "core/compute/summary.hpp"

namespace myofield::ui {

/// Carries something from the worker to the window: made on the worker, called on the GUI thread.
using Delivery = std::function<void()>;

/// What a job has on its worker thread.
struct JobContext {
    const Backend& backend;
    RunControl& control;
    /// Overwrites the "latest frame", which the window takes at display rate. Never waits.
    std::function<void(Delivery)> show;
    /// The share done, from 0 to 1, for jobs that know it.
    std::function<void(double)> progress;
};

struct Job {
    QString title;  ///< "Segmenting"
    /// Runs on the worker, so it reads only what it captured by value. What it returns is called
    /// unless the job was cancelled. What it throws is shown to the user.
    std::function<Delivery(const JobContext&)> work;
    /// Optional. Called on the GUI thread however the job ends, before its result: drop previews.
    std::function<void()> ended;
};

/// One timed run, for the timings panel.
struct Trial {
    Summary summary;
    std::any result;
};

/// The work that the timings panel runs on two back ends. Both functions run on the worker.
struct TimedJob {
    QString title;  ///< "Phase field, 3 slices"
    std::function<Trial(const Backend&, RunControl&)> run;
    /// How well two results agree, as in "Dice 0.9993".
    std::function<QString(const std::any&, const std::any&)> agreement;
};

/// An agreement for results that are LabelVolumes: the Dice of the label that agrees least.
QString diceAgreement(const std::any& first, const std::any& second);
/// "Converged in 31 ms on NVIDIA H100".
QString describeRun(const Summary& summary);
QString durationText(double seconds);

/// A file that the user can ask for.
struct Export {
    /// Runs on a worker, and must leave no partial file.
    class Writer {
    public:
        using Warnings = std::vector<std::string>;

        /// `write` takes the path, and returns its warnings or nothing.
        template <std::invocable<const std::string&> Write>
        Writer(Write write)
            : write_([write = std::move(write)](const std::string& path) mutable {
                  if constexpr (std::is_void_v<decltype(write(path))>) {
                      write(path);
                      return Warnings();
                  } else {
                      return write(path);
                  }
              }) {}

        Warnings operator()(const std::string& path) const { return write_(path); }

    private:
        std::function<Warnings(const std::string&)> write_;
    };

    QString title;   ///< "Mask (NIfTI)"
    QString suffix;  ///< ".nii.gz"
    /// Copies what is to be written, on the GUI thread. It throws an Error that says what to do
    /// first if there is nothing to write.
    std::function<Writer()> prepare;
};

}  // namespace myofield::ui
