#pragma once

#include "base/Text.h"
#include "logs/TestResults.h"
#include "model/Address.h"

#include <compare>
#include <map>
#include <set>

// What a job's output shows: each process's choices, and the events. An empty field was not printed, which proves
// nothing.
namespace weft::logs {

constexpr std::size_t mostProcesses = 65'536; // that are compared

struct Position {
    int file = 0;   // index into RunLog::files
    int number = 0; // from 1, counting line feeds as grep and editors do; 0 for none

    explicit operator bool() const { return number > 0; }
    auto operator<=>(const Position&) const = default;
};

struct Line {
    Position at;
    std::string text;      // unwrapped, without colour codes, and cut if it is very long
    bool mayBeCut = false; // another writer's text, or the end of the file, came before its line feed

    explicit operator bool() const { return at.number > 0; }
};

// What a line stands for, as far as a check needs to know. Its `Cause` says the rest.
enum class EventKind : std::uint8_t {
    // RDMA
    Completion,
    QpConnect,
    QpRetry,
    MemlockLimit,
    LinkLayerClash,
    SilentFailure,
    // Asynchronous events
    PortDown,
    PortUp,
    GidChanged,
    ManagerActivity,
    AdapterEvent,
    SpeedChange,
    FailedOver,
    // Finding a network
    NoVerbsLibrary,
    NoVerbsProvider,
    DeviceClosed,
    NoDevice,
    NoPlugin,
    PluginFailed,
    NetworkMissing,
    SharpFailed,
    // TCP
    NoInterface,
    ConnectFailed,
    ConnectRetry,
    PeerClosed,
    // Inside a node
    Cuda,
    Xid,
    HostAdvice,
    // Agreement and settings
    Version,
    VersionClash,
    SizeMismatch,
    BadValue,
    NoAlgorithm,
    // Other libraries
    UcxNoDevice,
    UcxNoTransport,
    UcxBadValue,
    UcxNothingLeft,
    UcxNotOpened,
    UcxUnreachable,
    UcxLinkLocalPeer,
    UcxUnusedName,
    GlooLoopback,
    GlooMesh,
    // The end of a job
    Preflight,
    Laggard, // a rank that a report of a hang names
    OutOfMemory,
    Exception,
    Timeout,
    TimeLimit,
    Failure,
    Aftermath,
    Abort,
    // The rest
    Diagnostic, // a result of NCCL's own checks, which rank 0 prints for all
    Stated,     // a fault that its cause describes in full
    Harmless,
    Hint,
    Invented,
    Warning,
};

struct Cause;

// Alike lines of one process, counted.
struct Event {
    EventKind sign = EventKind::Warning;
    const Cause* cause = nullptr; // null for the few kinds that resources/logs does not describe
    Line line;                    // the first
    Position last;
    std::int64_t count = 1;
    std::optional<double> time; // seconds since 1970, in the log's own zone
    std::optional<double> lastTime;
    std::string message;
    bool isWarning = false; // NCCL or UCX printed it as one
    bool isEcho = false;    // quoted by another program, as in PyTorch's "Last error"

    int process = -1; // index into RunLog::processes
    int job = 0;
    std::string host;
    std::string label;       // the launcher's, when the line names no process
    std::optional<int> rank; // likewise

    std::optional<int> code; // a completion's status, an errno, an Xid, a speed, or the rank in a report
    std::optional<int> vendorCode;
    bool isUcx = false;
    bool isUnderWay = false; // the collective that timed out was not the first
    std::string device;
    std::string peer; // its host if the log tells, or else its address
    std::optional<int> gidIndex;
    std::optional<Address> localGid;
    std::optional<Address> remoteGid;
    std::string detail; // a version, a variable's name, a call, or the cause of a failed connection
};

// Alike lines that look like a failure and stand for no event, or that could not be read.
struct OddLines {
    enum class Kind : std::uint8_t {
        Harmless,
        Minor,  // harmless if the job went on after it
        Detail, // part of the report of a failure
        Unknown,
        NotText,
    };
    Kind kind = Kind::Unknown;
    Line line; // the first
    Position last;
    std::int64_t count = 0;
    std::string message;
    std::string_view why; // it is harmless, or it is not
};

struct Interface {
    std::string name;
    std::string address; // without scope or port
};

struct UsedPort {
    std::string device;
    int number = 1;
    std::string linkLayer; // "IB" or "RoCE"
    int index = -1;        // NCCL's number for it
    std::optional<int> gidIndex;
    std::optional<Address> gid;
    std::optional<int> mtu;
    Line connected; // the line that gave the last three
};

struct SeenSetting {
    std::string value;
    Line line;
};

// The connections that a process made through the network.
struct Connections {
    bool receives = false;
    bool sends = false;
    bool receivesDirect = false; // with GPUDirect RDMA
    bool sendsDirect = false;
    std::uint64_t devices = 0; // a bit for each of NCCL's device numbers
    Line staged;               // the first one without GPUDirect
    int collectiveReceives = 0;
    int stagedReceives = 0; // of those
    Line stagedCollective;  // the first
    Line ringsStaged;       // "GDR 0", which speaks for the whole communicator
    bool ringsDirect = false;
    Line unsupported; // "GPU Direct RDMA Disabled for HCA"
    bool supported = false;
};

struct Process {
    std::string host; // empty when the prefixes were stripped
    std::string pid;
    int job = 0; // one file may hold several runs
    Line first;
    bool showsInfo = false;
    bool isStray = false; // no process at all: a torn prefix, or a lone line among a test's output
    std::optional<double> started;
    Position milestone; // the last line that shows a step to have succeeded

