#include "core/work/exports/project_request.hpp"

#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/formats/load.hpp"
#include "core/work/project/project.hpp"

namespace myofield::exports {
namespace {

project::FoundImages imagesOfProject(const project::ImageReference& reference,
                                     const std::string& projectPath, const std::string& given) {
    if (given.empty()) {
        if (auto found = project::findImages(reference, projectPath)) return std::move(*found);
        fail(projectPath, ": its images are no longer at ", reference.input,
             " or near it: give their place with --images");
    }
    Study study = load::loadStudy(given);
    const std::optional<int> stack = project::findStack(reference, study);
    if (!stack) fail(given, ": it does not hold the images of ", projectPath);
    return {std::move(study), *stack, given};
}

}  // namespace

ProjectRequest requestFor(const std::string& projectPath, const std::string& images,
                          std::optional<Content> content) {
    project::Project project = project::readProject(projectPath);
    ProjectRequest request;
    request.content =
        content.value_or(countInside(project.labels) > 0 ? Content::Heart : Content::Mask);
    request.labels = std::move(request.content == Content::Heart ? project.labels : project.mask);
    if (countInside(request.labels) == 0) {
        fail(projectPath, ": there is nothing to export: it holds no ",
             content == Content::Mask ? "mask" : "labels");
    }
    request.settings = project.settings;
    if (const Json* stored = memberOf(project.parameters, "motion")) {
        ParameterSet values = motion::parameters().defaults();
        values.setFromJson(*stored);
        request.motion = motion::parameters().toOptions(values);
    }
    const project::FoundImages found = imagesOfProject(project.images, projectPath, images);
    request.stack = found.study.stacks.at(found.stack);
    request.images = found.input;
    return request;
}

}  // namespace myofield::exports
