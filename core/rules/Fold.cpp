#include "rules/Fold.h"

#include <set>

namespace weft {
namespace {

const Rule& ruleOf(const Finding& finding) { return *findRule(finding.rule); }

bool overlap(const Names& some, const Names& others) {
    const auto isAmongOthers = [&](const std::string& name) {
        return std::ranges::binary_search(others, name, naturalLess);
    };
    return std::ranges::any_of(some, isAmongOthers);
}

// A prediction knows every node and port at fault, so a cause must cover all of its effect.
bool explainsInJob(const LogFinding& root, const LogFinding& follower) {
    const Finding& cause = root.finding;
    const Finding& effect = follower.finding;
    if (cause.severity == Severity::Note || cause.rule == effect.rule || !leadsTo(cause, effect) ||
        ruleOf(effect).isLastResort)
        return false;
    // A setting that names no port explains only what is said of the same variable.
    if (isOfSetting(cause, effect) && cause.devices.empty() && !shareVariable(cause, effect))
        return false;
    if (cause.nodes.empty())
        return cause.where && cause.where.file == effect.where.file && cause.where.line == effect.where.line;
    const auto includes = [](const Names& all, const Names& some) {
        return !some.empty() && std::ranges::includes(all, some, naturalLess);
    };
    return includes(cause.nodes, effect.nodes) && (cause.devices.empty() || includes(cause.devices, effect.devices));
}

// In a log, a fault on one node mostly shows on its peers. These do not.
bool mayReach(const Finding& cause, const Finding& effect) {
    const auto isOutOfGpuMemory = [](const std::string& line) { return hasText(line, "out of memory"); };
    if (cause.rule == rules::nvlinkSetupFailed)
        return overlap(cause.nodes, effect.nodes) && std::ranges::none_of(effect.evidence, isOutOfGpuMemory);
    if (effect.rule == rules::socketFallback)
        return cause.nodes.empty() || effect.nodes.empty() || overlap(cause.nodes, effect.nodes);
    return effect.rule != rules::gdrOff || overlap(cause.nodes, effect.nodes);
}

bool endsRank(const Finding& finding) {
    constexpr int remoteStatuses[] = {9, 10, 11, 15, 16};
    const bool isLocalCompletion = finding.rule == rules::completionError && !ranOutOfRetries(finding) &&
                                   !contains(remoteStatuses, finding.completionStatus);
    return finding.severity == Severity::Error && (isLocalCompletion || ruleOf(finding).harm == Harm::EndsRank);
}

bool explainsInLog(const LogFinding& cause, const LogFinding& effect) {
    const Finding& root = cause.finding;
    if (root.severity == Severity::Note || effect.finding.severity == Severity::Note || cause.isSymptom)
        return false;
    // A peer that does not answer may have died of a fault of its own.
    return (leadsTo(root, effect.finding) && mayReach(root, effect.finding)) ||
           (overlap(effect.peers, root.nodes) && endsRank(root) &&
            !(cause.time && effect.time && *effect.time < *cause.time));
}

// Errors in settings that a run survives do not explain why it stopped.
bool mayEndRun(const LogFinding& logFinding) {
    const Finding& finding = logFinding.finding;
    return (finding.severity == Severity::Error &&
            (finding.preventedStart || ruleOf(finding).harm != Harm::Survivable)) ||
           std::ranges::any_of(logFinding.followers, mayEndRun);
}

// Among symptoms alone, those that say more come first.
int vaguenessOf(const LogFinding& logFinding) {
    using namespace rules;
    constexpr const Rule* vaguest[] = {&unexplainedWarning, &foreignConnection, &peerLost,      &initStuck,
                                       &jobFailed,          &testFailed,        &testIncomplete};
    if (!logFinding.isSymptom || isAnyOf(logFinding.finding, {&applicationError, &ucxOpenFailed, &ucxConnectFailed}))
        return logFinding.isSymptom ? 1 : 0;
    const auto* found = std::ranges::find(vaguest, &ruleOf(logFinding.finding));
    return found == std::end(vaguest) ? 2 : 3 + static_cast<int>(found - std::begin(vaguest));
}

// Of findings in the order of `sortLogFindings`.
bool explainsSymptom(const LogFinding& cause, const LogFinding& effect) {
    if (&cause > &effect || effect.finding.severity == Severity::Note)
        return false;
    return effect.isSymptom ? mayEndRun(cause) || (cause.isSymptom && vaguenessOf(cause) < vaguenessOf(effect))
                            : effect.finding.rule == rules::predictionDiffers && !cause.isSymptom &&
                                  cause.finding.severity == Severity::Error;
}

// The longest chain of effects that may follow from it.
int reachOf(const Rule& rule) {
    int reach = 0;
    for (const Lead& lead : rule.leadsTo)
        reach = std::max(reach, lead.effect == &rule ? 1 : 1 + reachOf(*lead.effect));
    return reach;
}

using Explains = bool (*)(const LogFinding& cause, const LogFinding& effect);

// A finding stays the cause of what it has adopted, so a chain folds in any order.
template <Explains explains> bool orItsFollower(const LogFinding& cause, const LogFinding& effect) {
    const auto explainsIt = [&](const LogFinding& follower) { return explains(follower, effect); };
    return explainsIt(cause) || std::ranges::any_of(cause.followers, explainsIt);
}

// Moves each finding among the followers of the first that explains it.
// No cause is looked for where the rule is not among `effects`.
void fold(std::vector<LogFinding>& findings, Explains explains, const std::set<std::string>* effects = nullptr) {
    for (LogFinding& one : findings) {
        sortUnique(one.finding.nodes);
        sortUnique(one.finding.devices);
    }
    for (auto i = std::ssize(findings) - 1; i >= 0; --i) {
        const auto effect = findings.begin() + i;
        if (effects && !effects->contains(effect->finding.rule))
            continue;
        const auto cause = std::ranges::find_if(
            findings, [&](const LogFinding& other) { return &other != &*effect && explains(other, *effect); });
        if (cause == findings.end())
            continue;
        auto further = std::exchange(effect->followers, {});
        cause->followers.push_back(std::move(*effect));
        std::ranges::move(further, std::back_inserter(cause->followers));
        findings.erase(effect);
    }
}

void takeConsequences(Finding& cause, Finding& effect) {
    cause.severity = std::max(cause.severity, effect.severity);
    cause.consequences.push_back(effect.rule);
    std::ranges::move(std::exchange(effect.consequences, {}), std::back_inserter(cause.consequences));
    std::erase(cause.consequences, cause.rule);
    sortUnique(cause.consequences);
}

} // namespace

bool leadsTo(const Finding& cause, const Finding& effect) {
    return std::ranges::any_of(ruleOf(cause).leadsTo, [&](const Lead& lead) {
        return effect.rule == *lead.effect && (!lead.holds || lead.holds(cause, effect));
    });
}

std::ptrdiff_t placeInTable(std::string_view rule) {
    return std::ranges::find(allRules(), findRule(rule)) - allRules().begin();
}

bool ranOutOfRetries(const Finding& finding) {
    return finding.completionStatus == 12 || finding.completionStatus == 13;
}

std::vector<Finding> foldPredicted(std::vector<LogFinding> findings) {
    const auto place = [](const LogFinding& one) { return placeInTable(one.finding.rule); };
    std::ranges::stable_sort(findings, {}, place);
    std::set<std::string> effects;
    for (const LogFinding& one : findings)
        for (const Lead& lead : ruleOf(one.finding).leadsTo)
            effects.insert(lead.effect->id());
    fold(findings, orItsFollower<explainsInJob>, &effects);
    std::vector<Finding> causes;
    for (LogFinding& root : findings) {
        Finding& cause = causes.emplace_back(std::move(root.finding));
        std::ranges::reverse(root.followers);
        std::ranges::stable_sort(root.followers, {}, place);
        for (LogFinding& follower : root.followers) {
            Finding& effect = follower.finding;
            if (!cause.fix)
                cause.fix = effect.fix;
            if (effect.severity == Severity::Note)
                continue;
            if (effect.severity > cause.severity)
                cause.effect = effect.effect;
            cause.evidence.push_back(effect.message);
            takeConsequences(cause, effect);
        }
    }
    return causes;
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
                          logFinding.lines.empty() ? logs::Position() : logFinding.lines.front().at);
    });
}

void foldLogged(std::vector<LogFinding>& logFindings) {
    for (const Explains explains : std::array<Explains, 2>{orItsFollower<explainsInLog>, explainsSymptom}) {
        fold(logFindings, explains);
        for (LogFinding& cause : logFindings)
            for (LogFinding& follower : cause.followers)
                takeConsequences(cause.finding, follower.finding);
        sortLogFindings(logFindings);
    }
    for (LogFinding& cause : logFindings)
        std::ranges::stable_sort(cause.followers, {}, [](const LogFinding& follower) {
            return std::pair(vaguenessOf(follower), -reachOf(ruleOf(follower.finding)));
        });
}

} // namespace weft
