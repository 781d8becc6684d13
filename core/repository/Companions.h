#pragma once

#include "jobfile/Definitions.h"

#include <map>
#include <set>

namespace weft {

// Which manifests a workload's file is read with. A definition serves the workloads of the nearest folder at or above
// it that has any, so that one team's ConfigMap does not stand in for another's.
class Companions {
public:
    // The texts of all manifests, which must outlive it.
    explicit Companions(std::map<std::string, const std::string*> manifests);

    // The other files that define what `file` names, or what those name in turn. A name that is defined twice at the
    // same distance is left open.
    Names of(const std::string& file) const;

private:
    struct Definer {
        std::string file;
        std::string space;
        bool hasWorkload = false;
    };
    using DefinersByFolder = std::map<std::string, std::vector<Definer>>;

    static const Definer* nearest(const DefinersByFolder& all, const std::string& kind, const std::string& file,
                                  const std::set<std::string>& spaces);

    std::map<std::string, const std::string*> m_manifests;
    std::map<std::string, std::map<std::string, DefinersByFolder>, std::less<>> m_definers; // by name, then kind
    std::map<std::string, std::set<std::pair<std::string, std::string>>> m_defined;         // by file: name and kind
};

} // namespace weft
