#pragma once

#include "core/work/work.hpp"

// The .myofield file, as docs/formats.md lays it out.
namespace myofield::project {

inline constexpr int formatVersion = 2;

/// The work, without its images, from this format or an earlier one. Every slice, phase and label
/// fits its stack's `images.extent`. A damaged or newer file gives an Error that says so.
work::Exam readProject(const std::string& path);

/// Loads the images of a project that was read from `path`: from `images`, or else from wherever
/// they are found. False means that the user has to say where they are.
bool loadImages(work::Exam& exam, Study& study, const std::string& path,
                const std::string& images = {}, const LoadProgress& progress = {});
/// The work with its images, or an Error that says to give their place.
work::Exam openProject(const std::string& path, const std::string& images = {});

/// Atomically. It refuses to replace the project of a newer Myofield.
void writeProject(const std::string& path, const work::Exam& exam);
/// The bytes of a file at `path`, for an OutputSet.
std::string encodeProject(const std::string& path, const work::Exam& exam,
                          const KnownReferences& known = {});

/// Whether a project lies there that a person has worked on, rather than `analyze` alone. A damaged
/// or newer one gives an Error.
bool holdsReadersWork(const std::string& path);

}  // namespace myofield::project
