#pragma once

#include "report/ChoiceGroups.h"
#include "tasks/CheckPaths.h"
#include "ui/session/Session.h"

// The Check page's work, which runs off the GUI thread.
namespace weft::ui {

struct CheckQuestion {
    AssessmentPtr assessment; // its nodes beat the project's, as --cluster does
    CheckOptions options;
    std::string folder; // empty for a file by itself
    std::string file;   // in the editor; a folder may have none yet
    std::string bytes;
    bool isOnDisk = false;
    bool isModified = false;
    bool isWeftsOwn = false;
};

// All that was judged: the file, or the folder that holds it.
struct WholeCheck {
    std::optional<Project> project;
    std::optional<Cluster> projectsCluster;
    CheckedPaths checked;
    std::optional<Verdict> withoutNodes; // whose fixes are offered instead, where the nodes are invented
    Job ofFolder;                        // stands for a folder's jobs in the findings pane
};

struct JobCheck {
    std::shared_ptr<const WholeCheck> whole;
    std::string bytes;
    std::vector<Job> jobs;                         // of the editor's file
    std::vector<std::vector<ChoiceGroup>> choices; // for each job; none without a cluster

    const Verdict& verdict() const { return whole->checked.verdict; }
};

// `known` is an earlier answer that still holds, unless the file has changed since; or null.
Result<JobCheck> answerCheck(const CheckQuestion& question, std::shared_ptr<const WholeCheck> known,
                             const std::stop_token& stop);

// What NCCL would choose stays, as its log would show it.
JobCheck withoutJudgement(JobCheck check);

} // namespace weft::ui
