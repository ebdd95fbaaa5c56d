#pragma once

#include <QWidget>

#include "core/base/registry.hpp"
#include "core/methods/segment/segmentation.hpp"
#include "ui/model/session.hpp"

namespace myofield::ui {

struct Scene;

/// The segmentation workspace, as the extension of a method sees it.
class SegmentHost {
public:
    virtual ~SegmentHost() = default;

    virtual Session& session() = 0;
    /// The solver stack, the phase on show and the marks. Results go to Layer::Mask.
    virtual SegmentationRequest request() const = 0;
    /// The running solver's latest state, or else the last result while the mask still equals it.
    /// Null if there is neither, or if it belongs to another phase than the one on show.
    virtual std::shared_ptr<const SegmentationFrame> frame() const = 0;
    /// The details of the last result.
    virtual const Json& details() const = 0;
    virtual bool running() const = 0;
    /// Chooses that method in the panel, and runs it on `request` with its form's values.
    virtual void run(const std::string& method, SegmentationRequest request) = 0;
    /// Shows new values in the form of the chosen method.
    virtual void setParameters(const ParameterSet& values) = 0;
    virtual const ParameterSet& parameters() const = 0;
};

/// What one method adds to the segmentation workspace. The widget itself goes into the side panel,
/// under the run controls. Edits to the form during a run always go to RunControl::retune.
class MethodExtension : public QWidget {
public:
    /// Shown in place of the canvas; it may hold a Canvas. The extension keeps it. Emit
    /// Session::workspaceChanged when the answer changes.
    virtual QWidget* centralView() { return nullptr; }
    /// Completes a request before it runs or is timed. It may throw an Error.
    virtual void prepare(SegmentationRequest&) {}
    /// The host's frame(), the mask or the phase on show changed.
    virtual void refresh() {}
    /// Paints in place of the usual field and contour if it returns true. Marks go on top.
    virtual bool paintResult(const Scene&) { return false; }
    virtual std::vector<Export> exports() { return {}; }
};

/// Each extension adds one to Registry<MethodExtensionEntry>. It is made when first chosen.
struct MethodExtensionEntry {
    std::string name;  ///< the SegmentationMethod's
    std::function<std::unique_ptr<MethodExtension>(SegmentHost&)> make;
};

}  // namespace myofield::ui
