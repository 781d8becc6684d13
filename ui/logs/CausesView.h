#pragma once

#include "rules/Diagnose.h"
#include "ui/session/Session.h"
#include "ui/widgets/Article.h"

#include <set>

namespace weft::ui {

// A diagnosis as prose: the first cause first, each with its consequences folded beneath it.
class CausesView : public Article {
    Q_OBJECT
public:
    CausesView();

    // `job` is the one whose file the fixes edit, and may be null.
    void present(std::shared_ptr<const Diagnosis> diagnosis, JobPtr job);

Q_SIGNALS:
    void clueChosen(const weft::LogFinding& logFinding);
    void explanationWanted(const QString& rule);

private:
    void follow(const QString& link);
    void write();
    void addLogFinding(QList<Block>& blocks, std::size_t index) const;

    std::shared_ptr<const Diagnosis> m_diagnosis;
    JobPtr m_job;
    std::set<std::size_t> m_unfolded;
};

} // namespace weft::ui
