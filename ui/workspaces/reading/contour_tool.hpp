#pragma once

#include "ui/model/tool.hpp"
#include "ui/workspaces/reading/reading_model.hpp"

namespace myofield::ui {

/// Pulls the nearest contour like an elastic band. The brush's size sets how much of it follows.
class ContourTool : public Tool {
public:
    explicit ContourTool(ReadingModel& model);

    void hover(const Pointer& pointer) override;
    void press(const Pointer& pointer) override;
    void drag(const Pointer& pointer) override;
    void release(const Pointer& pointer) override;
    void abandon() override;
    void paint(const Scene& scene) const override;

private:
    struct Grip {
        Label label;
        Contour contour;
        std::size_t point;
    };

    std::optional<Grip> grip_;
    ImagePoint pressed_;
    Contour pulled_;  ///< empty unless a drag is under way
    ReadingModel& model_;
};

}  // namespace myofield::ui
