#pragma once

#include "assess/Assessment.h"
#include "base/Error.h"

#include <set>

namespace weft {

// Chooses nodes by words that must all fit: `status:broken,degraded`, `rack:r2`, `rule:hca-port-down`,
// `measured:yes`, `drained:no`, and a host range or a part of a name.
class NodeQuery {
public:
    static Result<NodeQuery> parse(std::string_view text);

    bool isEmpty() const { return m_terms.empty(); }
    bool admits(const RosterEntry& node) const;

private:
    struct Term {
        std::string key; // empty for names
        std::set<std::string> values;
    };

    static bool fits(const Term& term, const RosterEntry& node);

    std::vector<Term> m_terms;
};

} // namespace weft
