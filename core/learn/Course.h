#pragma once

#include "learn/Lab.h"

namespace weft::learn {

struct Course {
    std::vector<Lab> labs;       // in order: the built-in ones, then each folder's
    std::vector<Error> problems; // of a teacher's files, which were left out

    // By its id, or its number from 1.
    Result<const Lab*> find(std::string_view name) const;
    std::size_t numberOf(const Lab& lab) const { return static_cast<std::size_t>(&lab - labs.data()) + 1; }
};

// The built-in labs, those beside the user's profiles, and those in `folders`. A teacher's are vetted as they load.
Course loadCourse(const Names& folders);

struct LabHeading {
    std::string id;
    std::string title;
    Names rules; // of the check, then of the log, then those that a near miss or the debrief brings up
};

// Of the built-in labs. It reads only the top of each file, so that a finding can afford its link.
const std::vector<LabHeading>& labHeadings();

} // namespace weft::learn
