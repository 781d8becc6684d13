#pragma once

#include "base/Error.h"
#include "model/Job.h"

// Which files go to the readers, and what is said of those that hold no job.
namespace weft {

struct SortedFile {
    std::string name;
    std::string text;      // kept only if it may be a job or has settings
    bool mayBeJob = false; // a reader will say
    std::string whyNoJob;
    // The fabric settings that it makes, or else the mark that shows it to be a job. Unless a reader takes the file,
    // these are not understood.
    std::vector<Input> stakes;
};

// Opens the file, unless `texts` holds it. `isPatch`: Kustomize lays it over another.
SortedFile sortFile(const std::string& name, const FileTexts::Map& texts, bool isPatch);

// The files that the kustomizations among these name as patches.
Names patchesAmong(const Names& files);

// Whether it has to do with GPUs or the fabric, unlike a build script or a web server.
bool concernsFabric(const Job& job);

} // namespace weft
