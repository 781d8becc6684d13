#pragma once

#include "learn/Course.h"

namespace weft::learn {

// A lab's files, laid out for the ordinary commands: the job, cluster.json, nccl.log and README.txt.
// Only the job is the learner's to edit; cluster.json follows from the lab and the actions taken.
struct LabFolder {
    std::string path;
    std::string lab;           // its id
    std::string teacherFolder; // where a lab that is not built in came from
    Names actions;
    Names copiesKept; // a sentence on each edited file that laying it out replaced
};

bool isLabFolder(const std::string& path);
Result<LabFolder> openLabFolder(const std::string& path);

// The folder must be new, empty or already this lab's. A job that is there is never overwritten.
Result<LabFolder> layOutLab(const Lab& lab, const std::string& path);

// Takes an action, or takes it back, and writes the cluster as it then is.
Result<void> setLabAction(const Lab& lab, LabFolder& folder, const std::string& action, bool taken);

Result<Attempt> attemptIn(const Lab& lab, const LabFolder& folder);

} // namespace weft::learn
