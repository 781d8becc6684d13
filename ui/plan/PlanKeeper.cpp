#include "ui/plan/PlanKeeper.h"

#include "ui/widgets/Words.h"

#include <utility>

namespace weft::ui {

void PlanKeeper::tellOnce(Mark mark, const std::string& text) {
    if (!text.empty() && m_told.insert(text).second)
        m_session.tell(mark, sentence(text));
}

std::optional<Plan> PlanKeeper::read() {
    Names troubles;
    auto plan = m_session.saved() ? m_session.saved()->plan(troubles) : std::nullopt;
    tellOnce(Mark::Warning, join(troubles, "\n"));
    return plan;
}

std::optional<Plan> PlanKeeper::takeNews() {
    auto plan = read();
    return std::exchange(m_stored, plan) == plan ? std::nullopt : plan;
}

void PlanKeeper::keep(const Plan& plan) {
    if (!m_session.saved() || plan == m_stored)
        return;
    const auto written = m_session.saved()->keepPlan(plan);
    // Half a command may be refused where the whole is not.
    if (const std::string old = std::exchange(m_note, written ? written->note : "");
        old != m_note && m_told.erase(old) > 0)
        m_session.tell(Mark::None, {});
    if (written)
        tellOnce(Mark::Warning, written->note);
    else
        tellOnce(Mark::Error, "the plan is not saved: " + written.error().text());
    m_stored = read();
}

bool PlanKeeper::holds(const Plan& plan) const {
    return m_stored && std::ranges::all_of(plan.answers, [this](const auto& answer) {
               const auto stored = m_stored->answers.find(answer.first);
               return answer.second == (stored == m_stored->answers.end() ? "" : stored->second);
           });
}

} // namespace weft::ui
