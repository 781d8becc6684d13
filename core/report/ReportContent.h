#pragma once

#include "assess/Assessment.h"
#include "profile/Notes.h"
#include "profile/Plan.h"
#include "report/ChoiceGroups.h"
#include "report/Table.h"
#include "rules/Bandwidth.h"
#include "verify/Summary.h"

namespace weft {

class StandIns;

struct ReportedSetting {
    std::string name;
    std::string value;
    std::string remark; // "(unset)", "(in front)"
    Names nodes;        // empty for all
    std::string reason;
};

// What a report says, before it is markup. In a redacted one, every part is.
struct ReportContent {
    std::string title;
    bool isRedacted = false;
    const Assessment* assessment = nullptr;
    Verdict health;

    std::string settingsOrigin; // "the profile `roce`", "`train.sbatch`"
    std::vector<ReportedSetting> settings;
    std::vector<ChoiceGroup> choices;  // of NCCL and UCX, under those
    std::optional<Verdict> onSettings; // without the findings that `health` has
    std::string refusal;               // why there are no settings, or none that would work
    std::vector<LeftOut> leftOut;
    Names notes;

    std::vector<JudgedRun> runs;
    Verdict onRuns;
    std::vector<verify::Summary> verified;
    Names untestedVariables;              // in which a verify run differs from the settings above
    std::vector<verify::NodeNote> lapsed; // tested by a run that no longer vouches for them
    std::size_t provenNodes = 0;          // of the snapshot, on which a verify run with those passed up to nccl-tests
    std::size_t foreignNodes = 0;         // that a verify run tested, and the snapshot lacks
};

struct ReportStanding {
    Table::Mark mark = Table::Mark::None;
    std::string headline;
};

std::vector<ReportedSetting> reportedSettings(const Job& job, const Cluster& cluster);
void countProvenNodes(ReportContent& content, const Cluster& cluster, const Job& job);
void dropRepeatedFindings(ReportContent& content);
// What the settings and the tests' output show of ports. It makes no node's status.
std::vector<Finding> furtherFindings(const ReportContent& content);

// All but the assessment. The real cluster was judged, and only the words change, so the findings cannot.
void redactReport(ReportContent& content, StandIns& standIns, const Job& job, const Plan& plan);
// For every report: takes out of its sentences what a log, a job or a run may have given away.
void hideSecrets(ReportContent& content);
ReportStanding standingOf(const ReportContent& content);
std::string reportHtml(const ReportContent& content);

} // namespace weft
