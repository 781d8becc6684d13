#pragma once

#include "jobfile/Interpreter.h"
#include "jobfile/Objects.h"

namespace weft::jobfile {

// Whether its `resources` ask for a GPU.
bool asksForGpus(Yaml container);

// Its `command` and `args`, with $(VAR) expanded.
Fields containerCommand(Interpreter& shell, Yaml container);

// A Pod's template, and the container in it that holds the ranks.
class Pod {
public:
    // `object` has the `metadata` and `spec` of a Pod.
    Pod(Yaml object, const Objects& objects);

    Yaml container() const { return m_container; }
    bool usesGpus() const;
    // Its container, devices, limits and nodes.
    void place(Placement& placement, const Sources& sources) const;
    // Gives the shell the container's variables and files.
    void prepare(Interpreter& shell, std::vector<SyntaxIssue>& syntaxIssues) const;
    // After prepare().
    Fields command(Interpreter& shell) const { return containerCommand(shell, m_container); }
    // The lines of an nccl.conf that a ConfigMap provides.
    std::vector<Setting> configuration(const Sources& sources) const;

private:
    std::map<std::string, Yaml> mountedFiles() const;
    void takeDevices(Container& container) const;
    void takeNetworks(Container& container) const;
    void takeSharedMemory(Container& container) const;

    Yaml m_metadata;
    Yaml m_spec;
    Yaml m_container;
    const Objects* m_objects;
};

// The entries of an `env` list.
void assignEnvList(Interpreter& shell, Yaml list, const Objects& objects, bool mayHaveMore,
                   std::vector<SyntaxIssue>& syntaxIssues);
// The keys of a ConfigMap that can be variables.
void assignConfigMap(Interpreter& shell, Yaml configMap, const std::string& prefix,
                     std::vector<SyntaxIssue>& syntaxIssues);
// Text with Kubernetes' own $(VAR) and $$ expanded. A name that is not defined stays, and is added to `undefined`.
Traced withReferencesExpanded(Interpreter& shell, const Traced& text, Names& undefined);
std::vector<Setting> ncclConfIn(Yaml scalar, const Sources& sources);

} // namespace weft::jobfile
