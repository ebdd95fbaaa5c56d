#pragma once

#include "core/work/report/pdf/pages.hpp"
#include "core/work/report/report.hpp"

namespace myofield::report {

/// The two sections that show slices with their contours, ED above ES.
class SliceSections {
public:
    SliceSections(const Report& report, Crew& crew);

    void addKeyImages(Pages& pages) const;
    void addEverySlice(Pages& pages) const;

private:
    /// Rows of `columns` slices.
    void add(Pages& pages, const std::string& title, const std::vector<int>& slices,
             int columns) const;

    const Report& report_;
    Crew& crew_;
    Region region_;
    io::GreyRange range_;
};

}  // namespace myofield::report
