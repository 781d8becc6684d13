#pragma once

#include "fabric/Nics.h"
#include "rules/Diagnose.h"

#include <set>

namespace weft::logs {

using Events = std::vector<const Event*>;
using Processes = std::vector<const Process*>;

// What the inquests into the runs of one log share.
struct Casebook {
    const RunLog& log;
    const Cluster* cluster = nullptr;
    const Job* job = nullptr;
    Fabric fabric;
    std::map<std::string, const Node*, std::less<>> nodes; // by the log's names for them
    std::map<Sign, Events> events;                         // of every run

    std::set<const Event*> explained;
    std::vector<Unchecked> unchecked;
    std::vector<Comparison> comparisons;
    Names assumptions;
    Names gaps;
};

enum class Spread : std::uint8_t { Unknown, OneNode, SeveralNodes };

// Everything that rules may look at in one run, and what they have found.
class Inquest {
public:
    Inquest(Casebook& book, Processes processes, const Events& events);

    Casebook& book() const { return m_book; }
    const Processes& processes() const { return m_processes; }
    const Names& hosts() const { return m_hosts; }
    Spread spread() const { return m_spread; }
    bool isMultiNode() const { return m_spread == Spread::SeveralNodes; }
    // `severity` between nodes, and a note unless the run is shown to have several.
    Severity betweenNodes(Severity severity) const { return isMultiNode() ? severity : Severity::Note; }
    std::optional<Version> version() const;

    const Events& seen(Sign sign) const;
    Events seen(std::initializer_list<Sign> signs) const;
    // Those of one process, and those of its host that name none.
    Events seenOn(const Process& process, Sign sign) const;
    const Process* processOf(const Event& event) const;
    // Null unless the cluster has it.
    const NodeNics* nicsOf(std::string_view host) const;

    // Something shows that the run ended badly.
    bool hasFailed() const;
    bool madeProgress() const;
    bool madeProgressBefore(Position at) const;
    // The application, or the process, went on after the event's last line.
    bool carriedOn(const Event& event) const;

    // Equal findings merge. The clue stays valid until the next report.
    Clue& report(Finding finding, const Events& events);
    Clue& report(Finding finding, const Process& process, const Line& line);
    void unchecked(const std::string& rule, const std::string& reason);
    std::vector<Clue>& clues() { return m_clues; }

private:
    Spread findSpread() const;
    Clue& clueFor(Finding finding);

    Casebook& m_book;
    Processes m_processes;
    Names m_hosts;
    std::set<int> m_files;
    std::map<Sign, Events> m_events;
    Spread m_spread = Spread::Unknown;
    std::vector<Clue> m_clues;
    std::map<std::string, std::map<std::string, std::size_t>> m_cluesByRule; // and then by message
};

// Adds the nodes, lines and consequences of `more`.
void mergeClue(Clue& into, Clue more);
void addLine(Clue& clue, const Line& line);

// One file each, run in this order.
void checkSettings(Inquest& inquest);
void checkNetwork(Inquest& inquest);
void checkNvlink(Inquest& inquest);
void checkPorts(Inquest& inquest);
void checkStartUp(Inquest& inquest);
void checkTransport(Inquest& inquest);
void checkFaults(Inquest& inquest);
void checkPrediction(Inquest& inquest);
void checkCoverage(Inquest& inquest);

// Leaves one clue for each cause, the first cause first.
void foldClues(std::vector<Clue>& clues);
void sortClues(std::vector<Clue>& clues);
// Whether a finding of `effect` may merely follow from one of `cause`.
bool mayCause(std::string_view cause, std::string_view effect);
// Why lines of this sign need no attention when no rule has use for them.
std::optional<std::string_view> whyNormal(Sign sign);

// NVLink reaches every rank of its job, so the network carries no data.
bool staysOnNvlink(const Process& process);
// As the log names its GPU, or else the snapshot.
const GpuModel& gpuModelOf(const Inquest& inquest, const Process& process);

// What the process's lines show of its environment.
Job jobOfSettings(const Process& process, const RunLog& log);
Span placeOf(const Line& line, const RunLog& log);
// Without "_dma", which marks a second path to the same port.
std::string deviceOf(const UsedPort& port);

} // namespace weft::logs
