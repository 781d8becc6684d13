#pragma once

#include "tasks/Verify.h"
#include "ui/session/Page.h"
#include "ui/widgets/Article.h"

// What the Verify page says of a run, and of one that is yet to start.
namespace weft::ui {

struct RunVerdict {
    Mark mark = Mark::None;
    QString verdict;
    QString detail;
    QStringList notes;
};

// `present` is the plan on the nodes as they are now. It and `now` may be null.
RunVerdict verdictOn(const VerifyRun& run, const VerifyPreview* present, const Assessment* now);
QString shortTitleOf(verify::Rung rung);
// For the list of runs.
QString captionOf(const VerifyRun& run);
Badge badgeOfRuns(const HeldCluster& held);
QList<Block> blocksOf(const VerifyPreview& preview, const QString& command);

} // namespace weft::ui
