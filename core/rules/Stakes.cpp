#include "rules/Stakes.h"

#include "catalog/Programs.h"

#include <fmt/format.h>

namespace weft {
namespace {

bool isSetUpForFabric(const PredictedJob& predicted) {
    const auto& container = predicted.job().container;
    const auto namesFabric = [](const Setting* setting) {
        return setting->name.starts_with("NCCL_") && !setting->name.starts_with("NCCL_DEBUG");
    };
    return (container && container->hasRdmaDevices == true) || std::ranges::any_of(predicted.settings(), namesFabric);
}

bool isServer(const Invocation& invocation) {
    const Program* program = programOf(invocation);
    return program && program->size;
}

} // namespace

void Stakes::limit(Finding& finding) const {
    if (most == Severity::Note)
        finding.effect = words;
    else if (finding.severity > most)
        finding.effect = words + finding.effect;
    finding.severity = std::min(finding.severity, most);
}

Stakes stakesOf(const Rule::OnJob& rule, const PredictedJob& predicted) {
    const Traffic& traffic = predicted.traffic();
    const std::string_view whose = rule.library ? nameOf(*rule.library) : "the job";
    std::vector<Flow> flows = traffic.flows;
    const auto areAll = [&flows](auto holds) {
        std::erase_if(flows, holds);
        return flows.empty();
    };
    if (rule.library && areAll([&](const Flow& flow) { return flow.library != rule.library; }))
        return {Severity::Note, fmt::format("none, since the job does not use {}", whose), true};
    if (rule.scope == Scope::AnyJob)
        return {};
    // A test on one node is a step towards several. A server is meant to stay as it is.
    if (areAll([](const Flow& flow) { return flow.crossesNodes == false; }))
        return {Severity::Note,
                fmt::format("none while {} stays on one node", predicted.isSingleNode() ? "the job" : whose),
                std::ranges::any_of(predicted.job().invocations, isServer)};
    if (rule.scope == Scope::BetweenNodes)
        return {};
    const bool areOnlyCollectives = !rule.library && !predicted.othersUseFabric();
    if (areAll([&](const Flow& flow) {
            return flow.staysOnNvlink || (areOnlyCollectives && flow.library != Library::Nccl);
        }))
        return {Severity::Note, traffic.mayCrossNodes(Library::Nccl) ? "none while the job stays in one NVLink domain"
                                                                     : "none while the job's data stays on one node"};
    if (!areOnlyCollectives && rule.library != Library::Nccl)
        return predicted.cacheMayTakeNvlink() ? Stakes{Severity::Warning, unlessCacheOnNvlink} : Stakes();
    if (predicted.mayStayOnNvlink() && !isSetUpForFabric(predicted))
        return {Severity::Warning, "if the job lands in more than one NVLink domain, "};
    // As with Ray's workers of one GPU each, which often serve or process data by themselves.
    if (flows.front().isAssumed && !traffic.program.empty() && predicted.job().gpusPerNode == 1 &&
        !isSetUpForFabric(predicted))
        return {Severity::Warning, "if the job uses NCCL, "};
    return {};
}

} // namespace weft
