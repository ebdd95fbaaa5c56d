#pragma once

#include "core/heart/longaxis/function.hpp"
#include "core/work/work.hpp"

// The long-axis views belong to the work on the short-axis stack that they cross.
namespace myofield::work {

/// Gives the work the study's cines that cross its stack, and its stored views their images.
void attachCrossingCines(Work& work, const Study& study);

/// Names and tracks the views from the work's labels, and changes nothing. Null if no cine crosses
/// the stack, or nothing is labelled.
std::shared_ptr<const longaxis::Tracks> trackLongAxis(const Work& work, const Backend& backend,
                                                      RunControl& control);
/// The same, from the labels that the work will have once it has taken that result.
std::shared_ptr<const longaxis::Tracks> trackLongAxis(Work work, const analysis::Result& result,
                                                      const Backend& backend, RunControl& control);
/// Takes the views that were found, but keeps each that a person has touched.
void takeLongAxis(Work& work, const std::shared_ptr<const longaxis::Tracks>& found);

/// A person's change. These throw an Error if there is nothing to change.
void changeLongAxis(Work& work, const std::function<void(longaxis::Tracks&)>& change);
void changeView(Work& work, longaxis::Chambers chambers,
                const std::function<void(longaxis::View&)>& change);

/// The measures and the long-axis figures. The LV ends at the mitral plane, where that is known.
Figures measureWithLongAxis(const Work& work, int threads);
/// The labels that those measures count.
LabelVolume labelsToMitralPlane(const Work& work);

/// As in "The mitral plane counts 40% of this LV contour"; empty where it changes nothing.
std::string basalShareText(const Work& work, const Figures& figures, FrameIndex frame);
/// As in "GLS -18.2%, MAPSE 14.1 mm", of the figures that there are.
std::string longAxisText(const longaxis::Function& function);
Json toJson(const longaxis::Function& function);

}  // namespace myofield::work
