#pragma once

#include "core/base/stack.hpp"
#include "core/methods/filters/catalogue.hpp"
#include "ui/model/jobs/job.hpp"
#include "ui/model/pictures.hpp"

namespace myofield::ui {

/// A filtered stack, ready to be shown.
struct FilterPreview {
    std::shared_ptr<const Stack> stack;
    /// Unset where the result is in the original's units, and so follows the reader's window.
    std::optional<DisplayWindow> window;
    Summary summary;
    QString coding;  ///< the DCT's size and PSNR
};

/// One filter with its values, on one stack. Copies may go to any thread.
struct FilterRequest {
    const filters::Filter* filter = nullptr;
    ParameterSet values;
    std::shared_ptr<const Stack> stack;

    bool is(std::string_view name) const { return filter->name == name; }
    FilterPreview preview(const Backend& backend, RunControl& control) const;
    TimedJob timedJob() const;
    /// The same file as the command line writes.
    void writeImage(const std::string& path) const;
    void writeCoded(const std::string& path) const;
};

}  // namespace myofield::ui
