#pragma once

#include "learn/Course.h"
#include "learn/Sitting.h"

namespace weft::learn {

// A lab's files, laid out for the ordinary commands: the job, cluster.json, nccl.log and README.txt.
// Only the job is the learner's to edit; cluster.json follows from the lab and the actions taken.
struct LabFolder {
    std::string path;
    std::string lab;           // its id
    std::string teacherFolder; // where a lab that is not built in came from
    Sitting sitting;
    Names copiesKept; // a sentence on each edited file that laying it out replaced
};

bool isLabFolder(const std::string& path);
Result<LabFolder> openLabFolder(const std::string& path);

// The folder must be new, empty or already this lab's. A job that is there is never overwritten.
Result<LabFolder> layOutLab(const Lab& lab, const std::string& path);

// Takes an action, or takes it back, and writes the cluster as it then is.
Result<void> setLabAction(const Lab& lab, LabFolder& folder, const std::string& action, bool taken);

// After any other change to its sitting.
Result<void> keepSitting(const LabFolder& folder);

Result<std::string> jobIn(const Lab& lab, const LabFolder& folder);

// The window's own folder for a lab, beside the progress file, as it was left or else afresh.
Result<LabFolder> layOutForWindow(const Lab& lab, bool afresh);
// In such a folder.
Result<void> keepJob(const Lab& lab, const LabFolder& folder, const std::string& job);

// The folder of a lab that still holds its findings back, if `path` is one or is in one.
std::optional<std::string> folderHoldingBack(const std::string& path);

} // namespace weft::learn
