#pragma once

#include "base/Text.h"
#include "model/Version.h"

#include <cstdint>
#include <map>
#include <memory>

// What will run. An empty optional is something that the job's file does not settle.
namespace weft {

// A stretch of a file. Line 0 means that there is none.
struct Span {
    std::string file;
    int line = 0;
    int column = 0;         // in bytes, from 1
    std::size_t offset = 0; // in the file as stored, BOM and CRs included
    std::size_t length = 0;

    explicit operator bool() const { return line > 0; }
    bool operator==(const Span&) const = default;
};

enum class Operation : std::uint8_t { Set, Unset, Prepend, Append, Source };

// A stronger layer wins, whatever the order.
enum class Layer : std::uint8_t { ConfigFile, Image, Environment };

enum class Reach : std::uint8_t {
    EveryRank,
    NotExported,  // a shell variable, or one in nccl.conf under a name that NCCL does not see
    NotForwarded, // exported, but the launcher or container does not pass it on
    AfterLaunch,  // written after the command that starts the ranks
};

// The branch of a `case` on the node's name that a setting stands in. Both lists hold shell patterns.
struct NodeFilter {
    Names only;   // empty for every node
    Names except; // the branches before it

    bool admits(std::string_view node) const;
    bool operator==(const NodeFilter&) const = default;
};

struct Setting {
    std::string name; // empty for Source
    Operation operation = Operation::Set;
    // Unknown when it is computed at run time or set under a condition that cannot be evaluated.
    // For Source, the path of a script that could not be read.
    std::optional<std::string> value;
    Layer layer = Layer::Environment;
    Reach reach = Reach::EveryRank;
    std::string whyNotReached; // "mpirun forwards only the names given with -x"
    NodeFilter nodes;
    Span nameSpan;
    Span valueSpan;           // with its quotes
    bool isDefault = false;   // the job falls back on it, as in ${NAME:-value}
    bool isInherited = false; // made once, before a launcher hands it to every node
    std::string reason;       // from a profile: why it is set, and who says so
    std::string source;
    bool operator==(const Setting&) const = default;
};

enum class JobFormat : std::uint8_t { Settings, Shell, EnvFile, NcclConf, Dockerfile, Kubernetes, Compose };
enum class Scheduler : std::uint8_t { None, Slurm, Kubernetes };
enum class Launcher : std::uint8_t { None, Torchrun, Srun, Mpirun, Other };
enum class Runtime : std::uint8_t { Docker, Pyxis, Apptainer, Pod };

// The network that the ranks see.
enum class Attachment : std::uint8_t {
    Host,
    Private,   // only its own eth0: a Pod's network or Docker's bridge
    Secondary, // also an interface on the fabric (macvlan, ipvlan, host-device); devices keep the host's names
    Sriov,     // virtual functions, whose names the host's facts do not give
};

struct Container {
    Runtime runtime = Runtime::Docker;
    Span where;
    Names images; // of all ranks, each once
    Attachment attachment = Attachment::Host;
    bool ownsItsPorts = false;                    // they are moved into it, unlike a macvlan's, which it shares
    bool hasClaimedNics = false;                  // through DRA, so it may lack the node's others
    Names networks;                               // as its annotations name them
    std::map<std::string, std::string> resources; // its limits
    std::optional<bool> hasRdmaDevices;           // by device, resource, claim or privileged mode
    std::optional<bool> mayLockMemory;            // by IPC_LOCK, privileged mode or an unlimited ulimit
    std::optional<bool> hasDefaultShm;            // the runtime's 64 MiB
    std::optional<std::int64_t> shmKib;
    Names mounts;                       // paths inside
    std::optional<bool> hasImexChannel; // by a ComputeDomain's claim; such a Pod also gets the daemon
    Names unreadClaims;                 // DRA claims that may bring anything, such as a NIC with its interface
    bool operator==(const Container&) const = default;
};

// A word of a command line. It may hold a secret.
struct Argument {
    std::string text; // with what is known only at run time left out
    bool isKnown = true;
    Span where;
    bool operator==(const Argument&) const = default;
};

// A program with its arguments. Python's script or module counts as the program.
struct Invocation {
    std::string program; // without its folder
    std::vector<Argument> arguments;
    bool isLauncher = false; // it only starts the next, and its arguments end before that

