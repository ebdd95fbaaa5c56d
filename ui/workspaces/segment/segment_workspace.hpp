#pragma once

#include <map>

#include "ui/model/workspace.hpp"
#include "ui/workspaces/segment/method_extension.hpp"

class QBoxLayout;
class QComboBox;
class QLabel;

namespace myofield::ui {

class ParameterForm;

/// Finds one object with any registered SegmentationMethod.
class SegmentWorkspace : public Workspace, public SegmentHost {
public:
    explicit SegmentWorkspace(Session& session);
    ~SegmentWorkspace() override;

    void paintOverlay(const Scene& scene) override;
    QWidget* centralView() override;
    QString nextStep() const override;
    std::vector<Export> exports() override;
    TimedJob timedJob() override;

    Session& session() override { return session_; }
    SegmentationRequest request() const override;
    std::shared_ptr<const SegmentationFrame> frame() const override;
    const Json& details() const override;
    bool running() const override { return running_ != nullptr; }
    void run(const std::string& method, SegmentationRequest request) override;
    void setParameters(const ParameterSet& values) override;
    const ParameterSet& parameters() const override;

private:
    /// What the panel shows for one method.
    struct Page {
        const SegmentationMethod* method = nullptr;
        ParameterForm* form = nullptr;
        MethodExtension* extension = nullptr;  ///< optional
    };

    /// A solver's state, and the phase that it belongs to.
    struct State {
        std::shared_ptr<const SegmentationFrame> frame;
        int phase = 0;
    };

    void choose(const SegmentationMethod& method);
    /// The label whose probability the network is to give as the prior, if any.
    std::optional<Label> priorLabel() const;
    void matchShapesToPrior();
    /// Adds the chosen prior to a request that has none. It may be called on the worker.
    std::function<SegmentationRequest(SegmentationRequest, const Backend&)> priorAdder() const;
    SegmentationRequest preparedRequest() const;
    Job makeJob(SegmentationRequest request);
    void solveAgainAfter(const Mark& stroke);
    /// Only `slices` of the result go into the mask.
    void accept(const std::shared_ptr<const SegmentationResult>& result, int phase,
                const std::vector<int>& slices);
    void endRun();
    void refresh();

    QComboBox* methods_;
    QComboBox* priors_;
    QLabel* help_;
    QLabel* size_;
    QLabel* outcome_;
    QBoxLayout* extensions_;
    QBoxLayout* forms_;
    std::map<std::string, Page> pages_;
    Page page_;

    const SegmentationMethod* running_ = nullptr;
    State live_;
    State last_;
    const Stack* lastStack_ = nullptr;
    bool maskIsLast_ = false;
    /// What the last whole run was asked, whose start and prior map still hold after a stroke.
    std::shared_ptr<const SegmentationRequest> lastRequest_;
    const SegmentationMethod* lastMethod_ = nullptr;
    std::shared_ptr<const SegmentationResult> lastResult_;
    std::vector<int> stroked_;  ///< the slices that are being solved again
};

}  // namespace myofield::ui
