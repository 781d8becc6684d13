#pragma once

#include "repository/Project.h"

namespace weft {

struct FileListing {
    Names files;               // plain ones, each once, named from the path that was given
    std::vector<Input> others; // what is not to be opened, and why
    Names assumptions;
};

// The files in these folders that git would not ignore and the project does not exclude. A path that is no folder
// stands for itself. Links to folders are not followed.
FileListing listFiles(const Names& paths, const Project* project);

} // namespace weft
