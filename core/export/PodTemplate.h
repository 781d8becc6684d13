#pragma once

#include "base/Lines.h"
#include "export/Writers.h"

// What the Kubernetes targets share.
namespace weft {

// Plain values can go in a list, as `env` or `mpirun -x`. The rest need a shell in the container.
struct SplitSettings {
    std::vector<Instruction> listed;
    std::vector<Instruction> scripted;
};
SplitSettings splitSettings(const ResolvedPlan& resolved);

// Text that Kubernetes' expansion of $(NAME) and $$ turns back into `text`.
std::string unexpanded(std::string_view text);
// An item of `args`.
Lines scriptItem(const Lines& script);
Lines envItem(std::string_view name, std::string_view value);
Lines envItems(const std::vector<Instruction>& instructions);
// A variable that holds a field of the Pod.
Lines fieldItem(std::string_view name, std::string_view field);
Lines nodeNameItem();

// The start of an object that is applied, to the end of its `metadata`. It has the job's name, and then `suffix`.
Lines objectHead(const ResolvedPlan& resolved, std::string_view apiVersion, std::string_view kind, bool isQueued = true,
                 std::string_view suffix = {});
// The label that the Pods of this job have.
std::string jobLabel(const ResolvedPlan& resolved);
// Under a Pod's `metadata`, after its labels.
Lines networkAnnotations(const ResolvedPlan& resolved);
// Under `spec`: what even a Pod without GPUs needs in order to run among the others.
Lines selectorAndTolerations(const ResolvedPlan& resolved);
// Under a container that listens on `ports`. Empty outside the host's network.
Lines hostPortLines(const ResolvedPlan& resolved, const std::vector<int>& ports);

// Under `spec` of a Pod that has the GPUs and the fabric. `process` holds its container's command, args and env.
Lines fabricPodSpec(const ResolvedPlan& resolved, std::string_view container, const Lines& process);
// `metadata` and `spec` of such a Pod's template. `extraSpec` goes first under `spec`.
Lines fabricPodTemplate(const ResolvedPlan& resolved, std::string_view container, const Lines& process,
                        const Lines& extraSpec, const Lines& extraLabels = {});

// The whole file: its header, what the Pods' claims need, and `objects`.
Draft manifest(const ResolvedPlan& resolved, std::string_view what, const Lines& objects, std::string_view advice = {});

} // namespace weft
