#include "core/base/error.hpp"
#include "core/base/masks.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/load.hpp"
#include "core/work/compare/comparison.hpp"
#include "core/work/edits.hpp"
#include "core/work/exports/grid_fit.hpp"
#include "core/work/exports/label_import.hpp"
#include "core/work/project/project.hpp"

namespace myofield::compare {
namespace {

using SharedStack = std::shared_ptr<const Stack>;

bool isProjectFile(const std::string& path) {
    return io::hasExtension(path, ".myofield");
}

/// A blank stack on the labels' own grid.
SharedStack gridOfLabels(const ForeignLabels& file) {
    if (!file.geometry) {
        fail("it has no grid of its own: compare it with a project, or give --images");
    }
    return std::make_shared<const Stack>(Stack{Volume<float>(file.extent), *file.geometry});
}

/// An array says nothing of its images but their grid, which differs from one visit to the next.
bool liesOnGridOf(const ForeignLabels& file, const Stack& stack) {
    if (!file.geometry) return true;  // placing it checks the patient, the images and the positions
    const Extent& extent = stack.pixels.extent();
    const Geometry& own = *file.geometry;
    const auto voxelMm3 = [](const Geometry& grid) {
        return grid.spacing.x * grid.spacing.y * grid.spacing.z;
    };
    if (std::abs(voxelMm3(own) / voxelMm3(stack.geometry) - 1) > 0.01) return false;
    if (file.extent.phases != 1 && file.extent.phases != extent.phases) return false;
    if (!own.oriented || !stack.geometry.oriented) {
        return file.extent.onePhase() == extent.onePhase();
    }
    // Anonymised files of any size begin at the same point, whereas a crop begins elsewhere.
    const bool sameCount = file.extent.onePhase().size() == extent.onePhase().size();
    if (!sameCount && own.origins.front() == stack.geometry.origins.front()) return false;
    try {
        const exports::GridFit fit(file, stack);
        return true;
    } catch (const Error&) {
        return false;
    }
}

/// If the project labels the `known` stack, it need not find its own images: a second reader often
/// sends the project alone.
work::Work workOfProject(const std::string& path, const SharedStack& known,
                         const std::string& images, std::optional<int> stack) {
    if (known) {
        work::Exam stored = project::readProject(path);
        for (work::Work& work : stored.stacks) {
            if (countInside(work.labels) == 0 || !project::sameImages(work.images, *known))
                continue;
            work.stack = known;
            return std::move(work);
        }
    }
    work::Exam exam = project::openProject(path, images);
    work::Work work = std::move(chosenStack(exam, stack));
    if (countInside(work.labels) == 0) {
        fail(path, ": there is nothing to compare: it holds no labels");
    }
    return work;
}

/// The labels go on `stack` if they are `known` to belong there, or lie on its grid.
work::Work workOfLabels(const std::string& path, const ForeignLabels& file,
                        const SharedStack& stack, bool known) {
    return withContext(path, [&] {
        work::Work work{.stack = known || liesOnGridOf(file, *stack) ? stack : gridOfLabels(file)};
        const exports::Imported imported = exports::placeLabels(file, *work.stack, {});
        takeImport(work, imported.labels, imported.phases, imported.warnings, false, 1);
        return work;
    });
}

}  // namespace

Pair openPair(const std::array<std::string, 2>& paths, const std::string& images,
              std::optional<int> stack) {
    Pair pair;
    std::array<ForeignLabels, 2> files;
    SharedStack shared;
    for (int side = 0; side < 2; ++side) {
        if (isProjectFile(paths[side])) {
            pair[side] = workOfProject(paths[side], shared, images, stack);
            shared = pair[side].stack;
        } else {
            files[side] = exports::readForeignLabels(paths[side]);
        }
    }
    if (!shared && !images.empty()) {
        shared = load::pickStack(load::loadStudy(images), stack.value_or(0), images);
    }
    std::optional<int> owner;  // the side whose grid stands in for the images
    if (!shared) {
        const int larger = files[1].extent.size() > files[0].extent.size() ? 1 : 0;
        shared = withContext(paths[larger], [&] { return gridOfLabels(files[larger]); });
        owner = larger;
    }
    for (int side = 0; side < 2; ++side) {
        if (pair[side].stack) continue;
        pair[side] =
            workOfLabels(paths[side], files[side], shared, !images.empty() || side == owner);
    }
    return pair;
}

work::Work openBeside(const std::string& path, const SharedStack& stack, bool drawnOnStack) {
    if (isProjectFile(path)) return workOfProject(path, stack, {}, std::nullopt);
    return workOfLabels(path, exports::readForeignLabels(path), stack, drawnOnStack);
}

}  // namespace myofield::compare
