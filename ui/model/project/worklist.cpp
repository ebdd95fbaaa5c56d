#include "ui/model/project/worklist.hpp"

#include "core/base/error.hpp"
#include "ui/model/wording.hpp"

namespace myofield::ui {

Worklist::Worklist(Session& session) : session_(session) {
    connect(&session.document, &Document::saved, this, &Worklist::updateTable);
    connect(&session.document, &Document::studyChanged, this, &Worklist::changed);
    connect(&updater_, &JobRunner::failed, this, [this](const QString& cause) {
        session_.say("The project is saved, but the cohort's table is not updated: " + cause +
                         ". The next batch measures it.",
                     Session::Tone::Warning);
    });
}

void Worklist::show(std::vector<cohort::WorklistItem> items) {
    items_ = std::move(items);
    Q_EMIT shown();
    Q_EMIT changed();
}

int Worklist::current() const {
    const std::string path = session_.document.projectPath.toStdString();
    const auto found = std::ranges::find(items_, path, &cohort::WorklistItem::project);
    return path.empty() || found == items_.end() ? -1 : static_cast<int>(found - items_.begin());
}

int Worklist::next() const {
    const int open = current();
    const auto count = static_cast<int>(items_.size());
    for (int step = 1; step <= count; ++step) {
        const int place = (open + step) % count;
        const cohort::WorklistItem& item = items_[place];
        if (place != open && !item.project.empty() && !item.reviewed() && !updating(item))
            return place;
    }
    return -1;
}

bool Worklist::updating(const cohort::WorklistItem& item) const {
    return updating_.contains(item.project);
}

void Worklist::updateTable() {
    const std::string project = session_.document.projectPath.toStdString();
    const std::optional<std::string> results = cohort::resultsKeeping(project);
    if (!results) return;
    const auto run = [this, project, results,
                      study = session_.document.study()](const JobContext& context) -> Delivery {
        const std::vector<std::string> warnings =
            cohort::updateResults(project, study, context.backend);
        return [this, warnings, fresh = cohort::readWorklist(*results)] {
            if (!warnings.empty()) session_.say(qt(join(warnings, "\n")), Session::Tone::Warning);
            takeRows(fresh);
        };
    };
    updating_.insert(project);
    updater_.setBackendChoice(session_.jobs.backendChoice());
    updater_.enqueue({"Updating the table", run, [this, project] {
                          updating_.extract(project);
                          Q_EMIT changed();
                      }});
    Q_EMIT changed();
}

void Worklist::takeRows(const std::vector<cohort::WorklistItem>& fresh) {
    std::map<std::string, const cohort::Record*> records;
    for (const cohort::WorklistItem& item : fresh) {
        if (!item.project.empty()) records[item.project] = &item.record;
    }
    for (cohort::WorklistItem& item : items_) {
        if (const auto found = records.find(item.project); found != records.end())
            item.record = *found->second;
    }
    Q_EMIT changed();
}

}  // namespace myofield::ui