    std::vector<int> ranks; // in its largest communicator
    int rankCount = 0;
    int nodeCount = 0; // as NCCL counts them; 0 when not printed
    bool usesMnnvl = false;
    int cliqueSize = 0;       // how many ranks its NVLink reaches; 0 when not printed
    Line withoutMnnvl;        // a communicator of several nodes that goes without
    std::string nvlinkDomain; // its GPU's fabric UUID and clique, as NCCL prints them
    Line outsideFabric;       // its GPU has not joined
    std::vector<std::uint64_t> communicators;
    std::map<std::string, Line, std::less<>> unfinished; // "Init START" without its "COMPLETE"
    bool completedInit = false;
    bool connectedRings = false;

    std::string gpu;
    std::string version; // "2.27.7"
    bool isRccl = false;
    Interface bootstrap;
    Line bootstrapLine;
    std::string network;
    Line networkLine;
    std::string plugin;   // "none" when NCCL says that it found none
    std::string provider; // libfabric's
    std::optional<std::vector<UsedPort>> ports;
    Line portsLine;
    bool portsCut = false;
    bool portsFused = false;                        // in a way that renumbers the devices
    std::map<std::string, int, std::less<>> speeds; // Mb/s, by device
    Names fusedDevices;                             // "mlx5_0+mlx5_1"
    std::vector<Interface> sockets;
    Line socketsLine;
    Connections connections;
    std::map<std::string, SeenSetting, std::less<>> settings;

    const SeenSetting* setting(std::string_view name) const;
    // Socket, or libfabric with a TCP provider.
    bool usesTcp() const;
    // The ports that carry its traffic: none unless its network drives verbs devices.
    const std::vector<UsedPort>& activePorts() const;
    // Unknown without a line that tells.
    std::optional<bool> usesGpuDirect() const;
};

struct LogFile {
    std::string name;
    int lines = 0;
    int firstProgress = 0; // lines that show the application at work: a loss, an accuracy, or a test's average
    int lastProgress = 0;
    int lastMilestone = 0;        // a line in which NCCL shows a step to have succeeded
    bool isTestReport = false;    // the JSON of nccl-tests, which holds the whole environment and is never shown
    bool isCutShort = false;      // damaged gzip data
    bool changesEncoding = false; // after `lines`, which are UTF-16
    int wrappedAt = 0;            // the width at which its lines were broken, and are read as joined
    int firstTestLineLost = 0;    // to the limit on tests' tables
    Line halfRead;                // shows a wrapping that Weft does not know, so that no choice is taken from the file
};

// In a folder that was given.
struct SkippedFile {
    std::string name;
    std::string_view why;
    bool mayHoldOutput = true;
};

struct RunLog {
    std::vector<LogFile> files;
    std::vector<Process> processes;
    std::vector<Event> events; // in the order of their first lines
    std::vector<OddLines> oddLines;
    std::vector<SkippedFile> skipped;
    std::vector<TestRun> testRuns;
    std::set<std::string> passedPreflight; // nodes
    int jobs = 1;
    std::int64_t infoLines = 0;
    bool isDeduplicated = false;     // Ray has folded repeated lines, so a missing one proves even less
    std::size_t tornCompletions = 0; // "Init COMPLETE" without the front of its line
    Position pastLimit;              // where there first was more than is kept in memory

    void passLimit(Position at) { pastLimit = pastLimit ? pastLimit : at; }
};

} // namespace weft::logs
