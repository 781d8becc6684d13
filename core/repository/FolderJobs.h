#pragma once

#include "repository/Listing.h"

#include <stop_token>

namespace weft {

// One file with all that it leads to.
struct FileReading {
    std::string file;
    std::vector<Job> jobs;
    Job rest; // no job: the comments and texts of all those files, and with no job their inputs
};

struct FolderJobs {
    std::vector<FileReading> readings;
    std::vector<Input> passed; // the files that no reading accounts for, with the reason
};

// Reads each file by itself, a script with what it sources and a workload with what it names. What serves a job in
// that way is not also a job of its own. A file in `texts` is taken from there.
FolderJobs readFolder(const FileListing& listing, const FileTexts::Map& texts, const std::stop_token& stop);

} // namespace weft
