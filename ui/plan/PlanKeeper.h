#pragma once

#include "ui/session/Session.h"

#include <set>

namespace weft::ui {

// The plan of a saved cluster, which the command line may write too. For any other cluster it does nothing.
class PlanKeeper {
public:
    explicit PlanKeeper(Session& session) : m_session(session) {}

    // The stored plan, if it is not the one that was last read or written here.
    std::optional<Plan> takeNews();
    void keep(const Plan& plan);
    // Whether all of its answers are stored. One that may hold a secret never is.
    bool holds(const Plan& plan) const;
    void forget() { m_stored.reset(); }

private:
    std::optional<Plan> read();
    void tellOnce(Mark mark, const std::string& text);

    Session& m_session;
    std::optional<Plan> m_stored;
    std::set<std::string> m_told;
    std::string m_note; // on the last plan that was written
};

} // namespace weft::ui
