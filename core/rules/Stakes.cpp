#include "rules/Stakes.h"

#include "catalog/Programs.h"

#include <fmt/format.h>

namespace weft {
namespace {

bool isSetUpForRdma(const PredictedJob& predicted) {
    const auto& container = predicted.job().container;
    const auto namesFabric = [](const Setting* setting) {
        return setting->name.starts_with("NCCL_IB_") || setting->name.starts_with("NCCL_NET");
    };
    if (container && container->hasRdmaDevices == false && container->hasImexChannel == true)
        return false;
    return (container && container->hasRdmaDevices == true) || std::ranges::any_of(predicted.settings(), namesFabric);
}

bool isServer(const Invocation& invocation) {
    const Program* program = programOf(invocation);
    return program && program->size;
}

Stakes stakesOnFabric(const Flow& flow, const PredictedJob& predicted) {
    if (flow.staysOnNvlink)
        return {Severity::Note, "none while the job stays in one NVLink domain"};
    if (flow.payload == Payload::Cache && flow.isAssumed)
        return {Severity::Warning, ifCacheIsSent};
    if (flow.payload == Payload::Cache)
        return predicted.cacheMayTakeNvlink() ? Stakes{Severity::Warning, unlessCacheOnNvlink} : Stakes();
    if (flow.payload != Payload::Collectives || isSetUpForRdma(predicted))
        return {};
    if (predicted.mayStayOnNvlink())
        return {Severity::Warning, "if the job lands in more than one NVLink domain, "};
    // As with Ray's workers of one GPU each, which often serve or process data by themselves.
    if (flow.isAssumed && !predicted.traffic().program.empty() && predicted.job().gpusPerNode == 1)
        return {Severity::Warning, "if the job uses NCCL, "};
    return {};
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
    const std::string_view whose = rule.library ? nameOf(*rule.library) : "the job's data";
    if (rule.library && !predicted.traffic().over(*rule.library))
        return {Severity::Note,
                predicted.traffic().unknownFlows.empty()
                    ? fmt::format("none, since the job does not use {}", whose)
                    : fmt::format("none, unless the unknown library uses {}", whose),
                true};
    if (rule.scope == Scope::AnyJob)
        return {};
    std::optional<Stakes> highest;
    for (const Flow& flow : predicted.traffic().flows) {
        const bool isSlight = flow.payload == Payload::StartUp || (flow.payload == Payload::Messages && flow.isAssumed);
        if (flow.crossesNodes == false || flow.library != rule.library.value_or(flow.library) ||
            (isSlight && rule.scope == Scope::OnFabric))
            continue;
        Stakes own = rule.scope == Scope::OnFabric ? stakesOnFabric(flow, predicted) : Stakes();
        if (!highest || own.most > highest->most)
            highest = std::move(own);
    }
    if (highest)
        return *highest;
    // A test on one node is a step towards several. A server is meant to stay as it is.
    return {Severity::Note,
            fmt::format("none while {} stays on one node", predicted.isSingleNode() ? "the job" : whose),
            std::ranges::any_of(predicted.job().invocations, isServer)};
}

} // namespace weft
