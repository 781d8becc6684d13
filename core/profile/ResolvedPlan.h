#pragma once

#include "profile/Instances.h"
#include "profile/Notes.h"
#include "profile/Profile.h"

namespace weft {

// One setting, with its value on each node. A node whose value is empty goes without it.
struct Instruction {
    Operation operation = Operation::Set;
    std::string name;
    PerNode values;
    std::string reason;
    std::string source;
    bool early = false;
    bool isUsersChoice = false;
    bool isPrecaution = false; // it only undoes what an image or a login shell may have set

    bool isUniform() const { return values.size() == 1; }
};

// All that a plan comes to on a cluster, in no file's syntax.
struct ResolvedPlan {
    Profile profile;
    FabricKind fabric = FabricKind::Roce;
    Version nccl = newestKnownNccl;
    Version oldestNccl = newestKnownNccl; // that the job may have: older than `nccl` if that is only assumed
    bool isRccl = false;
    Attachment attachment = Attachment::Host;
    bool looksUpGid = false; // each Pod finds its own index as it starts
    std::vector<Question> questions;
    Names gaps;       // answers that are missing or unusable: nothing can be written
    Names objections; // why the job would not work, though it can be written

    std::vector<Instance> instances; // at least one
    std::vector<Instruction> instructions;
    PerNode ports; // as in NodeValues; empty where they are not known
    PerNode health;
    PerNode netdev;
    Names mounts;
    Names srunOptions;
    std::optional<PluginRule> plugin;

    std::vector<const Node*> included;
    std::vector<const Node*> eligible; // those of them on which the job can land
    Names pinned;                      // as the scheduler knows them; empty when any node will do
    Names excluded;
    Names preferred;         // by Pods, which may still run elsewhere
    std::string domainLabel; // that all Pods' nodes must agree in, to share an NVLink domain; may be empty
    std::vector<LeftOut> leftOut;
    Names unreachable;

    std::string checked;  // against which nodes, as a sentence
    std::string versions; // for which it is right, as a sentence
    std::vector<Departure> departures;
    Names notes;

    // Empty, or 0, for a question that does not apply.
    std::string answer(std::string_view id) const;
    Names words(std::string_view id) const;
    std::int64_t number(std::string_view id) const;
    // Those that must be set before a container starts.
    std::vector<Instruction> earlyInstructions() const;
    // Never a precaution.
    const Instruction* instruction(std::string_view name) const;
};

// The design's profile is `base` with what the nodes' machine family needs.
ResolvedPlan resolvePlan(const Profile& base, const Plan& plan, const PlanContext& context);

// As a job's file would hold them: one for each branch. Precautions are no part of what a profile asks of a job.
std::vector<Setting> settingsOf(const std::vector<Instruction>& instructions, bool withPrecautions = false);

} // namespace weft
