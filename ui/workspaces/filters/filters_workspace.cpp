#include "ui/model/workspace.hpp"
#include "ui/widgets/canvas/scene.hpp"
#include "ui/widgets/check_box.hpp"
#include "ui/widgets/fields.hpp"
#include "ui/widgets/parameter_form.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/workspaces/filters/filter_request.hpp"
#include "ui/workspaces/filters/split_view.hpp"

namespace myofield::ui {
namespace {

ParameterSet offeredParameters(const filters::Filter& filter) {
    ParameterSet offered;
    for (Parameter parameter : filter.defaults.all()) {
        if (parameter.name == "colour") continue;  // a stack is grey
        // One curve for a whole MR image spends most of its greys on the noise in the air.
        if (filter.name == "equalize" && parameter.name == "method") {
            parameter.value = parameter.defaultValue =
                static_cast<int>(filters::EqualiseOptions::Method::Adaptive);
        }
        offered.add(std::move(parameter));
    }
    return offered;
}

/// Filters the whole stack again whenever a value changes, and shows it beside the original.
class FiltersWorkspace final : public Workspace {
public:
    explicit FiltersWorkspace(Session& session);

    void paintImage(const Scene& scene) override;
    void paintOverlay(const Scene& scene) override { split_->paintLine(scene); }
    std::vector<Export> exports() override;
    TimedJob timedJob() override { return request().timedJob(); }

protected:
    void showEvent(QShowEvent* /*event*/) override {
        if (!preview_) refilter();
    }

private:
    void layOut();
    QCheckBox* useBox(const QString& text, const QString& tip);
    FilterRequest request() const;
    void startOver();
    void refilter();
    void present(const FilterPreview& preview);
    void useResult();
    void refresh();

