#pragma once

#include "repository/Project.h"
#include "store/Open.h"
#include "tasks/Check.h"

#include <stop_token>

namespace weft {

struct CheckRequest {
    Names paths; // files and folders; none, for the nodes' own health
    // The paths are files that have changed. Their whole repository is read, and the jobs that they bear on are judged.
    bool isOfChanges = false;
    CheckOptions options;
};

struct CheckedPaths {
    std::vector<Job> jobs;
    Verdict verdict;
    FileTexts::Map texts;     // of the files that the verdict points into
    std::vector<Input> files; // where they were searched for, what became of each
    bool wasSearched = false;
};

// Files that are named must be jobs, and are read together. In a folder, they are found and read each by itself.
// A file in `edited` is taken from there.
Result<CheckedPaths> checkPaths(const CheckRequest& request, const FileTexts::Map& edited = {},
                                const std::stop_token& stop = {});

// The cluster that the project names, which it must.
Result<OpenedCluster> openClusterOf(const Project& project);

} // namespace weft
