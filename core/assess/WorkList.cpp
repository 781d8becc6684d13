#include "assess/WorkList.h"

#include "rules/Rules.h"

#include <algorithm>
#include <set>

namespace weft {
namespace {

// A rule's own summary speaks of jobs. These are for someone at a rack.
constexpr std::pair<const Rule*, const char*> shortTitles[] = {
    {&rules::hcaPortDown, "Port down"},
    {&rules::hcaRateMismatch, "Port at another rate"},
    {&rules::hcaMixedLinkLayer, "Wrong link layer"},
    {&rules::mtuMismatch, "MTU differs"},
    {&rules::railMissing, "Card missing"},
    {&rules::railsBelowRate, "Rails below their rate"},
    {&rules::railsSwapped, "Rails swapped"},
    {&rules::cableMisplaced, "Cable misplaced"},
    {&rules::cableAbsent, "Rail without a link"},
    {&rules::switchLinkDegraded, "Switch link degraded"},
    {&rules::switchUplinksUneven, "Uplinks missing or uneven"},
    {&rules::switchMtuTooSmall, "Switch MTU too small"},
    {&rules::switchPfcMismatch, "Switch PFC differs"},
    {&rules::gidNotRoutable, "Rail without an address"},
    {&rules::pcieLinkDegraded, "PCIe link degraded"},
    {&rules::acsEnabled, "ACS is on"},
    {&rules::firmwareMismatch, "Firmware differs"},
    {&rules::bondLegDown, "Bond lost a leg"},
    {&rules::gpuMissing, "GPU missing"},
    {&rules::nvlinkMissing, "NVLink missing"},
    {&rules::serviceNotRunning, "Service not running"},
    {&rules::memlockLow, "Locked memory limited"},
    {&rules::gdrOff, "No GPUDirect RDMA"},
    {&rules::addressDuplicate, "Address used twice"},
    {&rules::measuredBroken, "Failed a test"},
    {&rules::measuredSlow, "Measured slow"}};

struct Silence {
    const char* words;
    const char* title;
    const char* action;
};

// The first that fits.
constexpr Silence silences[] = {{"connection refused", "No answer: refused", "check that sshd runs"},
                                {"permission denied", "No answer: login denied", "check the user and its key"},
                                {"host key", "No answer: host key", "confirm the host's key"},
                                {"cannot be resolved", "No answer: unknown name", "check the name and the DNS"},
                                {"cancelled", "Not read", "probe it again"},
                                {"", "No answer", "check its power, its console and the management network"}};

std::string titleOfRule(const std::string& id) {
    const Rule* rule = findRule(id);
    const auto* own = std::ranges::find(shortTitles, rule, &std::pair<const Rule*, const char*>::first);
    return own != std::end(shortTitles) ? own->second : rule ? rule->text.summary : id;
}

void addFaultsOf(const Assessment& assessment, const RosterEntry& node, std::vector<Fault>& faults) {
    if (node.silence) {
        const std::string reason = lower(node.silence->reason);
        const Silence& kind =
            *std::ranges::find_if(silences, [&reason](const Silence& each) { return hasText(reason, each.words); });
        faults.push_back(
            {node.name, "", noAnswerCause, Level::NoAnswer, kind.title, printable(node.silence->reason), kind.action});
    }
    const auto ports = node.status->isFaulty() ? assessment.faultyPortsOf(node.name) : std::map<std::string, Status>();
    const std::size_t first = faults.size();
    for (const Finding* finding : node.status->why) {
        Names places;
        for (const auto& [port, status] : ports)
            if (contains(status.why, finding))
                places.push_back(port);
        for (const std::string& port : places.empty() ? Names{""} : places) {
            const Fault fault{.node = node.name,
                              .port = port,
                              .rule = finding->rule,
                              .level = finding->severity == Severity::Error ? Level::Error : Level::Warning,
                              .title = titleOfRule(finding->rule),
                              .message = finding->message,
                              .action = actionFor(*finding),
                              .isUnconfirmed = node.silence != nullptr || node.hasNotSeenAgain(*finding),
                              .isOfSwitches = isOfSwitches(*finding),
                              .findings = {finding->message}};
            const auto own = std::span(faults).subspan(first);
            if (const auto same = std::ranges::find(own, fault.identity(), &Fault::identity); same != own.end()) {
                same->message += "; " + fault.message;
                same->findings.push_back(fault.message);
                same->action += hasText(same->action, fault.action) ? "" : "; " + fault.action;
                same->isOfSwitches = same->isOfSwitches && fault.isOfSwitches;
            } else {
                faults.push_back(fault);
            }
        }
    }
}

std::vector<Fault> faultsOfAll(const Assessment& assessment) {
    std::vector<Fault> faults;
    for (const RosterEntry& node : assessment.roster)
        addFaultsOf(assessment, node, faults);
    return faults;
}

std::vector<WorkItem> groupedByCause(std::vector<Fault> faults) {
    std::map<std::string, WorkItem> byTitle;
    std::ranges::stable_sort(faults, std::greater(), &Fault::level);
    for (Fault& fault : faults)
        byTitle[fault.title].faults.push_back(std::move(fault));
    std::vector<WorkItem> causes;
    for (auto& [title, cause] : byTitle)
        causes.push_back(std::move(cause));
    std::ranges::stable_sort(causes, std::greater(),
                             [](const WorkItem& cause) { return std::pair(cause.lead().level, cause.faults.size()); });
    return causes;
}

using FaultKey = std::tuple<std::string, std::string, std::string>;

// Marks the new ones, and adds those that could not be looked for. Returns those that are gone.
std::vector<Fault> compareFaults(const Assessment& now, std::vector<Fault>& faults, std::vector<Fault> earlier) {
    std::set<FaultKey> before;
    for (const Fault& fault : earlier)
        before.emplace(fault.identity());
    std::set<FaultKey> after;
    std::set<std::pair<std::string, std::string>> newlyBadPorts;
    for (Fault& fault : faults) {
        after.emplace(fault.identity());
        fault.isNew = !before.contains(fault.identity());
        if (fault.isNew && !fault.port.empty())
            newlyBadPorts.emplace(fault.node, fault.port);
    }
    std::set<std::pair<std::string, std::string>> unchecked;
    for (const Unchecked& rule : now.verdict ? now.verdict->unchecked : std::vector<Unchecked>())
        for (const std::string& node : rule.nodes.empty() ? Names{""} : rule.nodes)
            unchecked.emplace(rule.rule, node);
    std::vector<Fault> mended;
    for (Fault& old : earlier) {
        const RosterEntry* node = now.entry(old.node);
        // A slow port that has gone down was not mended.
        if (!node || after.contains(old.identity()) || newlyBadPorts.contains({old.node, old.port}))
            continue;
        old.isUnconfirmed = node->silence || now.statusOf({old.node, old.port}).level == Level::Unchecked ||
                            unchecked.contains({old.rule, old.node}) || unchecked.contains({old.rule, ""});
        (old.isUnconfirmed ? faults : mended).push_back(std::move(old));
    }
    return mended;
}

} // namespace

// Leaving the node out repairs nothing.
std::string actionFor(const Finding& finding) {
    if (!finding.fix)
        return "read the explanation of " + quote(finding.rule);
    return finding.fix->text.substr(0, finding.fix->text.find(", or leave the "));
}

WorkList narrowed(WorkList work, const std::function<bool(const Fault&)>& admits) {
    for (std::vector<WorkItem>* items : {&work.open, &work.accepted, &work.mended}) {
        for (WorkItem& item : *items)
            std::erase_if(item.faults, std::not_fn(admits));
        std::erase_if(*items, [](const WorkItem& item) { return item.faults.empty(); });
    }
    return work;
}

void RepairNotes::accept(std::span<const Fault> faults, const std::string& reason) {
    std::set<FaultKey> chosen;
    for (const Fault& fault : faults)
        chosen.emplace(fault.identity());
    std::erase_if(accepted,
                  [&chosen](const Acceptance& old) { return chosen.contains({old.node, old.port, old.rule}); });
    for (const auto& [node, port, rule] : reason.empty() ? std::set<FaultKey>() : chosen)
        accepted.push_back({node, port, rule, reason});
}

void RepairNotes::remark(const std::string& node, const std::string& text) {
    if (trim(text).empty())
        remarks.erase(node);
    else
        remarks[node] = trim(text);
}

Names WorkItem::nodes() const {
    Names names;
    for (const Fault& fault : faults)
        names.push_back(fault.node);
    sortUnique(names);
    return names;
}

Names WorkList::nodes() const {
    Names names;
    for (const WorkItem& cause : open)
        std::ranges::move(cause.nodes(), std::back_inserter(names));
    sortUnique(names);
    return names;
}

WorkList makeWorkList(const Assessment& now, const Assessment* earlier, const RepairNotes& notes) {
    std::vector<Fault> faults = faultsOfAll(now);
    WorkList list{.hasEarlierLook = earlier != nullptr};
    if (earlier)
        list.mended = groupedByCause(compareFaults(now, faults, faultsOfAll(*earlier)));
    std::map<FaultKey, std::string> reasons;
    for (const Acceptance& entry : notes.accepted)
        reasons[{entry.node, entry.port, entry.rule}] = entry.reason;
    std::vector<Fault> open;
    std::vector<Fault> accepted;
    for (Fault& fault : faults) {
        if (const auto reason = reasons.find(fault.identity()); reason != reasons.end())
            fault.acceptedFor = reason->second;
        (fault.acceptedFor.empty() ? open : accepted).push_back(std::move(fault));
    }
    list.open = groupedByCause(std::move(open));
    list.accepted = groupedByCause(std::move(accepted));
    return list;
}

} // namespace weft
