#pragma once

#include "rules/Reporter.h"

namespace weft::logs {

using Events = std::vector<const Event*>;
using Processes = std::vector<const Process*>;

// What the checks of the runs of one log share.
struct LogContext {
    const RunLog& log;
    const Cluster* cluster = nullptr;
    const Job* job = nullptr;
    Fabric fabric;
    std::map<std::string, const Node*, std::less<>> nodes; // by the log's names for them
    std::map<EventKind, Events> events;                    // of every run

    std::set<const Event*> explained;
    std::vector<Unchecked> unchecked;
    std::vector<Comparison> comparisons;
    Names assumptions;
    Names gaps;
    std::vector<Input> inputs;
};

enum class Spread : std::uint8_t { Unknown, OneNode, SeveralNodes };

// Everything that rules may look at in one run, and what they have found.
class LoggedRun {
public:
    LoggedRun(LogContext& book, Processes processes, const Events& events);

    LogContext& book() const { return m_book; }
    const Processes& processes() const { return m_processes; }
    const Names& hosts() const { return m_hosts; }
    Spread spread() const { return m_spread; }
    bool isMultiNode() const { return m_spread == Spread::SeveralNodes; }
    // `severity` between nodes, and a note unless the run is shown to have several.
    Severity betweenNodes(Severity severity) const { return isMultiNode() ? severity : Severity::Note; }
    std::optional<Version> version() const;

    const Events& seen(EventKind sign) const;
    Events seen(std::initializer_list<EventKind> signs) const;
    // Those of one process, and those of its host that name none.
    Events seenOn(const Process& process, EventKind sign) const;
    const Process* processOf(const Event& event) const;
    // Null unless the cluster has it.
    const NodeNics* nicsOf(std::string_view host) const;

    // Something shows that the run ended badly.
    bool hasFailed() const;
    bool madeProgress() const;
    bool madeProgressBefore(Position at) const;
    // The application, or the process, went on after the event's last line.
    bool carriedOn(const Event& event) const;

    // Runs every rule's check, and folds what they find. `ofTests` is what the run's tables of results showed.
    std::vector<LogFinding> examine(std::vector<Finding> ofTests) &&;
    const std::vector<Finding>& findingsOfTests() const { return m_ofTests; }

    // Equal findings merge. The result stays valid until the next report.
    LogFinding& report(Finding finding, const Events& events);
    LogFinding& report(Finding finding, const Process& process, const Line& line);
    void unchecked(const Rule& rule, const std::string& reason);
    std::vector<LogFinding>& logFindings() { return m_reporter.findings(); }

private:
    Spread findSpread() const;

    LogContext& m_book;
    Processes m_processes;
    Names m_hosts;
    std::set<int> m_files;
    std::map<EventKind, Events> m_events;
    Spread m_spread = Spread::Unknown;
    std::vector<Finding> m_ofTests;
    Reporter m_reporter;
};

// Appends it, or adds its nodes, lines and consequences to an equal one.
void mergeInto(std::vector<LogFinding>& all, LogFinding more);
void addLine(LogFinding& logFinding, const Line& line);

// In the order of the table of causes. Events without one are left out.
std::map<const Cause*, Events> byCause(const Events& events);

// NVLink reaches every rank of its job, so the network carries no data.
bool staysOnNvlink(const Process& process);
// The variable by which the process turns NVLink between nodes off, or null.
const char* mnnvlSwitchOf(const Process& process);
// As the log names its GPU, or else the snapshot.
const GpuModel& gpuModelOf(const LoggedRun& logged, const Process& process);

// What the process's lines show of its environment.
Job jobOfSettings(const Process& process, const RunLog& log);
// "gpu[01-02]: VALUE" for each value. It leaves each host once.
Names hostsWithEach(std::map<std::string, Names>& hosts);
// The one node of `cluster`, which may be null, that has this address.
std::optional<std::string> ownerOf(const std::string& address, const Cluster* cluster);
Span placeOf(const Line& line, const RunLog& log);
// Without "_dma", which marks a second path to the same port.
std::string deviceOf(const UsedPort& port);

} // namespace weft::logs
