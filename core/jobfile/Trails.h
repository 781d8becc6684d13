#pragma once

#include "jobfile/ShellState.h"
#include "jobfile/Sources.h"

#include <set>

namespace weft::jobfile {

// A setting that is written so that it reaches no rank.
struct Stray {
    Assignment assignment;
    Reach reach = Reach::NotExported;
    std::string why;
};

// What became of each assignment to a fabric variable.
class Trails {
public:
    // `old` is what it replaces, if anything.
    void noteAssigned(const Assignment& assignment, const Variable* old);
    // `program` is started in this state, and may or may not turn out to be the job.
    void noteInherited(const State& state, const std::string& program);
    // What inherited it only passes it on, to a job that is judged.
    void notePassedOn(Place place, const std::string& name);

    // Accounts for those that none of `jobs` has, and returns the ones that nothing at all inherits.
    // `used` are the places of those whose value went into something else.
    std::vector<Stray> settle(Sources& sources, const std::vector<Job>& jobs, const std::set<Place>& used,
                              JobFormat format) const;

private:
    struct Trail {
        Assignment assignment;
        std::string heir;
        bool isOverridden = false;
    };

    std::map<std::pair<Place, std::string>, Trail> m_trails;
};

} // namespace weft::jobfile
