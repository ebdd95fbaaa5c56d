#pragma once

#include "core/methods/segment/segmentation.hpp"

namespace myofield {

/// The request with a network's `probability` of `label`, [x, y, slice], as its prior. Seeds,
/// outlines and an initial mask choose the slices; without any, all slices are solved. Where
/// nothing was drawn, the front starts from the network's own border. Throws an Error if there is
/// nothing to start from.
SegmentationRequest withProposal(SegmentationRequest request, Label label,
                                 Volume<float> probability);

/// The same `parameters`, with the shape prior's generated shapes set to suit `label`.
ParameterSet withShapesFor(Label label, ParameterSet parameters);

}  // namespace myofield
