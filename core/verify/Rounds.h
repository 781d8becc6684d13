#pragma once

#include "verify/Executor.h"

#include <set>

namespace weft::verify {

// What the user may choose about how tests run.
struct Conditions {
    std::optional<Seconds> limit; // for each test, instead of its own
    std::string testsFolder;      // on the nodes: where nccl-tests is
    std::string folder;           // here: for the raw output
};

// One command on one node, in the words of resources/verify.sh.
struct Command {
    enum class Kind : std::uint8_t {
        Together, // at once with the node's others
        InTurn,
        Server, // at once, and not waited for when all else has ended
    };
    std::size_t member = 0;
    std::string code; // empty for a node that only has to be there
    Kind kind = Kind::Together;
    std::string title; // above its output in the log

    std::string output;
    std::optional<int> status;
    std::string whyNotRun; // set when there is no status
    bool nodeBegan = false;
    std::string log;

    bool lacksProgram() const { return status == 126 || status == 127; }
    bool wasLate() const { return status == 124 || status == 137 || status == 143; }
};

// Commands that must run at the same time.
using Group = std::vector<Command>;

using HasProgram = std::function<bool(std::size_t member, const std::string& program)>;

// Runs commands through an executor, as many at once as it takes, and keeps their output.
class Rounds {
public:
    Rounds(const TestedNodes& tested, Executor& executor, const Conditions& conditions, std::stop_token stop)
        : m_tested(tested), m_executor(executor), m_conditions(conditions), m_stop(std::move(stop)) {}

    const TestedNodes& tested() const { return m_tested; }
    Executor& executor() const { return m_executor; }
    const Conditions& conditions() const { return m_conditions; }
    const std::stop_token& stop() const { return m_stop; }

    // Finds the programs on each node. Returns the nodes that did not answer.
    std::map<std::size_t, std::string> look(const Members& members);
    // Which of them no longer answer, and why.
    std::map<std::size_t, std::string> callRoll(const Members& members);
    // Where the executor cannot look, every program is taken to be there.
    HasProgram finder() const;

    // Fills in the commands' outcomes. `program` decides between the host and the plan's container.
    void run(const std::string& name, const std::string& program, std::vector<Group>& groups, Seconds limit);
    // Keeps raw output under a new name, which it returns. Any thread may call it.
    std::string keep(const std::string& name, std::string_view text);
    // The first failure to keep any.
    const std::optional<Error>& trouble() const { return m_trouble; }

    // Shell code for what goes ahead of the plan's settings, and for what follows them.
    std::string settingsCode(bool inContainer) const;
    std::string searchPathCode() const;

private:
    bool runsInContainer(const std::string& program) const;
    void runGroups(const std::string& name, bool inContainer, std::vector<Group>& groups, Seconds limit);
    void runBatch(Script script, const std::vector<Command*>& commands);

    const TestedNodes& m_tested;
    Executor& m_executor;
    const Conditions& m_conditions;
    std::stop_token m_stop;
    std::array<std::map<std::string, std::set<std::size_t>>, 2> m_programs; // on the host, and in the container
    std::mutex m_lock;
    int m_kept = 0;
    std::optional<Error> m_trouble;
};

// The programs that Rounds::look() looks for.
constexpr const char* pingProgram = "ping";
constexpr const char* perftestProgram = "ib_write_bw";
constexpr const char* ucxProgram = "ucx_perftest";
constexpr const char* mpiProgram = "mpirun";
constexpr const char* collectivePrograms[] = {"all_reduce_perf", "all_gather_perf", "reduce_scatter_perf",
                                              "alltoall_perf",   "broadcast_perf",  "sendrecv_perf"};

} // namespace weft::verify
