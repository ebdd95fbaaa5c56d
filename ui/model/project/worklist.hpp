#pragma once

#include <set>

#include "core/work/cohort/worklist.hpp"
#include "ui/model/session.hpp"

namespace myofield::ui {

/// The cohort that the reader is going through. It also renews a batch's table whenever one of its
/// kept projects is saved, whether or not that cohort is on show.
class Worklist : public QObject {
    Q_OBJECT

public:
    explicit Worklist(Session& session);

    /// Without items, it closes the worklist.
    void show(std::vector<cohort::WorklistItem> items);

    /// In the order in which they were shown, so that no row moves while the reader works.
    const std::vector<cohort::WorklistItem>& items() const { return items_; }
    /// The place of the open study; -1 if it is none of them.
    int current() const;
    /// The place of the first study after that one which is still to be reviewed; -1 if none is.
    int next() const;
    /// Whether its project has been saved, and its row is being worked out.
    bool updating(const cohort::WorklistItem& item) const;

    JobRunner& updater() { return updater_; }

Q_SIGNALS:
    /// Another cohort is on show, or none.
    void shown();
    void changed();

private:
    void updateTable();
    void takeRows(const std::vector<cohort::WorklistItem>& fresh);

    Session& session_;
    std::vector<cohort::WorklistItem> items_;
    std::multiset<std::string> updating_;  ///< the projects' paths
    JobRunner updater_;
};

}  // namespace myofield::ui
