#include "rules/LoggedRun.h"

// Which finding merely follows from which.
namespace weft::logs {
namespace {

struct Causation {
    Names causes;
    Names effects;
};

// From the root outwards: a cause in an earlier row is the likelier first one.
const std::vector<Causation>& causations() {
    static const std::vector<Causation> all{
        {{"variable-not-exported"}, {"env-differs-across-ranks", "plugin-mismatch", "prediction-differs"}},
        {{"value-invalid"}, {"hca-no-match", "ifname-no-match", "value-invalid"}},
        {{"rdma-disabled", "verbs-library-missing", "rdma-resource-missing", "hca-no-match", "plugin-missing",
          "provider-mismatch", "hca-port-down", "rail-missing"},
         {"socket-fallback", "start-fails"}},
        {{"socket-fallback"}, {"plugin-mismatch", "bandwidth-tcp-speed", "bandwidth-low"}},
        {{"ifname-no-match"}, {"start-fails"}},
        {{"version-mismatch", "plugin-mismatch", "env-differs-across-ranks"},
         {"ranks-disagree", "completion-error", "qp-connect-failed", "bootstrap-unreachable", "cuda-error"}},
        {{"ifname-virtual", "ifname-on-fabric", "address-duplicate", "bootstrap-unreachable"},
         {"bootstrap-unreachable", "init-stuck"}},
        {{"hca-prefix-overmatch"},
         {"hca-mixed-link-layer", "hca-rate-mismatch", "mtu-mismatch", "gid-empty", "gid-not-routable"}},
        {{"gid-empty", "gid-not-routable"}, {"gid-differs-across-nodes"}},
        {{"gid-empty", "gid-not-routable", "gid-differs-across-nodes", "hca-mixed-link-layer", "hca-prefix-overmatch",
          "hca-not-a-rail", "hca-port-down", "link-flap", "rail-missing", "rails-swapped", "subnet-overlap",
          "fabric-event"},
         {"completion-error", "qp-connect-failed"}},
        {{"mtu-mismatch", "acs-enabled", "adapter-failed", "rdma-core-too-old", "retries-too-few",
          "traffic-class-without-pfc"},
         {"completion-error"}},
        {{"ucx-device-no-match"}, {"ucx-tls-invalid"}},
        {{"ucx-device-no-match", "ucx-tls-invalid"}, {"ucx-unreachable"}},
        {{"algorithm-too-narrow"}, {"algorithm-too-narrow"}},
        {{"gdr-off"}, {"gdr-off"}},
        {{"nvlink-setup-failed"}, {"cuda-error"}},
        {{"memlock-low"}, {"memlock-low", "memory-registration-failed"}},
        {{"gdr-off", "hca-port-down", "rail-missing", "hca-rate-mismatch", "hca-prefix-overmatch", "link-flap",
          "p2p-disabled", "shm-disabled", "acs-enabled", "nvlink-unused"},
         {"bandwidth-low", "bandwidth-tcp-speed", "bandwidth-no-p2p"}},
    };
    return all;
}

bool overlap(const Names& some, const Names& others) {
    const auto isAmongOthers = [&](const std::string& name) {
        return std::ranges::binary_search(others, name, naturalLess);
    };
    return std::ranges::any_of(some, isAmongOthers);
}

// A list that leaves the wrong ports in use is known only by its variable's name.
bool spoilsHcaList(const Finding& finding) {
    return finding.rule == "value-invalid" && hasText(finding.message, "`NCCL_IB_HCA`");
}

bool concernsSameThing(const Finding& cause, const Finding& effect) {
    if (cause.rule == "value-invalid")
        return effect.rule == "ifname-no-match" ? hasText(cause.message, "`NCCL_SOCKET_IFNAME`")
               : effect.rule == "hca-no-match"
                   ? spoilsHcaList(cause)
                   : hasText(effect.message, "could not read") && !hasText(cause.message, "could not read");
    if (cause.rule == "gdr-off" && effect.rule == "gdr-off")
        return hasText(cause.message, "`NCCL_") && overlap(cause.nodes, effect.nodes);
    if (cause.rule == "nvlink-setup-failed")
        return overlap(cause.nodes, effect.nodes) && !hasText(join(effect.evidence, " "), "out of memory");
    if (effect.rule == "socket-fallback")
        return cause.nodes.empty() || effect.nodes.empty() || overlap(cause.nodes, effect.nodes);
    // A fault of one port does not explain errors that name only others.
    const bool namesPorts = !cause.devices.empty() && !effect.devices.empty();
    return cause.rule != "hca-prefix-overmatch" || !namesPorts || !effect.rule.starts_with("hca-") ||
           overlap(effect.devices, cause.devices);
}

bool isLocalFault(const Finding& finding) {
    return finding.rule == "completion-error" && !hasText(finding.message, "RETRY_EXC") &&
           !hasText(finding.message, "REM_");
}

bool endsRank(const Finding& finding) {
    constexpr std::string_view rules[] = {
        "out-of-memory", "cuda-error",        "memlock-low",   "memory-registration-failed",
        "shm-too-small", "qp-connect-failed", "adapter-failed"};
    return finding.severity == Severity::Error && (contains(rules, finding.rule) || isLocalFault(finding));
}

bool explains(const LogFinding& cause, const LogFinding& effect) {
    const Finding& root = cause.finding;
    if (root.severity == Severity::Note || cause.isSymptom)
        return false;
    if (mayCause(root.rule, effect.finding.rule))
        return concernsSameThing(root, effect.finding);
    if (root.rule == "value-out-of-range")
        return hasText(root.message, "`NCCL_IB_RETRY_CNT`")
                   ? hasText(effect.finding.message, "RETRY_EXC")
                   : effect.finding.rule == "qp-connect-failed" && !hasText(root.message, "`NCCL_IB_TIMEOUT`") &&
                         hasText(root.message, "`NCCL_IB_");
    if (spoilsHcaList(root))
        return contains(Names{"socket-fallback", "start-fails", "completion-error", "qp-connect-failed",
                              "hca-mixed-link-layer", "hca-rate-mismatch"},
                        effect.finding.rule);
    // A peer that does not answer may have died of a fault of its own.
    return endsRank(root) && overlap(effect.peers, root.nodes) &&
           !(cause.time && effect.time && *effect.time < *cause.time);
}

// Errors in settings that a run survives do not explain why it stopped.
bool mayEndRun(const LogFinding& logFinding) {
    constexpr std::string_view survivable[] = {"value-out-of-range",    "socket-fallback",       "rdma-disabled",
                                               "verbs-library-missing", "rdma-resource-missing", "hca-no-match",
                                               "plugin-missing",        "bandwidth-tcp-speed"};
    const auto isFatal = [&](const LogFinding& follower) { return mayEndRun(follower); };
    const bool failedToStart = logFinding.finding.effect == "NCCL failed to start";
    return (logFinding.finding.severity == Severity::Error &&
            (failedToStart || !contains(survivable, logFinding.finding.rule))) ||
           std::ranges::any_of(logFinding.followers, isFatal);
}

// Among symptoms alone, those that say more come first.
int vaguenessOf(const LogFinding& logFinding) {
    constexpr std::string_view vaguest[] = {"unexplained-warning", "foreign-connection", "peer-lost",      "init-stuck",
                                            "job-failed",          "test-failed",        "test-incomplete"};
    const auto* found = std::ranges::find(vaguest, logFinding.finding.rule);
    if (!logFinding.isSymptom || logFinding.finding.rule == "application-error")
        return logFinding.isSymptom ? 1 : 0;
    return found == std::end(vaguest) ? 2 : 3 + static_cast<int>(found - std::begin(vaguest));
}

// How far down a chain of causes it stands.
std::ptrdiff_t depthOf(const LogFinding& logFinding) {
    return std::ranges::find_if(causations(),
                                [&](const Causation& row) { return contains(row.causes, logFinding.finding.rule); }) -
           causations().begin();
}

void adopt(LogFinding& cause, LogFinding effect) {
    Finding& root = cause.finding;
    root.severity = std::max(root.severity, effect.finding.severity);
    root.consequences.push_back(effect.finding.rule);
    std::ranges::copy(effect.finding.consequences, std::back_inserter(root.consequences));
    std::erase(root.consequences, root.rule);
    sortUnique(root.consequences);
    effect.finding.consequences.clear();
    auto further = std::exchange(effect.followers, {});
    cause.followers.push_back(std::move(effect));
    std::ranges::move(further, std::back_inserter(cause.followers));
}

// Moves each clue for which `causeOf` finds one under that cause.
template <class CauseOf> void foldBy(std::vector<LogFinding>& logFindings, CauseOf causeOf) {
    for (std::size_t i = logFindings.size(); i > 0; --i) {
        const auto effect = logFindings.begin() + static_cast<std::ptrdiff_t>(i - 1);
        const auto cause = std::ranges::find_if(
            logFindings, [&](const LogFinding& other) { return &other != &*effect && causeOf(other, *effect); });
        if (cause == logFindings.end() || effect->finding.severity == Severity::Note)
            continue;
        adopt(*cause, std::move(*effect));
        logFindings.erase(effect);
    }
}

} // namespace

bool mayCause(std::string_view cause, std::string_view effect) {
    return std::ranges::any_of(causations(), [&](const Causation& row) {
        return contains(row.causes, cause) && contains(row.effects, effect);
    });
}

void sortLogFindings(std::vector<LogFinding>& logFindings) {
    // File order across hosts is not time order, so times decide when every error has one.
    const auto isUntimedError = [](const LogFinding& logFinding) {
        return logFinding.finding.severity == Severity::Error && !logFinding.time && !logFinding.isSymptom;
    };
    const bool areTimed = std::ranges::none_of(logFindings, isUntimedError);
    std::ranges::stable_sort(logFindings, {}, [&](const LogFinding& logFinding) {
        return std::tuple(-static_cast<int>(logFinding.finding.severity), !mayEndRun(logFinding),
                          vaguenessOf(logFinding), areTimed ? logFinding.time.value_or(0) : 0, logFinding.lines.empty(),
                          logFinding.lines.empty() ? Position() : logFinding.lines.front().at);
    });
}

void foldLogFindings(std::vector<LogFinding>& logFindings) {
    for (LogFinding& logFinding : logFindings) {
        sortUnique(logFinding.finding.nodes);
        sortUnique(logFinding.finding.devices);
    }
    // A finding stays the cause of what it has adopted, so a chain folds in any order.
    foldBy(logFindings, [](const LogFinding& cause, const LogFinding& effect) {
        const auto explainsIt = [&](const LogFinding& follower) { return explains(follower, effect); };
        return explains(cause, effect) || std::ranges::any_of(cause.followers, explainsIt);
    });
    sortLogFindings(logFindings);
    foldBy(logFindings, [](const LogFinding& cause, const LogFinding& effect) {
        const bool isEarlier = &cause < &effect && cause.finding.severity != Severity::Note;
        return isEarlier &&
               (effect.isSymptom ? mayEndRun(cause) || (cause.isSymptom && vaguenessOf(cause) < vaguenessOf(effect))
                                 : effect.finding.rule == "prediction-differs" && !cause.isSymptom &&
                                       cause.finding.severity == Severity::Error);
    });
    for (LogFinding& logFinding : logFindings)
        std::ranges::stable_sort(logFinding.followers, {}, [](const LogFinding& follower) {
            return std::pair(vaguenessOf(follower), depthOf(follower));
        });
    sortLogFindings(logFindings);
}

} // namespace weft::logs
