#include "catalog/Releases.h"
#include "rules/Checks.h"
#include "rules/settings/ValueSyntax.h"

#include <fmt/format.h>

namespace weft {
namespace {

// The setting's variable, if it has that name and a value that NCCL can parse.
const Variable* wellFormed(const PredictedJob& predicted, const Setting& setting, std::string_view name) {
    const Variable* variable = setting.name == name ? findVariable(name) : nullptr;
    return variable && !setting.value->empty() && !findMalformed(*variable, *setting.value, predicted.nccl()) ? variable
                                                                                                              : nullptr;
}

Names collectivesLeftWithoutAlgorithm(const PredictedJob& predicted, const Setting& setting) {
    const Variable* variable = wellFormed(predicted, setting, "NCCL_ALGO");
    if (!variable || !predicted.nccl().has(readsTuningListsStrictly))
        return {};
    const std::pair<const char*, Names> algorithms[] = {
        {"Broadcast", {"ring"}},
        {"Reduce", {"ring"}},
        {"AllGather", {"ring", "pat", "nvls", "collnetdirect"}},
        {"ReduceScatter", {"ring", "pat", "nvls", "collnetdirect"}},
        {"AllReduce", {"ring", "tree", "nvls", "nvlstree", "collnetdirect", "collnetchain"}},
    };
    Names broken;
    for (const auto& [collective, usable] : algorithms) {
        const Names allowed = allowedFor(lower(collective), *variable, *setting.value, predicted.nccl());
        if (std::ranges::find_first_of(allowed, usable) == allowed.end())
            broken.emplace_back(collective);
    }
    return broken;
}

void checkAlgorithmTooNarrow(const PredictedJob& predicted, Reporter& reporter) {
    const bool onlyAllReduces = std::ranges::any_of(
        predicted.job().programs, [](const std::string& name) { return name.starts_with("all_reduce_perf"); });
    for (const Setting* setting : predicted.settings()) {
        const Names broken = collectivesLeftWithoutAlgorithm(predicted, *setting);
        if (broken.empty())
            continue;
        const bool canBeNarrowed = !hasText(*setting->value, ":") && !contains(broken, "AllReduce");
        reporter.add({
            .severity = onlyAllReduces && !contains(broken, "AllReduce") ? Severity::Warning : Severity::Error,
            .message = fmt::format("`NCCL_ALGO={}` leaves no algorithm for {}", printable(*setting->value),
                                   join(broken, ", ")),
            .where = spanOf(*setting),
            .effect = fmt::format("on NCCL {} those calls will fail; up to 2.23 they fell back to Ring",
                                  predicted.nccl().text()),
            .fix = canBeNarrowed ? fixBySetting("restrict only AllReduce", "NCCL_ALGO", "allreduce:" + *setting->value)
                                 : fixByRemoving("NCCL_ALGO"),
        });
    }
}

bool forcesLl128(const PredictedJob& predicted, const Setting& setting) {
    const Variable* variable = wellFormed(predicted, setting, "NCCL_PROTO");
    const auto admitsIt = [&](const char* collective) {
        const bool isMentioned =
            !hasText(split(*setting.value, ';').front(), ":") || hasText(lower(*setting.value), collective);
        return isMentioned && contains(allowedFor(collective, *variable, *setting.value, predicted.nccl()), "ll128");
    };
    return variable &&
           std::ranges::any_of(std::array{"allreduce", "allgather", "reducescatter", "broadcast"}, admitsIt);
}

void checkProtocolUnsafe(const PredictedJob& predicted, Reporter& reporter) {
    for (const Setting* setting : predicted.settings())
        if (forcesLl128(predicted, *setting))
            reporter.add({
                .message =
                    fmt::format("`NCCL_PROTO={}` allows LL128 without NCCL's safety test", printable(*setting->value)),
                .where = spanOf(*setting),
                .effect = "on hardware that does not support it, data may be corrupted in silence",
                .fix = fixByRemoving("NCCL_PROTO"),
            });
}

void checkTuningForced(const PredictedJob& predicted, Reporter& reporter) {
    for (const Setting* setting : predicted.settings()) {
        const bool narrowsChoice = (wellFormed(predicted, *setting, "NCCL_ALGO") &&
                                    collectivesLeftWithoutAlgorithm(predicted, *setting).empty()) ||
                                   (wellFormed(predicted, *setting, "NCCL_PROTO") && !forcesLl128(predicted, *setting));
        const bool lowersThreads = setting->name == "NCCL_NTHREADS" && contains(Names{"64", "128"}, *setting->value);
        if (narrowsChoice || lowersThreads)
            reporter.add({
                .severity = Severity::Note,
                .message =
                    fmt::format("`{}={}` overrides NCCL's own tuning", setting->name, printable(*setting->value)),
                .where = spanOf(*setting),
                .effect = lowersThreads ? "fewer threads lower the GPU's load; they do not raise throughput"
                                        : "it only removes choices; keep it if you measured a gain",
            });
    }
}

void checkChannelsTooFew(const PredictedJob& predicted, Reporter& reporter) {
    for (const Rank& rank : predicted.ranks()) {
        const auto used =
            std::min<std::int64_t>({std::ssize(rank.choices.ports), std::ssize(rank.nics->rails()),
                                    predicted.job().gpusPerNode.value_or(std::ssize(items(rank.node().gpus)))});
        for (const char* name : {"NCCL_MAX_NCHANNELS", "NCCL_MAX_CTAS"})
            if (const auto most = rank.view.integer(name); most > 0 && most < used)
                reporter.add({.message = fmt::format("`{}={}` allows fewer channels than the {} rails in use", name,
                                                     *most, used),
                              .where = spanOf(rank.view, name),
                              .effect = "a channel leaves a node by one rail, so some rails will be idle",
                              .fix = fixByRemoving(name)},
                             rank);
    }
}

bool logsVerbosely(const View& view) {
    const std::string* level = view.text("NCCL_DEBUG");
    return level && (equalIgnoringCase(*level, "INFO") || equalIgnoringCase(*level, "TRACE"));
}

void checkDebugLeftOn(const PredictedJob& predicted, Reporter& reporter) {
    for (const View& view : predicted.environments())
        if (logsVerbosely(view))
            reporter.add({
                .severity = Severity::Note,
                .message = fmt::format("`NCCL_DEBUG` is {}", *view.text("NCCL_DEBUG")),
                .where = spanOf(view, "NCCL_DEBUG"),
                .effect = "useful for a first run, and a very large log at scale",
                .fix = fixBySetting("once the job works", "NCCL_DEBUG", "WARN"),
            });
}

void checkDebugHidesNetwork(const PredictedJob& predicted, Reporter& reporter) {
    for (const View& view : predicted.environments()) {
        const std::string* subsystems = view.text("NCCL_DEBUG_SUBSYS");
        if (!logsVerbosely(view) || !subsystems || subsystems->empty() || subsystems->starts_with('^'))
            continue;
        const std::string words = upper(*subsystems);
        if (!contains(split(words, ','), "INIT") && !contains(split(words, ','), "ALL"))
            reporter.add({
                .severity = Severity::Note,
                .message = "`NCCL_DEBUG_SUBSYS` leaves out `INIT`",
                .where = spanOf(view, "NCCL_DEBUG_SUBSYS"),
                .effect = "the log will lack `Using network`, the line that tells RDMA from TCP",
                .fix = fixBySetting("add it", "NCCL_DEBUG_SUBSYS", "INIT," + *subsystems),
            });
    }
}

} // namespace

const Rule rules::algorithmTooNarrow{
    .text = {"algorithm-too-narrow", "NCCL_ALGO leaves some collective with no algorithm",
             "NCCL_ALGO lists what is allowed, and Tree serves only AllReduce. Up to 2.23 the other collectives fell "
             "back to Ring; from 2.24 they fail. Name the collective that you mean to restrict.",
             "export NCCL_ALGO=Tree", "export NCCL_ALGO=allreduce:Tree"},
    .onJob = {checkAlgorithmTooNarrow, Needs::Job, Scope::AnyJob, Library::Nccl},
    .leadsTo = {&algorithmTooNarrow}};

const Rule rules::protocolUnsafe{
    .text = {"protocol-unsafe", "NCCL_PROTO admits LL128 without NCCL's safety test",
             "Left alone, NCCL uses LL128 only where 128-byte stores are known to arrive whole. Any NCCL_PROTO that "
             "includes it, even by excluding another protocol, skips that test.",
             "export NCCL_PROTO=LL128", "export NCCL_PROTO=^LL128"},
    .onJob = {checkProtocolUnsafe, Needs::Job, Scope::AnyJob, Library::Nccl}};

const Rule rules::channelsTooFew{.text = {"channels-too-few", "A limit on channels leaves rails idle",
                                          "Fewer channels leave more of the GPU to the model, but a collective then "
                                          "cannot use more rails than it has channels.",
                                          "export NCCL_MAX_CTAS=2", "export NCCL_MAX_CTAS=16", "dgx-roce"},
                                 .onJob = {checkChannelsTooFew, Needs::JobAndNodes, Scope::OnFabric, Library::Nccl}};

const Rule rules::tuningForced{
    .text = {"tuning-forced", "A setting overrides NCCL's own tuning",
             "NCCL picks an algorithm, a protocol and a thread count for each call. Forcing them helps some machines "
             "and hurts others, so measure with and without. Only ever a note.",
             "export NCCL_NTHREADS=64", "export NCCL_DEBUG=WARN"},
    .onJob = {checkTuningForced, Needs::Job, Scope::AnyJob, Library::Nccl}};

const Rule rules::debugLeftOn{.text = {"debug-left-on", "NCCL_DEBUG is INFO or TRACE",
                                       "INFO is the right level for a first run, since it shows the network in use. At "
                                       "scale it writes gigabytes. Only ever a note.",
                                       "export NCCL_DEBUG=INFO", "export NCCL_DEBUG=WARN"},
                              .onJob = {checkDebugLeftOn}};

const Rule rules::debugHidesNetwork{
    .text = {"debug-hides-network", "NCCL_DEBUG_SUBSYS hides the line that names the network",
             "`Using network` belongs to INIT, not to NET, so a log restricted to NET does not show a fallback to TCP.",
             "export NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=NET", "export NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,ENV,NET"},
    .onJob = {checkDebugHidesNetwork}};

} // namespace weft
