#include "rules/LoggedRun.h"

#include "rules/Fold.h"

namespace weft::logs {
namespace {

constexpr std::size_t mostLinesKept = 50;

std::optional<double> earlier(const std::optional<double>& a, const std::optional<double>& b) {
    return a && b ? std::min(a, b) : std::max(a, b);
}

} // namespace

void addLine(LogFinding& logFinding, const Line& line) {
    const auto place = std::ranges::lower_bound(logFinding.lines, line.at, {}, &Line::at);
    if (!line || (place != logFinding.lines.end() && place->at == line.at))
        return;
    ++logFinding.lineCount;
    logFinding.lines.insert(place, line);
    logFinding.lines.resize(std::min(logFinding.lines.size(), mostLinesKept));
}

void mergeInto(std::vector<LogFinding>& all, LogFinding more) {
    const auto into = std::ranges::find_if(all, [&](const LogFinding& other) {
        return other.finding.rule == more.finding.rule && other.finding.message == more.finding.message;
    });
    if (into == all.end())
        return all.push_back(std::move(more));
    mergeFinding(into->finding, std::move(more.finding));
    const auto lineCount = into->lineCount + more.lineCount;
    for (const Line& line : more.lines)
        addLine(*into, line);
    into->lineCount = lineCount;
    into->time = earlier(into->time, more.time);
    for (const auto& [host, ports] : more.portsByHost)
        addDistinct(into->portsByHost[host], ports);
    for (LogFinding& follower : more.followers)
        mergeInto(into->followers, std::move(follower));
}

LoggedRun::LoggedRun(LogContext& book, Processes processes, const Events& events)
    : m_book(book), m_processes(std::move(processes)) {
    for (const Process* process : m_processes) {
        addOnce(m_hosts, process->host);
        m_files.insert(process->first.at.file);
    }
    sortUnique(m_hosts);
    for (const Event* event : events) {
        m_events[event->sign].push_back(event);
        m_files.insert(event->line.at.file);
    }
    // With NCCL_DEBUG_FILE, the application's own output is in a file of its own.
    for (int file = 0; book.log.jobs == 1 && file < std::ssize(book.log.files); ++file)
        m_files.insert(file);
    m_spread = findSpread();
}

Spread LoggedRun::findSpread() const {
    int nodes = 0;
    int rankCount = 0;
    std::set<int> ranks;
    for (const Process* process : m_processes) {
        nodes = std::max(nodes, process->nodeCount);
        rankCount = std::max(rankCount, process->rankCount);
        ranks.insert(process->ranks.begin(), process->ranks.end());
    }
    if (m_hosts.size() > 1 || nodes > 1)
        return Spread::SeveralNodes;
    return nodes == 1 || (rankCount > 0 && std::ssize(ranks) >= rankCount) ? Spread::OneNode : Spread::Unknown;
}

const GpuModel& gpuModelOf(const LoggedRun& logged, const Process& process) {
    const NodeNics* nics = process.gpu.empty() ? logged.nicsOf(process.host) : nullptr;
    return nics && !items(nics->node->gpus).empty() ? weft::gpuModelOf(nics->node->gpus->front())
                                                    : gpuModelNamed(process.gpu);
}

std::optional<Version> LoggedRun::version() const {
    return seen(EventKind::Version).empty() ? std::nullopt : Version::parse(seen(EventKind::Version).front()->detail);
}

const Events& LoggedRun::seen(EventKind sign) const {
    static const Events none;
    const auto found = m_events.find(sign);
    return found == m_events.end() ? none : found->second;
}

Events LoggedRun::seen(std::initializer_list<EventKind> signs) const {
    Events all;
    for (const EventKind sign : signs)
        all.insert(all.end(), seen(sign).begin(), seen(sign).end());
    return all;
}

Events LoggedRun::seenOn(const Process& process, EventKind sign) const {
    Events own;
    for (const Event* event : seen(sign))
        if (event->process < 0 ? event->host.empty() || event->host == process.host : processOf(*event) == &process)
            own.push_back(event);
    return own;
}

const Process* LoggedRun::processOf(const Event& event) const {
    return event.process < 0 ? nullptr : &m_book.log.processes[static_cast<std::size_t>(event.process)];
}

const NodeNics* LoggedRun::nicsOf(std::string_view host) const {
    const auto found = m_book.nodes.find(host);
    return found == m_book.nodes.end() ? nullptr : &m_book.fabric.of(*found->second);
}

bool LoggedRun::hasFailed() const {
    constexpr EventKind fatal[] = {EventKind::Failure,      EventKind::Timeout,        EventKind::Completion,
                                   EventKind::QpConnect,    EventKind::ConnectFailed,  EventKind::SizeMismatch,
                                   EventKind::GlooMesh,     EventKind::NetworkMissing, EventKind::LinkLayerClash,
                                   EventKind::VersionClash, EventKind::UcxUnreachable, EventKind::Preflight};
    return std::ranges::any_of(fatal, [this](EventKind sign) { return m_events.contains(sign); }) ||
           m_events.contains(EventKind::OutOfMemory) || (m_events.contains(EventKind::TimeLimit) && !madeProgress());
}

bool LoggedRun::madeProgress() const {
    return std::ranges::any_of(
        m_files, [this](int file) { return m_book.log.files[static_cast<std::size_t>(file)].lastProgress > 0; });
}

bool LoggedRun::madeProgressBefore(Position at) const {
    const int first = m_book.log.files[static_cast<std::size_t>(at.file)].firstProgress;
    // In a file of several runs, the progress may be an earlier one's.
    const auto beganBefore = [&](const Process* process) { return process->first.at < Position{at.file, first}; };
    return first == 0 ? madeProgress()
                      : first < at.number && (m_book.log.jobs == 1 || std::ranges::any_of(m_processes, beganBefore));
}

bool LoggedRun::carriedOn(const Event& event) const {
    const Process* process = processOf(event);
    const int last = m_book.log.files[static_cast<std::size_t>(event.last.file)].lastProgress;
    return (process && process->milestone > event.last) ||
           (last == 0 ? madeProgress() && !hasFailed() : last > event.last.number);
}

std::vector<LogFinding> LoggedRun::examine(std::vector<Finding> ofTests) && {
    static const auto inTurn = [] {
        std::vector<const Rule*> checked;
        std::ranges::copy_if(allRules(), std::back_inserter(checked),
                             [](const Rule* rule) { return rule->onLog.check != nullptr; });
        std::ranges::stable_sort(checked, {}, [](const Rule* rule) { return rule->onLog.stage; });
        return checked;
    }();
    m_ofTests = std::move(ofTests);
    for (const Rule* rule : inTurn) {
        m_reporter.startRule(*rule);
        rule->onLog.check(*this);
    }
    foldLogged(logFindings());
    return std::move(logFindings());
}

LogFinding& LoggedRun::report(Finding finding, const Events& events) {
    LogFinding& logFinding = m_reporter.merge(std::move(finding));
    for (const Event* event : events) {
        addOnce(logFinding.finding.nodes, event->host);
        if (!event->device.empty() && event->sign != EventKind::Version) {
            addDistinct(logFinding.finding.devices, {event->device});
            addDistinct(logFinding.portsByHost[event->host], {event->device});
        }
        const auto counted = logFinding.lineCount;
        addLine(logFinding, event->line);
        logFinding.lineCount += logFinding.lineCount > counted ? event->count - 1 : 0;
        logFinding.time = earlier(logFinding.time, event->time);
        m_book.explained.insert(event);
    }
    return logFinding;
}

LogFinding& LoggedRun::report(Finding finding, const Process& process, const Line& line) {
    const Names ports = finding.devices;
    LogFinding& logFinding = m_reporter.merge(std::move(finding));
    if (!ports.empty())
        addDistinct(logFinding.portsByHost[process.host], ports);
    addOnce(logFinding.finding.nodes, process.host);
    addLine(logFinding, line);
    return logFinding;
}

void LoggedRun::unchecked(const Rule& rule, const std::string& reason) {
    if (const Unchecked entry{rule.id(), reason}; !contains(m_book.unchecked, entry))
        m_book.unchecked.push_back(entry);
}

std::map<const Cause*, Events> byCause(const Events& events) {
    std::map<const Cause*, Events> groups;
    for (const Event* event : events)
        if (event->cause)
            groups[event->cause].push_back(event);
    return groups;
}

std::optional<std::string> ownerOf(const std::string& address, const Cluster* cluster) {
    const auto parsed = Address::parse(address);
    if (!cluster || !parsed)
        return std::nullopt;
    Names owners;
    for (const Node& node : cluster->nodes)
        for (const Netdev& netdev : items(node.netdevs))
            if (std::ranges::count(items(netdev.addresses), *parsed, &Prefix::address) > 0)
                owners.push_back(node.name);
    return owners.size() == 1 ? std::optional(owners.front()) : std::nullopt;
}

Span placeOf(const Line& line, const RunLog& log) {
    return line ? Span{log.files[static_cast<std::size_t>(line.at.file)].name, line.at.number, 1} : Span();
}

std::string deviceOf(const UsedPort& port) {
    return port.device.ends_with("_dma") ? port.device.substr(0, port.device.size() - 4) : port.device;
}

} // namespace weft::logs
