#include "logs/LogReader.h"

#include "logs/Causes.h"
#include "logs/Scanning.h"

#include <fmt/format.h>

#include <numeric>
#include <set>

namespace weft::logs {
namespace {

// Processes that share a communicator, directly or through others, get the same number.
std::vector<std::size_t> groupsOf(const std::vector<Process>& processes) {
    std::vector<std::size_t> parents(processes.size());
    std::iota(parents.begin(), parents.end(), 0);
    const auto rootOf = [&](std::size_t i) {
        while (parents[i] != i)
            i = parents[i] = parents[parents[i]];
        return i;
    };
    std::map<std::uint64_t, std::size_t> firstMember;
    for (std::size_t i = 0; i < processes.size(); ++i)
        for (const std::uint64_t id : processes[i].communicators)
            parents[rootOf(i)] = rootOf(firstMember.try_emplace(id, i).first->second);
    for (std::size_t i = 0; i < processes.size(); ++i)
        parents[i] = rootOf(i);
    return parents;
}

// The run of the nearest process before `at`, best in the same file.
int jobNear(const std::map<Position, int>& starts, Position at) {
    const auto next = starts.upper_bound(at);
    if (next == starts.begin())
        return starts.empty() ? 0 : next->second;
    const auto previous = std::prev(next);
    const bool opensFile = previous->first.file != at.file && next != starts.end() && next->first.file == at.file;
    return opensFile ? next->second : previous->second;
}

// Only a second rank 0 proves a second run. Ranks that disagree may fail before they share any communicator.
std::map<Position, int> separateJobs(RunLog& log) {
    const auto groups = groupsOf(log.processes);
    std::map<std::size_t, int> jobOfGroup;
    for (std::size_t i = 0; i < groups.size(); ++i)
        if (contains(log.processes[i].ranks, 0) && !log.processes[i].communicators.empty())
            jobOfGroup.try_emplace(groups[i], static_cast<int>(jobOfGroup.size()));
    log.jobs = std::max(1, static_cast<int>(jobOfGroup.size()));
    std::map<Position, int> starts;
    for (std::size_t i = 0; i < groups.size(); ++i)
        if (const auto job = jobOfGroup.find(groups[i]); job != jobOfGroup.end())
            starts[log.processes[i].first.at] = job->second;
    for (std::size_t i = 0; i < groups.size(); ++i) {
        Process& process = log.processes[i];
        process.job = jobOfGroup.try_emplace(groups[i], jobNear(starts, process.first.at)).first->second;
    }
    return starts;
}

// Names what is known to belong to one host, and nothing that several share.
template <class Key> class HostIndex {
public:
    void add(const Key& key, const std::string& host) {
        if (const auto [entry, isNew] = m_hosts.try_emplace(key, host); !isNew && entry->second != host)
            entry->second.clear();
    }
    std::string operator[](const Key& key) const {
        const auto found = m_hosts.find(key);
        return found == m_hosts.end() ? "" : found->second;
    }

private:
    std::map<Key, std::string> m_hosts;
};

class Directory {
public:
    explicit Directory(const RunLog& log) {
        for (const Process& process : log.processes) {
            if (process.isStray)
                continue;
            m_byName.add(process.host, process.host);
            m_byName.add(process.bootstrap.address, process.host);
            for (const Interface& socket : process.sockets)
                m_byName.add(socket.address, process.host);
            for (const UsedPort& port : process.activePorts())
                if (port.gid)
                    m_byName.add(port.gid->text(), process.host);
            for (const int rank : process.ranks)
                m_byRank.add({process.job, rank}, process.host);
            // A test's list of ranks is all printed by rank 0.
            const Line& own = process.bootstrapLine ? process.bootstrapLine : process.first;
            if (process.bootstrapLine || process.gpu.empty())
                m_byLabel.add({own.at.file, std::string(labelOf(own.text))}, process.host);
        }
    }

    std::string hostOf(const Event& event) const {
        std::string host = event.rank ? m_byRank[{event.job, *event.rank}] : "";
        if (host.empty() && (!event.label.empty() || !event.rank))
            host = m_byLabel[{event.line.at.file, event.label}];
        if (host.empty() && !event.label.empty())
            host = m_byName[event.label];
        const bool labelNamesHost = Address::parse(event.label) || event.line.text.starts_with("[pod/");
        return host.empty() && labelNamesHost ? event.label : host;
    }

