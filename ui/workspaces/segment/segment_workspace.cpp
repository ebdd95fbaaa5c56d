#include "ui/workspaces/segment/segment_workspace.hpp"

#include "core/base/masks.hpp"
#include "core/base/structures.hpp"
#include "core/heart/analysis/learned/proposal.hpp"
#include "core/methods/network/model.hpp"
#include "core/methods/segment/proposal.hpp"
#include "core/methods/segment/slice_update.hpp"
#include "ui/model/edit.hpp"
#include "ui/model/project/layer_exports.hpp"
#include "ui/widgets/canvas/drawing_tools.hpp"
#include "ui/widgets/canvas/scene.hpp"
#include "ui/widgets/fields.hpp"
#include "ui/widgets/parameter_form.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/run_controls.hpp"
#include "ui/widgets/theme.hpp"
#include "ui/workspaces/segment/segment_tools.hpp"

namespace myofield::ui {
namespace {

constexpr QColor maskColour = colours::myocardium;

const Registry<WorkspaceEntry>::Add segmentEntry(
    {"segment", "Segment", "freehand", 20,
     [](Session& session) { return std::make_unique<SegmentWorkspace>(session); }});

/// The chosen method and prior, as parameters that the project keeps. A prior's index is its label.
ParameterSet methodChoice() {
    Parameter method{.name = "method", .kind = Parameter::Kind::Choice};
    for (const SegmentationMethod& entry : Registry<SegmentationMethod>::all()) {
        method.maximum = static_cast<double>(method.choices.size());
        if (entry.name == "phase-field") method.value = method.maximum;
        method.choices.push_back(entry.name);
    }
    Parameter prior{.name = "prior",
                    .maximum = labelTable.size(),
                    .choices = {"none"},
                    .kind = Parameter::Kind::Choice};
    for (const LabelInfo& info : labelTable) prior.choices.emplace_back(info.key);
    ParameterSet choice;
    choice.add(std::move(method));
    choice.add(std::move(prior));
    return choice;
}

bool maskEquals(const LabelVolume& mask, int phase, const SegmentationFrame& frame) {
    return !mask.empty() && std::ranges::all_of(frame.slices, [&](int slice) {
        return std::ranges::equal(mask.frame(slice, phase), threshold(frame.field.frame(slice)));
    });
}

QString maskSizeText(const Document& document, int shownSlice, int phase) {
    const LabelVolume& mask = document.volume(Layer::Mask);
    if (mask.empty()) return {};
    const Geometry& geometry = document.stack()->geometry;
    double ml = 0;
    int slices = 0;
    double area = 0;
    for (int slice = 0; slice < mask.slices(); ++slice) {
        const auto pixels = static_cast<double>(countInside(mask.frame(slice, phase).values()));
        ml += pixels * geometry.voxelMl(slice);
        slices += pixels > 0;
        if (slice == shownSlice) area = pixels * geometry.spacing.x * geometry.spacing.y / 100;
    }
    if (slices == 0) return {};
    const QString here = QString("%1 cm² in this slice").arg(area, 0, 'f', 1);
    return slices == 1 ? here
                       : here + QString(", %1 ml in %2 slices").arg(ml, 0, 'f', 1).arg(slices);
}

}  // namespace

SegmentWorkspace::SegmentWorkspace(Session& session)
    : Workspace(session),
      methods_(new ChoiceField("Method")),
      priors_(new ChoiceField("Prior")),
      help_(note()),
      size_(plainLabel({})),
      outcome_(note()),
      extensions_(column()),
      forms_(column()) {
    for (auto& tool :
         segmentTools(session, std::bind_front(&SegmentWorkspace::solveAgainAfter, this))) {
        addTool(std::move(tool));
    }
    outcome_->setObjectName("Outcome");
    QVBoxLayout* layout = column(this);
    layout->addWidget(heading("Method"));
    layout->addWidget(methods_);
    layout->addWidget(help_);
    QHBoxLayout* priorRow = row();
    priorRow->addWidget(plainLabel("Prior", "muted"));
    priorRow->addWidget(priors_, 1);
    layout->addLayout(priorRow);
    layout->addWidget(
        new RunControls(session, "Segment", [this] { return makeJob(preparedRequest()); }));
    layout->addWidget(size_);
    layout->addWidget(outcome_);
    layout->addLayout(extensions_);
    layout->addWidget(heading("Parameters"));
    layout->addLayout(forms_);
    layout->addStretch();
    layout->addWidget(button("Clear this phase", "trash", [this] { clearPhase(session_); }));

    const auto& methods = Registry<SegmentationMethod>::all();
    for (const SegmentationMethod& method : methods)
        methods_->addItem(qt(method.title), qt(method.name));
    priors_->addItem("Your marks alone");
    for (const LabelInfo& info : labelTable) priors_->addItem(QString("The model's ") + info.name);
    priors_->setToolTip("The model that the Analyse tab uses can propose the structure");
    const auto showKeptMethod = [this] {
        const ParameterSet kept = session_.document.parameters("segment", methodChoice());
        const QSignalBlocker onlyShown(priors_);
        priors_->setCurrentIndex(static_cast<int>(kept.get("prior")));
        methods_->setCurrentIndex(static_cast<int>(kept.get("method")));
    };
    const auto keepChoice = [this] {
        ParameterSet choice = methodChoice();
        choice.set("method", methods_->currentIndex());
        choice.set("prior", priors_->currentIndex());
        session_.document.setParameters("segment", choice);
    };
    showKeptMethod();
    connect(&session.document, &Document::parametersRestored, this, showKeptMethod);
    choose(methods.at(methods_->currentIndex()));
    connect(methods_, &QComboBox::currentIndexChanged, this, [=, this, &methods](int index) {
        keepChoice();
        session_.attempt([&] { choose(methods.at(index)); });
        matchShapesToPrior();
        Q_EMIT session_.workspaceChanged();
    });
    connect(priors_, &QComboBox::currentIndexChanged, this, [=, this] {
        keepChoice();
        matchShapesToPrior();
        Q_EMIT session_.workspaceChanged();
    });

    connect(&session.view, &ViewState::frameChanged, this, &SegmentWorkspace::refresh);
    connect(&session.document, &Document::edited, this, [this] {
        maskIsLast_ = last_.frame &&
                      maskEquals(session_.document.volume(Layer::Mask), last_.phase, *last_.frame);
        refresh();
    });
    connect(&session.document, &Document::stackChanged, this, [this] {
        last_ = {};
        lastRequest_.reset();
        lastResult_.reset();
        outcome_->clear();
        refresh();
    });
}

// The extensions refer to this object's members, so they go first.
SegmentWorkspace::~SegmentWorkspace() {
    page_ = {};
    for (const auto& [name, page] : pages_) delete page.extension;
}

void SegmentWorkspace::choose(const SegmentationMethod& method) {
    const auto showPage = [this](bool shown) {
        if (page_.form != nullptr) page_.form->setVisible(shown);
        if (page_.extension != nullptr) page_.extension->setVisible(shown);
    };
    showPage(false);
    Page& page = pages_[method.name];
    if (page.method == nullptr) {
        page.method = &method;
        page.form = new ParameterForm(session_.document, method.name, method.parameters);
        forms_->addWidget(page.form);
        connect(page.form, &ParameterForm::changed, this, [this, &page] {
            if (running_ == page.method) session_.jobs.retune(page.form->values());
            refresh();
        });
        page_ = page;
        if (const auto* entry = Registry<MethodExtensionEntry>::find(method.name)) {
            page.extension = entry->make(*this).release();
            extensions_->addWidget(page.extension);
        }
    }
    page_ = page;
    showPage(true);
    help_->setText(qt(method.help));
    refresh();
}

std::optional<Label> SegmentWorkspace::priorLabel() const {
    if (priors_->currentIndex() <= 0) return std::nullopt;
    return static_cast<Label>(priors_->currentIndex());
}

void SegmentWorkspace::matchShapesToPrior() {
    if (const auto label = priorLabel()) setParameters(withShapesFor(*label, parameters()));
}

std::function<SegmentationRequest(SegmentationRequest, const Backend&)>
SegmentWorkspace::priorAdder() const {
    return [label = priorLabel(), choice = session_.document.work().model](
               SegmentationRequest request, const Backend& backend) {
        if (!label || !request.probability.empty()) return request;
        const auto model = network::chooseModel(choice);
        if (!model) fail("this prior needs a model: choose one under Options in the Analyse tab");
        Volume<float> probability =
            analysis::probabilityOf(*request.stack, *model, *label, request.phase, backend);
        return withProposal(std::move(request), *label, std::move(probability));
    };
}

void SegmentWorkspace::refresh() {
    size_->setText(maskSizeText(session_.document, session_.view.slice(), session_.view.phase()));
    for (QLabel* label : {size_, outcome_}) label->setVisible(!label->text().isEmpty());
    if (page_.extension != nullptr) page_.extension->refresh();
}

SegmentationRequest SegmentWorkspace::request() const {
    return {session_.document.solverStack(), session_.view.phase(), session_.document.marks()};
}

SegmentationRequest SegmentWorkspace::preparedRequest() const {
    SegmentationRequest prepared = request();
    if (page_.extension != nullptr) page_.extension->prepare(prepared);
    priorLabel() ? validateParts(prepared) : validate(prepared);
    return prepared;
}

std::shared_ptr<const SegmentationFrame> SegmentWorkspace::frame() const {
    if (live_.frame && live_.phase == session_.view.phase()) return live_.frame;
    const bool current = maskIsLast_ && lastStack_ == session_.document.stack().get();
    return current && last_.phase == session_.view.phase() ? last_.frame : nullptr;
}

const Json& SegmentWorkspace::details() const {
    static const Json none = Json::object();
    return lastResult_ ? lastResult_->details : none;
}

const ParameterSet& SegmentWorkspace::parameters() const {
    return page_.form->values();
}

void SegmentWorkspace::setParameters(const ParameterSet& values) {
    page_.form->setValues(values);
}

void SegmentWorkspace::run(const std::string& method, SegmentationRequest request) {
    methods_->setCurrentIndex(methods_->findData(qt(segmentationMethod(method).name)));
    session_.jobs.start(makeJob(std::move(request)));
}

Job SegmentWorkspace::makeJob(SegmentationRequest request) {
    session_.jobs.cancel();
    session_.view.setPlaying(false);
    running_ = page_.method;
    const auto work = [this, method = page_.method, values = parameters(), addPrior = priorAdder(),
                       request = std::move(request)](const JobContext& context) {
        const auto asked =
            std::make_shared<const SegmentationRequest>(addPrior(request, context.backend));
        const int phase = asked->phase;
        const auto preview = [&](SegmentationFrame frame) {
            context.show(
                [this, phase, shown = std::make_shared<SegmentationFrame>(std::move(frame))] {
                    live_ = {shown, phase};
                    outcome_->setText(QString("Step %1").arg(shown->steps));
                    refresh();
                });
        };
        return [this, method, asked,
                result = std::make_shared<SegmentationResult>(
                    method->solve(*asked, values, context.backend, context.control, preview))] {
            lastRequest_ = asked;
            lastMethod_ = method;
            accept(result, asked->phase, result->frame.slices);
        };
    };
    return {"Segmenting", work, [this] { endRun(); }};
}

void SegmentWorkspace::solveAgainAfter(const Mark& stroke) {
    const LabelVolume& mask = session_.document.volume(Layer::Mask);
    const bool otherJob = session_.jobs.busy() && stroked_.empty();
    if (!page_.method->sliceBySlice || otherJob || stroke.phase != session_.view.phase() ||
        mask.empty() || countInside(mask.frame(stroke.slice, stroke.phase).values()) == 0) {
        return;
    }
    SegmentationRequest asked = request();
    const bool continues =
        lastRequest_ && lastMethod_ == page_.method && lastRequest_->phase == asked.phase;
    if (continues) {
        asked.start = lastRequest_->start;
        asked.probability = lastRequest_->probability;
        asked.proposed = lastRequest_->proposed;
    }
    std::vector<int> slices = stroked_;
    slices.push_back(stroke.slice);
    asked = onlySlices(std::move(asked), slices);
    if (seededSlices(asked).empty()) return;
    if (page_.extension != nullptr) page_.extension->prepare(asked);

    const auto work = [this, method = page_.method, values = parameters(), asked = std::move(asked),
                       earlier = continues && frame() ? lastResult_
                                                      : nullptr](const JobContext& context) {
        context.control.setWatchInterval(0);
        auto update = std::make_shared<SegmentationResult>(
            method->solve(asked, values, context.backend, context.control, {}));
        const std::vector<int> solved = update->frame.slices;
        if (earlier) keepOtherSlices(*earlier, *update);
        return [this, update, solved, phase = asked.phase] { accept(update, phase, solved); };
    };
    session_.jobs.start({"Segmenting", work, [this] { endRun(); }});
    running_ = page_.method;
    stroked_ = std::move(slices);
}

void SegmentWorkspace::endRun() {
    running_ = nullptr;
    stroked_.clear();
    live_ = {};
    outcome_->clear();
    refresh();
}

void SegmentWorkspace::accept(const std::shared_ptr<const SegmentationResult>& result, int phase,
                              const std::vector<int>& slices) {
    outcome_->setText(describeRun(result->summary));
    session_.sayWarnings(result->summary);
    if (result->summary.outcome != Outcome::Diverged) {
        last_ = {{result, &result->frame}, phase};
        lastStack_ = session_.document.stack().get();
        lastResult_ = result;
        Edit edit(session_.document, "segmentation");
        for (const int slice : slices) {
            edit.setFrame(Layer::Mask, slice, phase, threshold(result->frame.field.frame(slice)));
        }
        edit.commit();
        maskIsLast_ = true;
    }
    refresh();
}

TimedJob SegmentWorkspace::timedJob() {
    const SegmentationRequest prepared = preparedRequest();
    const auto seeded = seededSlices(prepared).size();
    const QString origin = priorLabel()
                               ? "the model's prior"
                               : QString("%1 slice%2").arg(seeded).arg(seeded == 1 ? "" : "s");
    return {qt(page_.method->title) + ", from " + origin,
            [method = page_.method, values = parameters(), prepared, addPrior = priorAdder()](
                const Backend& backend, RunControl& control) {
                const SegmentationResult result =
                    method->solve(addPrior(prepared, backend), values, backend, control, {});
                return Trial{result.summary, threshold(result.frame.field)};
            },
            diceAgreement};
}

void SegmentWorkspace::paintOverlay(const Scene& scene) {
    if (page_.extension == nullptr || !page_.extension->paintResult(scene)) {
        const auto shown = frame();
        const LabelVolume& mask = session_.document.volume(Layer::Mask);
        if (shown && std::ranges::binary_search(shown->slices, scene.slice)) {
            scene.drawField(shown->field.frame(scene.slice), maskColour);
        } else if (!mask.empty()) {
            scene.drawMask(mask.frame(scene.slice, scene.phase), maskColour);
        }
    }
    for (const Mark& mark : session_.document.marks())
        paintMark(scene, mark, markColour(mark.kind));
}

QWidget* SegmentWorkspace::centralView() {
    return page_.extension != nullptr ? page_.extension->centralView() : nullptr;
}

QString SegmentWorkspace::nextStep() const {
    const Document& document = session_.document;
    if (running() || last_.frame || !document.volume(Layer::Mask).empty()) return {};
    if (priorLabel()) return "Press Segment";
    return document.marks().empty() ? "Click inside the structure to place a seed"
                                    : "Press Segment, or seed more slices first";
}

std::vector<Export> SegmentWorkspace::exports() {
    std::vector<Export> all = layerExports(session_, Layer::Mask);
    if (page_.extension != nullptr) {
        std::ranges::move(page_.extension->exports(), std::back_inserter(all));
    }
    return all;
}

}  // namespace myofield::ui
