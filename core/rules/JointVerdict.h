#pragma once

#include "model/Finding.h"

#include <set>
#include <tuple>

namespace weft {

// One verdict on several jobs. Two workloads of one file often share a setting, and so its findings.
class JointVerdict {
public:
    // Takes out of `verdict` the findings that need no fix of their own, since an earlier job has them too.
    void dropKnown(const Job& job, Verdict& verdict);
    void add(const Job& job, Verdict verdict);
    Verdict take() &&;

private:
    using Key = std::tuple<std::string, std::string, std::string, std::size_t, Names>;
    struct Known {
        std::size_t index = 0;
        Names jobs; // that have it, if it has no line
    };
    static Key keyOf(const Finding& finding);

    Verdict m_all;
    std::map<Key, Known> m_findings;
    std::map<std::string, std::size_t> m_jobsInFile;
    std::set<std::tuple<std::string, std::string, Names>> m_unchecked;
    std::set<std::tuple<std::string, std::size_t, std::string, std::string>> m_inputs;
    std::set<std::string> m_assumptions;
};

} // namespace weft
