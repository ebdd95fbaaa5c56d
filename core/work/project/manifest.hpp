#pragma once

#include "core/work/work.hpp"

// The JSON part of a project: all but its volumes.
namespace myofield::project {

Json stackJson(const work::Work& work, const KnownReferences& known);
Json placeJson(const ImagePlace& place);

/// These throw for whatever is missing or does not fit the images.
work::Work stackOf(const Json& json);
ImagePlace placeOf(const Json& json);

/// A manifest of format 1 in today's form. It needs the labels to tell what made them.
Json upgradedManifest(Json old, const LabelVolume& labels, bool readersWork);

}  // namespace myofield::project
