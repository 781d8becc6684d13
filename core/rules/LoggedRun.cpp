#include "rules/LoggedRun.h"

namespace weft::logs {
namespace {

constexpr std::size_t mostLinesKept = 50;

void addNames(Names& names, const Names& more) {
    for (const std::string& name : more)
        if (!name.empty() && (names.empty() || names.back() != name))
            names.push_back(name);
}

void addDistinct(Names& names, const Names& more, std::size_t most) {
    for (const std::string& name : more)
        if (names.size() < most && !contains(names, name))
            names.push_back(name);
}

void mergeFinding(Finding& into, Finding more) {
    if (more.severity > into.severity) {
        into.severity = more.severity;
        into.effect = std::move(more.effect);
    }
    addNames(into.nodes, more.nodes);
    addDistinct(into.devices, more.devices, 64);
    addDistinct(into.consequences, more.consequences, 64);
    addDistinct(into.evidence, more.evidence, 8);
}

std::optional<double> earlier(const std::optional<double>& a, const std::optional<double>& b) {
    return a && b ? std::min(a, b) : std::max(a, b);
}

} // namespace

void addLine(Clue& clue, const Line& line) {
    const auto place = std::ranges::lower_bound(clue.lines, line.at, {}, &Line::at);
    if (!line || (place != clue.lines.end() && place->at == line.at))
        return;
    ++clue.lineCount;
    clue.lines.insert(place, line);
    clue.lines.resize(std::min(clue.lines.size(), mostLinesKept));
}

void mergeClue(Clue& into, Clue more) {
    mergeFinding(into.finding, std::move(more.finding));
    const auto lineCount = into.lineCount + more.lineCount;
    for (const Line& line : more.lines)
        addLine(into, line);
    into.lineCount = lineCount;
    into.time = earlier(into.time, more.time);
    for (Clue& follower : more.followers) {
        const auto same = std::ranges::find_if(into.followers, [&](const Clue& other) {
            return other.finding.rule == follower.finding.rule && other.finding.message == follower.finding.message;
        });
        if (same == into.followers.end())
            into.followers.push_back(std::move(follower));
        else
            mergeClue(*same, std::move(follower));
    }
}

Inquest::Inquest(Casebook& book, Processes processes, const Events& events)
    : m_book(book), m_processes(std::move(processes)) {
    for (const Process* process : m_processes) {
        addNames(m_hosts, {process->host});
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

Spread Inquest::findSpread() const {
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

const GpuModel& gpuModelOf(const Inquest& inquest, const Process& process) {
    const NodeNics* nics = process.gpu.empty() ? inquest.nicsOf(process.host) : nullptr;
    return nics && !items(nics->node->gpus).empty() ? weft::gpuModelOf(nics->node->gpus->front())
                                                    : gpuModelNamed(process.gpu);
}

std::optional<Version> Inquest::version() const {
    return seen(Sign::Version).empty() ? std::nullopt : Version::parse(seen(Sign::Version).front()->detail);
}

const Events& Inquest::seen(Sign sign) const {
    static const Events none;
    const auto found = m_events.find(sign);
    return found == m_events.end() ? none : found->second;
}

Events Inquest::seen(std::initializer_list<Sign> signs) const {
    Events all;
    for (const Sign sign : signs)
        all.insert(all.end(), seen(sign).begin(), seen(sign).end());
    return all;
}

Events Inquest::seenOn(const Process& process, Sign sign) const {
    Events own;
    for (const Event* event : seen(sign))
        if (event->process < 0 ? event->host.empty() || event->host == process.host : processOf(*event) == &process)
            own.push_back(event);
    return own;
}

const Process* Inquest::processOf(const Event& event) const {
    return event.process < 0 ? nullptr : &m_book.log.processes[static_cast<std::size_t>(event.process)];
}

const NodeNics* Inquest::nicsOf(std::string_view host) const {
    const auto found = m_book.nodes.find(host);
    return found == m_book.nodes.end() ? nullptr : &m_book.fabric.of(*found->second);
}

bool Inquest::hasFailed() const {
    constexpr Sign fatal[] = {Sign::Failure,        Sign::Timeout,      Sign::Completion,    Sign::QpConnect,
                              Sign::ConnectFailed,  Sign::SizeMismatch, Sign::GlooMesh,      Sign::NetworkMissing,
                              Sign::LinkLayerClash, Sign::VersionClash, Sign::UcxUnreachable};
    return std::ranges::any_of(fatal, [this](Sign sign) { return m_events.contains(sign); }) ||
           m_events.contains(Sign::OutOfMemory) || (m_events.contains(Sign::TimeLimit) && !madeProgress());
}

bool Inquest::madeProgress() const {
    return std::ranges::any_of(
        m_files, [this](int file) { return m_book.log.files[static_cast<std::size_t>(file)].lastProgress > 0; });
}

bool Inquest::madeProgressBefore(Position at) const {
    const int first = m_book.log.files[static_cast<std::size_t>(at.file)].firstProgress;
    // In a file of several runs, the progress may be an earlier one's.
    const auto beganBefore = [&](const Process* process) { return process->first.at < Position{at.file, first}; };
    return first == 0 ? madeProgress()
                      : first < at.number && (m_book.log.jobs == 1 || std::ranges::any_of(m_processes, beganBefore));
}

bool Inquest::carriedOn(const Event& event) const {
    const Process* process = processOf(event);
    const int last = m_book.log.files[static_cast<std::size_t>(event.last.file)].lastProgress;
    return (process && process->milestone > event.last) ||
           (last == 0 ? madeProgress() && !hasFailed() : last > event.last.number);
}

Clue& Inquest::clueFor(Finding finding) {
    constexpr std::size_t mostOfOneRule = 16;
    auto& byMessage = m_cluesByRule[finding.rule];
    if (byMessage.size() >= mostOfOneRule && !byMessage.contains(finding.message))
        finding.message = "further findings of this kind";
    const auto [known, isNew] = byMessage.try_emplace(finding.message, m_clues.size());
    if (isNew)
        return m_clues.emplace_back(Clue{std::move(finding)});
    Clue& clue = m_clues[known->second];
    mergeFinding(clue.finding, std::move(finding));
    return clue;
}

Clue& Inquest::report(Finding finding, const Events& events) {
    Clue& clue = clueFor(std::move(finding));
    for (const Event* event : events) {
        addNames(clue.finding.nodes, {event->host});
        if (!event->device.empty() && event->sign != Sign::Version)
            addDistinct(clue.finding.devices, {event->device}, 64);
        const auto counted = clue.lineCount;
        addLine(clue, event->line);
        clue.lineCount += clue.lineCount > counted ? event->count - 1 : 0;
        clue.time = earlier(clue.time, event->time);
        m_book.explained.insert(event);
    }
    return clue;
}

Clue& Inquest::report(Finding finding, const Process& process, const Line& line) {
    Clue& clue = clueFor(std::move(finding));
    addNames(clue.finding.nodes, {process.host});
    addLine(clue, line);
    return clue;
}

void Inquest::unchecked(const std::string& rule, const std::string& reason) {
    if (const Unchecked entry{rule, reason}; !contains(m_book.unchecked, entry))
        m_book.unchecked.push_back(entry);
}

Span placeOf(const Line& line, const RunLog& log) {
    return line ? Span{log.files[static_cast<std::size_t>(line.at.file)].name, line.at.number, 1} : Span();
}

std::string deviceOf(const UsedPort& port) {
    return port.device.ends_with("_dma") ? port.device.substr(0, port.device.size() - 4) : port.device;
}

} // namespace weft::logs