    // The value of the last `--name VALUE` or `--name=VALUE` with one of these blank-separated names, which have no
    // dashes in front. `_` reads as `-`. A flag has an empty value.
    std::optional<Argument> option(std::string_view names) const;
    bool operator==(const Invocation&) const = default;
};

// What UCX carries in a job, from the least to the most. Perhaps: the program is not known, and may use MPI.
enum class UcxLoad : std::uint8_t { Nothing, StartUp, Perhaps, MpiData, GpuMemory };

// Something in how the file is written that only its reader can see. The rules put it into words.
struct SyntaxIssue {
    enum class Kind : std::uint8_t {
        ValueNotString,  // a bare number or boolean in a Pod's `env`
        UnexpandedName,  // $VAR, or an undefined $(VAR), where nothing expands it
        CarriageReturn,  // CRLF line ends in a file whose reader keeps the CR
        NodeCountClash,  // torchrun expects `text` nodes, and the scheduler gives it `name`
        Standalone,      // torchrun expects `text` nodes, and has no address, or the option `name`
        TooFewNodes,     // the launcher `name` needs `text`, as "3 nodes, and the job has 2"
        StartedPerGpu,   // `name`, which starts its own workers, is started `text` times on each node
        RankRepeated,    // `name` expects `text` nodes, and they are given fewer ranks between them
        WorkersHeldBack, // until the leader's server answers its probe
        WithoutMpi,      // torchrun starts the MPI program `name`
        ByteOrderMark,   // at the start of a script
        NoInterpreter,   // a batch script does not start with #!
        StrayWord,       // `text` in a #SBATCH line is no option
        UnknownOption,   // `text` in a #SBATCH line, which is close to the option `name`
        NotANumber,      // `text`, as the value of the option `name`
        OpenQuote,       // in a #SBATCH line
        Typography,      // `text` holds the character that `name` describes
        BadSyntax,       // in a script that the job runs; `text` is the parser's complaint
    };
    Kind kind{};
    std::string name; // of the variable
    std::string text; // as written
    Span where;
    bool operator==(const SyntaxIssue&) const = default;
};

// From a comment `# weft: ignore[rule-id] reason`.
struct Suppression {
    std::string rule;
    std::string reason;
    Span where;
    int line = 0; // the first line that it covers, or 0 for the whole file
    int lastLine = 0;
    bool operator==(const Suppression&) const = default;
};

// What became of a part of the files that were given.
struct Input {
    // NotGiven: a file that the input refers to, and that Weft does not have.
    enum class Fate : std::uint8_t { Judged, Harmless, NotUnderstood, NotGiven };
    Fate fate = Fate::Judged;
    Span where;
    std::string what;
    std::string reason;
    std::int64_t count = 1; // a log's lines are counted by kind; `where` and `what` are the first one's
    bool operator==(const Input&) const = default;
};

// What a job sets with `ulimit` or its container's flags; -1 is unlimited.
struct Limits {
    std::optional<std::int64_t> memlockKib;
    std::optional<std::int64_t> stackKib;
    std::optional<std::int64_t> openFiles;
    bool operator==(const Limits&) const = default;
};

// Texts by the name of their file. Copies share them, since one file may hold thousands of jobs.
class FileTexts {
public:
    using Map = std::map<std::string, std::string>;

    FileTexts(Map texts = {}) : m_texts(std::make_shared<const Map>(std::move(texts))) {}
    operator const Map&() const { return *m_texts; }

    auto begin() const { return m_texts->begin(); }
    auto end() const { return m_texts->end(); }
    auto find(const std::string& file) const { return m_texts->find(file); }
    std::size_t size() const { return m_texts->size(); }
    bool contains(const std::string& file) const { return m_texts->contains(file); }
    const std::string& at(const std::string& file) const { return m_texts->at(file); }
    bool operator==(const FileTexts& other) const { return m_texts == other.m_texts || *m_texts == *other.m_texts; }

private:
    std::shared_ptr<const Map> m_texts;
};

struct Job {
    std::string file;
    std::string name; // of the workload, when a file holds several
    std::string run;  // if not empty, the jobs of a file that share it are parts of one run
    JobFormat format = JobFormat::Settings;
    std::vector<Setting> settings; // in the order in which they take effect
    std::optional<Version> nccl;   // RCCL reports the version of NCCL that it is based on
    std::optional<Version> ucx;
    std::optional<UcxLoad> ucxLoad; // the user's word, which beats what the job shows
    Scheduler scheduler = Scheduler::None;
    Launcher launcher = Launcher::None; // the outermost
    Span launch;
    Names programs;      // that its file starts, without their folders
    Names variablesUsed; // whose values its file reads
    std::optional<int> nodeCount;
    bool nodesMayBeCopies = false; // they are replicas, which form one group only if the program joins them
    Names nodes;                   // when the job names them
    Names excludedNodes;
    std::optional<int> gpusPerNode;
    std::string command;              // what its ranks run: a program, or Python's script or module; without its folder
    bool staysInNvlinkDomain = false; // its scheduler is told to keep it in one
    std::vector<Invocation> invocations; // of all launches that have the same settings
    std::optional<int> gpusDriven;       // by all its ranks, if each takes one or as many as it is told to
    std::optional<Container> container;
    Limits limits;
    std::vector<SyntaxIssue> syntaxIssues;
    std::vector<Suppression> suppressions;
    // What it leads to that was not read. The first job of a file also accounts for the file as a whole.
    std::vector<Input> inputs;
    FileTexts texts;           // of every file read, by the name in its spans
    std::vector<Span> objects; // of a manifest: those that it was read from

    // The last setting of that name, wherever it reaches.
    const Setting* setting(std::string_view wanted) const;
    // Of the last of its invocations that has it.
    std::optional<Argument> option(std::string_view names) const;
    bool operator==(const Job&) const = default;
};

std::string_view nameOf(Operation operation);
std::string_view nameOf(Input::Fate fate);

} // namespace weft