    // Whoever printed a report, it is about another rank.
    std::string laggardOf(const Event& event) const {
        if (event.host.empty())
            return event.rank ? m_byRank[{event.job, *event.rank}] : "";
        return m_byName[event.host].empty() ? event.host : m_byName[event.host];
    }

    std::string peerOf(const Event& event) const {
        if (event.peer.empty() && (!event.remoteGid || event.remoteGid->isZero()))
            return {};
        if (event.peer.empty()) {
            const std::string gid = event.remoteGid->text();
            return m_byName[gid].empty() ? gid : m_byName[gid];
        }
        const std::string host = m_byName[event.peer];
        const std::string byShortName = m_byName[event.peer.substr(0, event.peer.find('.'))];
        return !host.empty() ? host : !byShortName.empty() ? byShortName : event.peer;
    }

private:
    HostIndex<std::string> m_byName;
    HostIndex<std::pair<int, int>> m_byRank;
    HostIndex<std::pair<int, std::string>> m_byLabel;
};

// Before 2.22 a completion does not name its port, but a process that used only one leaves no doubt.
std::string onlyDeviceOf(const Process& process) {
    const auto& ports = process.activePorts();
    if (ports.size() == 1)
        return ports.front().device;
    for (const UsedPort& port : ports)
        if (!process.portsFused && port.index < 64 && process.connections.devices == std::uint64_t{1} << port.index)
            return port.device;
    return {};
}

// NCCL gives only the port's place within some fused device.
void nameFailedPort(Event& event, const Process& process) {
    Names ports;
    for (const std::string& fused : process.fusedDevices)
        if (const auto parts = split(fused, '+'); event.code >= 0 && *event.code < std::ssize(parts))
            ports.emplace_back(parts[static_cast<std::size_t>(*event.code)]);
    sortUnique(ports);
    if (ports.size() == 1)
        event.device = ports.front();
    else if (!ports.empty())
        event.detail = "the port is one of " + quotedList(ports);
    else if (event.code)
        event.detail =
            fmt::format("it is port {} of a fused device, whose name needs `NET` in NCCL_DEBUG_SUBSYS", *event.code);
}

void dropEchoes(std::vector<Event>& events) {
    std::set<std::pair<const Cause*, int>> printed;
    for (const Event& event : events)
        if (!event.isEcho && event.process >= 0)
            printed.emplace(event.cause, event.job);
    std::erase_if(events,
                  [&](const Event& event) { return event.isEcho && printed.contains({event.cause, event.job}); });
}

// The driver prints an Xid or an SXid in several lines, of which one tells its kind.
void dropDetailsOfXids(std::vector<Event>& events) {
    const auto isDetail = [](const Event& event) {
        return event.sign == EventKind::Xid && (!event.code || event.cause->name == "switch-error");
    };
    const auto subjectOf = [](const Event& event) {
        return event.host +
               std::string(event.detail.starts_with("SXid") ? event.detail : after(event.detail, "GPU at "));
    };
    std::set<std::pair<std::string, const Cause*>> told;
    for (const Event& event : events)
        if (event.sign == EventKind::Xid && !isDetail(event))
            told.emplace(subjectOf(event), event.detail.starts_with("SXid") ? nullptr : event.cause);
    std::erase_if(events, [&](const Event& event) {
        return isDetail(event) && told.contains({subjectOf(event), event.code ? nullptr : event.cause});
    });
}

void handOutVersions(RunLog& log) {
    std::erase_if(log.events,
                  [](const Event& event) { return event.sign == EventKind::Version && event.detail.empty(); });
    std::map<std::tuple<int, std::string, int>, const Event*> seen;
    for (const Event& event : log.events)
        if (event.sign == EventKind::Version)
            seen.try_emplace({event.job, event.host, event.process}, &event);
    for (int i = 0; i < std::ssize(log.processes); ++i) {
        Process& process = log.processes[static_cast<std::size_t>(i)];
        auto found = seen.find({process.job, process.host, i});
        found = found != seen.end() ? found : seen.find({process.job, process.host, -1});
        // A version without a prefix is rank 0's.
        if (found == seen.end() && contains(process.ranks, 0))
            found = seen.find({process.job, "", -1});
        if (found != seen.end()) {
            process.version = found->second->detail;
            process.isRccl = found->second->device == "RCCL";
        }
    }
}

bool showsNoStart(const Process& process) {
    return process.ranks.empty() && process.bootstrap.name.empty() && process.network.empty() && !process.ports;
}

// Where ranks tear each other's lines, a host's name loses its front or gains other text, and seems another host.
void mendTornPrefixes(RunLog& log) {
    std::multimap<std::string_view, int> startedByPid;
    for (int i = 0; const Process& process : log.processes) {
        if (!showsNoStart(process) && !process.host.empty())
            startedByPid.emplace(process.pid, i);
        ++i;
    }
    std::map<int, int> owners;
    for (int i = 0; Process & torn : log.processes) {
        const auto [first, last] = startedByPid.equal_range(torn.pid);
        const auto owner = std::find_if(first, showsNoStart(torn) ? last : first, [&](const auto& entry) {
            const std::string& host = log.processes[static_cast<std::size_t>(entry.second)].host;
            return torn.host.ends_with(host) || host.ends_with(torn.host);
        });
        if (showsNoStart(torn) && owner != last)
            owners[i] = owner->second;
        torn.isStray |= owners.contains(i) || (showsNoStart(torn) && torn.host.empty() && !startedByPid.empty());
        ++i;
    }
    for (Event& event : log.events)
        if (const auto owner = owners.find(event.process); owner != owners.end())
            event.process = owner->second;
}

// A test lists its ranks, so a process that is not among them, and shows nothing, is of some other run.
void markUnlisted(RunLog& log) {
    if (std::ranges::all_of(log.processes, [](const Process& process) { return process.gpu.empty(); }))
        return;
    std::set<int> withEvents;
    for (const Event& event : log.events)
        withEvents.insert(event.process);
    for (int i = 0; Process & process : log.processes) {
        process.isStray |= showsNoStart(process) && process.settings.empty() && !withEvents.contains(i);
        ++i;
    }
}

// A value on a line that may be cut is the front of what another process printed in full.
void completeCutValues(RunLog& log) {
    std::map<std::string_view, std::set<std::string>> whole;
    const auto eachValue = [&](auto use) {
        for (Process& process : log.processes) {
            use("network", process.network, process.networkLine);
            for (auto& [name, setting] : process.settings)
                use(name, setting.value, setting.line);
        }
    };
    eachValue([&](std::string_view name, const std::string& value, const Line& line) {
        if (line && !line.mayBeCut)
            whole[name].insert(value);
    });
    eachValue([&](std::string_view name, std::string& value, const Line& line) {
        if (!line.mayBeCut)
            return;
        const std::set<std::string>& values = whole[name];
        if (const auto longer = values.lower_bound(value); longer != values.end() && longer->starts_with(value))
            value = *longer;
    });
}

// Where there are as many torn "Init COMPLETE" lines as ranks that lack one, they are theirs.
void handOutCompletions(RunLog& log) {
    std::size_t lacking = 0;
    for (const Process& process : log.processes)
        lacking += process.unfinished.size();
    if (lacking > log.tornCompletions)
        return;
    for (Process& process : log.processes) {
        process.completedInit |= !process.unfinished.empty();
        process.unfinished.clear();
    }
}

} // namespace

void attribute(RunLog& log) {
    completeCutValues(log);
    handOutCompletions(log);
    mendTornPrefixes(log);
    markUnlisted(log);
    const auto starts = separateJobs(log);
    const Directory directory(log);
    for (Event& event : log.events) {
        const Process* process = event.process < 0 ? nullptr : &log.processes[static_cast<std::size_t>(event.process)];
        event.job = process ? process->job : jobNear(starts, event.line.at);
        if (event.sign == EventKind::Laggard)
            event.host = directory.laggardOf(event);
        else if (process || (event.host.empty() && event.sign != EventKind::Diagnostic))
            event.host = process ? process->host : directory.hostOf(event);
        event.peer = directory.peerOf(event);
        if (process && event.device.empty() &&
            (event.sign == EventKind::Completion || event.sign == EventKind::QpConnect))
            event.device = onlyDeviceOf(*process);
        if (process && event.sign == EventKind::FailedOver)
            nameFailedPort(event, *process);
    }
    dropEchoes(log.events);
    dropDetailsOfXids(log.events);
    handOutVersions(log);
}

} // namespace weft::logs
