#pragma once

#include "jobfile/Claims.h"
#include "jobfile/Interpreter.h"
#include "jobfile/Kinds.h"

namespace weft::jobfile {

// Whether its `resources` ask for a GPU.
bool asksForGpus(Yaml container);
// Among the containers of a Pod's `spec`.
Yaml likeliestToHoldRanks(Yaml spec);

// Its `command` and `args`, with $(VAR) expanded.
Fields containerCommand(Interpreter& shell, Yaml container);

// A Pod's template, and the container in it that holds the ranks.
class Pod {
public:
    Pod(Role role, const Objects& objects);

    const Role& role() const { return m_role; }
    Yaml container() const { return m_container; }
    bool usesGpus() const;
    // Its container, devices, limits and nodes.
    void place(Placement& placement, const Sources& sources) const;
    std::vector<Input> unreadClaims(const Sources& sources) const;
    // Gives the shell the container's variables and files. `mayHaveMore`: variables that Weft does not see.
    void prepare(Interpreter& shell, bool mayHaveMore, std::vector<SyntaxIssue>& syntaxIssues) const;
    // After prepare().
    void start(Interpreter& shell) const;
    Fields command(Interpreter& shell) const { return containerCommand(shell, m_container); }
    // The lines of an nccl.conf that a ConfigMap provides.
    std::vector<Setting> configuration(const Sources& sources) const;

private:
    std::map<std::string, Yaml> mountedFiles() const;
    void takeDevices(Container& container) const;
    void takeNetworks(Container& container) const;
    void takeSharedMemory(Container& container) const;
    void takeImexChannel(Container& container) const;

    Role m_role;
    Yaml m_metadata;
    Yaml m_spec;
    Yaml m_container;
    const Objects* m_objects;
    Claimed m_claimed;
};

// The keys of a ConfigMap that can be variables.
void assignConfigMap(Interpreter& shell, Yaml configMap, const std::string& prefix,
                     std::vector<SyntaxIssue>& syntaxIssues);
std::vector<Setting> ncclConfIn(Yaml scalar, const Sources& sources);

} // namespace weft::jobfile
