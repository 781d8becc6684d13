#pragma once

#include "repository/FolderJobs.h"

#include <set>

namespace weft {

// What a check of some paths searches, reports on and may change.
class CheckScope {
public:
    // `areChanges`: the paths are files that have changed, and their whole repository is searched for what they bear
    // on.
    CheckScope(const Names& paths, bool areChanges, const Project* project);

    const Names& searched() const { return m_searched; }
    bool isWholeProject() const { return m_isWholeProject; }
    // Leaves what the changes bear on.
    void narrow(FolderJobs& found) const;
    // A script can source any file, and no repository may have Weft edit what lies outside it.
    void dropEditsOutside(Verdict& verdict) const;

private:
    Names m_searched;
    std::set<std::filesystem::path> m_repositories;
    std::optional<std::set<std::filesystem::path>> m_changed;
    bool m_isWholeProject = false;
};

} // namespace weft
