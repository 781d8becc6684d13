#pragma once

#include "report/NodeReport.h"
#include "ui/session/Session.h"
#include "ui/widgets/Words.h"

#include <QComboBox>
#include <QString>

namespace weft::ui {

// Chooses whose settings NCCL is predicted under.
class SettingsBox : public QComboBox {
public:
    SettingsBox() { addItems({tr("The plan's"), tr("The checked job's"), tr("None")}); }

    std::optional<JobSource> source() const {
        return std::array<std::optional<JobSource>, 3>{JobSource::Plan, JobSource::Check}.at(
            static_cast<std::size_t>(currentIndex()));
    }

    void choose(JobSource wanted) { setCurrentIndex(static_cast<int>(wanted)); }

    // Null for NCCL's defaults.
    JobPtr job(const Session& session) const {
        const auto chosen = source();
        return chosen ? session.job(*chosen) : nullptr;
    }

    QString basis(const Session& session, const Node* node = nullptr) const {
        const JobPtr chosen = job(session);
        if (chosen || !source())
            return sentence(settingsBasis(chosen.get(), node));
        return source() == JobSource::Plan ? tr("The plan gives no export yet, so these are NCCL's defaults.")
                                           : tr("No job is being checked, so these are NCCL's defaults.");
    }
};

} // namespace weft::ui
