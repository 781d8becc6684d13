#pragma once

#include "model/Finding.h"
#include "ui/widgets/Article.h"

namespace weft::ui {

// Its nodes, evidence, effect and fix. With the job that the fix edits, also the diff.
QList<Block> findingTerms(const Finding& finding, const Job* job);

} // namespace weft::ui