    SplitView* split_;
    ChoiceField* choice_ = new ChoiceField("Filter");
    QLabel* purpose_ = note();
    QLabel* coding_ = plainLabel({});
    QLabel* outcome_ = note();
    QCheckBox* forDisplay_ = useBox("Show in every tab", "Only the display changes");
    QCheckBox* forSolvers_ = useBox(
        "Let the solvers use it",
        "Segmentation and tracking read the flattened images; the originals stay as they are");
    std::vector<ParameterForm*> forms_;
    std::optional<FilterPreview> preview_;  ///< of the chosen filter; it may lag behind the values
    JobRunner previews_;
};

FiltersWorkspace::FiltersWorkspace(Session& session) : Workspace(session) {
    auto split = std::make_unique<SplitView>();
    split_ = split.get();
    addTool(std::move(split));
    layOut();
    connect(choice_, &QComboBox::currentIndexChanged, this, &FiltersWorkspace::startOver);
    connect(&session.document, &Document::stackChanged, this, [this] {
        split_->centre();
        startOver();
    });
    connect(&previews_, &JobRunner::failed, this, [this](const QString& message) {
        preview_.reset();
        refresh();
        session_.say(message, Session::Tone::Failure);
    });
    refresh();
}

void FiltersWorkspace::layOut() {
    coding_->setObjectName("Coding");
    outcome_->setObjectName("Filter outcome");
    QVBoxLayout* layout = column(this);
    layout->addWidget(heading("Filter"));
    layout->addWidget(choice_);
    layout->addWidget(purpose_);
    for (const filters::Filter& filter : filters::catalogue()) {
        choice_->addItem(qt(filter.title));

        forms_.push_back(new ParameterForm(session_.document, "filter-" + filter.name,
                                           offeredParameters(filter)));
        connect(forms_.back(), &ParameterForm::changed, this, &FiltersWorkspace::refilter);
        layout->addWidget(forms_.back());
    }
    layout->addWidget(forDisplay_);
    layout->addWidget(forSolvers_);
    layout->addWidget(coding_);
    layout->addWidget(outcome_);
    layout->addStretch();
    layout->addWidget(
        button("Save the result", "save", [this] { session_.save(exports().front()); }));
}

QCheckBox* FiltersWorkspace::useBox(const QString& text, const QString& tip) {
    auto* box = checkBox(text);
    box->setToolTip(plainTip(tip));
    connect(box, &QCheckBox::clicked, this, &FiltersWorkspace::useResult);
    return box;
}

FilterRequest FiltersWorkspace::request() const {
    const filters::Filter& filter = filters::catalogue()[choice_->currentIndex()];
    FilterRequest request{&filter, filter.defaults, session_.document.stack()};
    request.values.setFromJson(forms_[choice_->currentIndex()]->values().toJson());
    return request;
}

void FiltersWorkspace::startOver() {
    preview_.reset();
    refresh();
    refilter();
    Q_EMIT session_.workspaceChanged();
}

void FiltersWorkspace::refilter() {
    previews_.cancel();
    if (!isVisible()) {
        preview_.reset();
        return refresh();
    }
    outcome_->setText("Filtering…");
    previews_.setBackendChoice(session_.jobs.backendChoice());
    previews_.start({"Filtering", [this, asked = request()](const JobContext& job) -> Delivery {
                         return [this, preview = asked.preview(job.backend, job.control)] {
                             present(preview);
                         };
                     }});
}

void FiltersWorkspace::present(const FilterPreview& preview) {
    preview_ = preview;
    session_.sayWarnings(preview.summary);
    refresh();
    useResult();
}

/// Hands the result over, or takes it back, as the chosen filter's box says.
void FiltersWorkspace::useResult() {
    const FilterRequest asked = request();
    if (asked.is("equalize")) {
        const std::shared_ptr<const Volume<float>> pixels(preview_->stack,
                                                          &preview_->stack->pixels);
        session_.view.substitutePicture(forDisplay_->isChecked() ? pixels : nullptr,
                                        "Equalised for display");
    } else if (asked.is("homomorphic")) {
        session_.document.substituteSolverStack(
            forSolvers_->isChecked() ? preview_->stack : nullptr, "Solvers use flattened images");
    }
}

void FiltersWorkspace::refresh() {
    const FilterRequest asked = request();
    purpose_->setText(qt(asked.filter->purpose));
    for (int i = 0; i < std::ssize(forms_); ++i)
        forms_[i]->setVisible(i == choice_->currentIndex());
    const auto showBox = [&](QCheckBox* box, const char* filter, const QString& inUse) {
        box->setVisible(asked.is(filter));
        box->setEnabled(preview_.has_value());
        box->setChecked(!inUse.isEmpty());
    };
    showBox(forDisplay_, "equalize", session_.view.pictureNote());
    showBox(forSolvers_, "homomorphic", session_.document.solverNote());
    coding_->setText(preview_ ? preview_->coding : QString());
    coding_->setVisible(asked.is("dct-encode"));
    outcome_->setText(preview_ ? QString("%1 in %2 on %3")
                                     .arg(qt(toText(asked.stack->pixels.extent())),
                                          durationText(preview_->summary.seconds),
                                          qt(preview_->summary.device))
                               : QString());
    Q_EMIT session_.repaintNeeded();
}

void FiltersWorkspace::paintImage(const Scene& scene) {
    const DisplayWindow window = session_.view.window();
    const QImage before = greyPicture(scene.stack.pixels.frame(scene.slice, scene.phase), window);
    split_->paintPictures(scene, before,
                          preview_
                              ? greyPicture(preview_->stack->pixels.frame(scene.slice, scene.phase),
                                            preview_->window.value_or(window))
                              : before);
}

std::vector<Export> FiltersWorkspace::exports() {
    const auto writer = [this](void (FilterRequest::*write)(const std::string&) const) {
        return [this, write]() -> Export::Writer { return std::bind_front(write, request()); };
    };
    std::vector<Export> offered{{"Filtered (NIfTI)", ".nii.gz", writer(&FilterRequest::writeImage)},
                                {"Filtered (TIFF)", ".tif", writer(&FilterRequest::writeImage)}};
    if (request().is("dct-encode")) {
        offered.insert(offered.begin(),
                       {"Coded (DCT)", ".dct", writer(&FilterRequest::writeCoded)});
    }
    return offered;
}

const Registry<WorkspaceEntry>::Add filtersEntry(
    {"filters", "Filters", "filters", 40,
     [](Session& session) { return std::make_unique<FiltersWorkspace>(session); }});

}  // namespace
}  // namespace myofield::ui
