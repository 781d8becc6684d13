#include "logs/FailureLines.h"

#include "base/Text.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <stdexcept>

namespace weft::logs {
namespace {

// clang-format off
constexpr std::string_view wordsOfFailure[] = {
    "error", "errno", "faile", "failu", "fails", "faili", " fail", "fail ", "fail:", "fail]", "fatal", "abort", "panic",
    "critical", "traceback", "backtrace", "stack trace", "exception", "interrupt", "_run_finalizers", "assert",
    " fault", "segfault", "smashing", "double free", "corrupt", "crash", "dumped", "illegal", "signal", "sigsegv",
    "sigabrt", "sigbus", "sigill", "sigfpe", "sigkill", "sigterm", "killed", "killing", "terminat", " died", " dead",
    "cancel", "preempt", "evict", "exit ", "exit:", "exit(", "exit_", "exitc", "exite", "exiti", "exits", "non-zero",
    "return code", "returncode", "timed out", "timed-out", "timeout", "time out", "deadl", " hang", " hung", "stuck",
    " stall", "remainder of ranks", "broadcast block", "respon", "unhealthy", "giving up", "gave up", "exceeded",
    "exhausted", "out of memory", " oom ", "oom-k", "bad_alloc", "no space", "refused", "rejected", "denied",
    "not permitted", "unreachable", "no route", "reset by", "closed by", "connection closed", "disconnect", "broken",
    " lost", "lost ", " down", "unavailable", "unable to", "cannot", "can not", "can't", "could not", "couldn't",
    "no such", "not found", "invalid", "unexpected", "mismatch", "uncorrectable", "off the bus", " xid ", "_status_",
    "<warn>", ".cpp:", "sxid ", "compromised", "lockup", "missed ", "ctrl-c", "sigint", "sighup", "sigusr", "sigxcpu",
    "stale file", "open files", "read-only file", "not connected", "already in use", "undefined symbol",
    "blocked for", "free()", "malloc()", "not succe", "unsucce", "how to route", "expired", "job deleted"};
// clang-format on

struct Pattern {
    const char* pattern;
    Appearance appearance;
};

constexpr Appearance quoted{Look::Quoted};
constexpr Appearance crash{Look::Death, "crash"};
constexpr Appearance libraryFatal{Look::Death, "library-fatal"};
constexpr Appearance killed{Look::Death, "killed"};
constexpr Appearance stopped{Look::Death, "stopped"};
constexpr Appearance detailLine{Look::Detail};
constexpr Appearance minorLine{Look::Minor};
constexpr Appearance unknownLine{Look::Unknown};
constexpr Appearance harmless(std::string_view why) { return {.look = Look::Harmless, .why = why}; }
constexpr Appearance shows(std::string_view cause) { return {Look::Event, cause}; }

// Wordings that are known. In each table the first row that fits wins.
constexpr Pattern knownLines[] = {
    {R"(in _run_finalizers$)", {Look::CleanUpFrame}},
    {R"(Exception ignored|Import of .* failed with: Traceback|--- Logging error ---)", {Look::IgnoredException}},
    {R"(Traceback \(most recent call last\))", {Look::Traceback}},

    {R"(File "[^"]*", line \d+(,? in \S+)?$|frame #\d+: |During handling of the above|was the direct cause of)",
     quoted},
    {R"((^\s*|\s{4}|\t)(raise [\w.]+(\(|$| from )|assert [\w(])|(^|[\s:])except( [\w.]+| \([\w., ]+\))?( as \w+)?:)",
     quoted},
    {R"(^(\s*\d+: +)?\++ [\w\[./'"]|^\s*#(SBATCH|PBS|BSUB) |^\s*(echo|export) |^\s*(print|log\w*\.\w+)\()", quoted},
    {R"(UCX  DIAG .*\(synd 0x[14])", unknownLine},
    {R"(UCX  (DEBUG|TRACE|INFO|DIAG|REQ|DATA)| NCCL TRACE |libfabric:.*<(info|debug|trace)>)", quoted},
    {R"(#\s+size\s+count\s|# Out of bounds|# Avg bus|^\s*(\d+: +)?Vulnerability [\w ]+:)", quoted},

    {R"(client socket (has failed to|cannot be initialized to) connect to .*errno: (97|99|22) )",
     harmless("PyTorch tries each address of the host, and takes the next")},
    {R"(server socket (cannot be initialized|has failed to (bind|listen)) .*errno: 97 )",
     harmless("the node has no IPv6, and PyTorch listens on IPv4")},
    {R"(_is_a_lwp: )", harmless("Slurm's accounting looked for a thread that had ended")},
    {R"(Unable to register cu\w+ factory|computation placer already registered)",
     harmless("TensorFlow and JAX each register the same GPU libraries")},
    {R"(PMIX ERROR: \w+ in file \S*gds_ds12_lock_pthread)",
     harmless("PMIx takes its next way to store the job's data")},
    {R"(modprobe: (FATAL|ERROR): Module \w+ not found)", harmless("a container has no kernel modules of its own")},
    {R"(Corrupt JPEG data|Possibly corrupt EXIF)", harmless("the picture is decoded all the same")},
    {R"(Could not collect|pip's dependency resolver|Running pip as the 'root')",
     harmless("it comes from listing or installing packages")},
    {R"(srun: [Ww]arning: can't (run|honor))", harmless("Slurm adjusts the step's size")},
    {R"(\b(ls|rm|rmdir|mkdir|chmod|chown|ln|du|find|tput): (cannot|failed to) )",
     harmless("it is a script's housekeeping")},
    {R"(ld\.so: object .* cannot be preloaded|cannot set terminal process group|cannot change locale)",
     harmless("the program starts without it")},
    {R"(destroy_process_group\(\) was not called|process group has NOT been destroyed)",
     harmless("PyTorch says so of a program that exits without closing its group")},
    {R"(Thread is unstuck)", harmless("XLA takes back its report of a hang")},
    {R"(has disconnected from coordination service)", harmless("a JAX process signs off when it has finished")},
    {R"(gdrcopy open failed)", harmless("Transformer Engine does without GDRCopy")},
    {R"(connection to the metrics exporter agent)", harmless("Ray runs without exporting its metrics")},
    {R"(<warn> .*endpoint created!)", harmless("libfabric reports a success at the level of a warning")},

    // A library tries what it can do without, or tries again.
    {R"(libfabric:.*:(\w*hmem\w*_init|fi_getinfo_?|cxip_env_init)\(\):\d+<warn>|client socket has failed to connect)",
     minorLine},
    {R"(Hcol library init failed|UCP worker does not support MPI_THREAD|failed call to cuInit)", minorLine},
    {R"(:init_one_device\] error|error initializing an OpenFabrics|error in device init|query_device: invalid comp_mask)",
     minorLine},

    {R"((?i)segmentation fault|segfault at |\bbus error|illegal instruction($|[^ ]| +\()|floating point exception)",
     crash},
    {R"(core dumped|double free or corruption|stack smashing detected|\b(free|malloc|munmap_chunk)\(\): )", crash},
    {R"((?i)(received|caught|got|with|by|on|from) (fatal )?(signal:? )?(\d+ )?\(?SIG(SEGV|BUS|ILL|FPE|ABRT)\b)", crash},
    {R"(SIG(SEGV|BUS|ILL|FPE|ABRT)\)? (received|\(@)|(?i:(caught|received|on|by|from|with) signal:? (4|6|7|8|11)\b))",
     crash},
    {R"((^|[:\])|] *|\d +|std(out|err) F )Aborted\s*$|Fatal Python error: Aborted|exitcode ?: -(4|6|7|8|11)\b)", crash},

    {R"(exitcode ?: -9\b|(exit|return) code( =|:)? (137|-9)\b|(on|by|from|with) signal:? 9\b|Signal 9 \(SIGKILL\))",
     killed},
    {R"((^|[:\])|] *|std(out|err) F )Killed\s*$|: line \d+: +\d+ Killed  )", killed},
    {R"(CANCELLED AT \S+ \*\*\*|srun: (Job step aborted|Force Terminated|forcing job termination|Terminating Step))",
     stopped},
    {R"(srun: error: .*: (Terminated|Exited with exit code 143)|(died from|exited on) signal 15\b|exitcode ?: -15\b)",
     stopped},
    {R"(SignalException: Process|death signal, shutting|process \d+ (closing|via) signal SIG|Killing subprocess \d)",
     stopped},
    {R"(Main process received SIG|Ctrl-C (caught|to processes)|Press Ctrl-C again|User defined signal \d)", stopped},
    {R"(Job deleted at request of)", stopped},

    {R"((?i)nvshmem.*(, exiting|aborting)|UCX  FATAL|Fatal error in (P?MPI|internal)_|MPICH ERROR|MPI_ERRORS_ARE_FATAL)",
     libraryFatal},
    {R"(Abort\(\d+\) on node|An error occurred in MPI_|MPI_INIT failed|(ORTE|PRTE) has lost communication)",
     libraryFatal},
    {R"(does not know how to route a message|daemon was unable to complete a TCP connection)", libraryFatal},
    {R"(Unable to write to EQ|(?i:libfabric.*(fatal|abort))|OFI .*failed \(ofi_)", libraryFatal},
    {R"(: non-zero status: -?\d|NVSHMEM (ERROR|error)|libfabric:.*<error>)", shows("library-error")},

    {R"(due to a collective timeout|flight recorder dump signal|Heartbeat monitor timed out|Timeout at NCCL work)",
     shows("timeout")},
    {R"(failed to pass monitoredBarrier|Timed out waiting \d+ms for|Termination timeout for .* exceeded)",
     shows("timeout")},
    {R"(Watchdog timeout \(|DeepEP (error: CPU recv )?timeout|Barrier timed out|Stalled ranks? .*shut ?down)",
     shows("timeout")},
    {R"(waiting for remainder of ranks|and may be stuck|suspects a hang|No available shared memory broadcast block)",
     shows("stall")},
    {R"((?i)\b(hang|deadlock|stall) (was |is )?detected|detected (a )?(hang|deadlock)|blocked for more than \d+ sec)",
     shows("stall")},

    {R"(\bCU(BLAS|DNN|SPARSE|SOLVER)_STATUS_\w*(FAILED|ERROR|NOT_INITIALIZED)|\b(CUDA|HSA_STATUS)_ERROR_[A-Z_]+\b[^=_])",
     shows("cuda")},
    {R"((?i)\b(cuda|hip) (runtime )?(error|failure)( at| in|:| \d| \()|illegal memory access|unspecified launch failure)",
     shows("cuda")},
    {R"(uncorrectable (ECC|NVLink) error|fallen off the bus|device-side assert triggered|GPU Hang)", shows("cuda")},

    {R"(died unexpectedly|(?i:\b(worker|actor|engine ?\w*|raylet|process)( \S+){0,3} (has died|died|is dead)\b))",
     shows("failure")},
    {R"((?i)\b(process|worker|rank|container|task|job|command)\b.{0,40} (exited|terminated) with (exit )?code:? -?[1-9])",
     shows("failure")},
    {R"((?i)(killed|terminated) (by|with) (signal|SIG[A-Z]+)|encountered a fatal error)", shows("failure")},
    {R"(terminate called|Assertion [`'"].*['"] failed|\bF\d{4} \d\d:\d\d:|' panicked at |(^|\s)panic: )",
     shows("failure")},
    {R"((srun|slurmstepd\S*): (fatal: |error: .*(launch failed|Node failure|execve\(\))))", shows("failure")},
    {R"(DUE TO PREEMPTION|error: Unable to (create step|allocate resources))", shows("failure")},

    {R"(Exception raised from \S+ at |taking the entire process down|\bnccl[A-Z]\w+(Error|Usage|Argument): [A-Z])",
     detailLine},
    {R"(==== backtrace|libucs\S*\(ucs_\w+\+0x|\*\*\* MPI_ERR_\w+: |MPI_INIT has failed because)", detailLine},
    {R"(\.py FAILED\s*$|(^|[:\])|] *|std(out|err) F )Failures:\s*$)", detailLine},
    {R"(Root Cause \(first observed|pid \d+: Test failure \w+\.cu:\d)", detailLine},
    {R"(errors might be asynchronously reported|Timed out waiting for job step to complete|exitcode  : \d+ \(pid)",
     detailLine},

    {R"(\b(level|lvl|levelname)["]?[=:] ?"?(?i:error|fatal|critical|panic)\b|\[E\d* [\d: .]*\w+\.cpp:\d)", unknownLine},
    {R"((\b[EF]\d{4}(\d{4})? [\d:.]+ +\d+|\d: [EF]|\d [EF] \d+ \d+\]( \(\w+\))?) \S+\.cc:\d+[\]:])", unknownLine},
};

// Uses of those words that report nothing. They are taken out before a line is held against `anyLines`.
constexpr const char* innocentPhrases[] = {
    R"((^|[\s'"=(\[,:])\.{0,2}/[\w./+@-]+|\s--?[a-z][\w-]*(=\S*)?|\w+://\S+|\w+\.(py|log|txt|h|c|cc|cpp)\b)",
    R"((^|[,:(;|] ?)0 (errors?|fail\w+)|\b(no|without|zero|and|or) (errors|failures)\b|\b(no|without) (error|failure)\b)",
    R"(\w+["']?\s*[:=]\s*(0|none|null|false|\[\]|""|'')\s*([,;|)}]|$)|\w+=(0|none|false)\s)",
    R"(timeouts?["']?( ?\(\w+\))?( is| set| to| of| value|\s*[:=])*\s*["']?(\d|none|null|datetime|timedelta))",
    R"(\b(default|with|set|setting|using) (\w+ )?timeout\b|timeout (kwarg|argument|parameter|option))",
    R"(\w*(level|threshold|verbosity|mode)["']?\s*[:=]\s*["']?\w+)",
    R"((top.?\d|train\w*|test|val\w*|mean|squared|absolute|relative|max|avg|average|quant\w*|lowest)[ -]errors?\b[^:])",
    R"(errors? (rate|bars?|feedback|compensation|correction|handl\w+|messages|checking)|error["']?\s*[:=]?\s*\d+\.\d+(e\S+)?([^.\d]|$))",
    R"(\b(can|could|may|might|would|will) (\w+ly |also |then )?(cause|lead to|result in|hang|crash|deadlock)\b[^.]*)",
    R"(\b(to (avoid|prevent)|in case of|you may encounter|failure to do)\b[^.]*)",
    R"(fault.toleran\w+|signal handlers?|lost\+found|(shutt?(ing)?|scal\w+|slow\w*|cool\w*|ramp\w*) down)",
};

// Any other wording.
constexpr Pattern anyLines[] = {
    {R"((?i)(\b(nccl|rccl|rdma|roce|infiniband|ib|verbs|ucx|nvshmem|efa|ofi|libfabric|gloo|nixl|mooncake|deep_?ep|nvlink|)"
     R"(nvrm|aer|pcieport|orte|prte|qp|cq|nic|peer|rendezvous|pmix?|p?mpi)\b|\b(ibv|rdma|mlx\d|fi|ucp|uct)_).*)"
     R"(\b(errors?|fail(ed|ure|s|ing)?|cannot|can't|unable to|could(n't| not)|invalid|timeout|down|lost|closed|rejected)\b)",
     unknownLine},
    {R"((?i)\b(errors?|fail(ed|ure|s|ing)?|cannot|can't|unable to|could(n't| not)|invalid|timeout|lost|closed)\b.*)"
     R"((\b(nccl|rccl|rdma|roce|infiniband|verbs|ucx|nvshmem|efa|libfabric|gloo|nixl|nvlink|qp|cq|nic|peer|rank|)"
     R"(rendezvous)\b|\b(ibv|rdma|mlx\d|fi|ucp|uct)_))",
     unknownLine},
    {R"(^\s*# [A-Z][a-z]+ .*\.\s*$)", minorLine}, // a comment, in a script that prints itself
    {R"(\b[A-Z]\w+Warning: )", harmless("Python prints a warning, and goes on")},
    {R"((?i)\b(fatal|panic(ked)?|abort(ed|ing)|crash(ed|loopbackoff)|killed|died|is dead|hung|hanging|deadlock(ed)?|stuck|)"
     R"(stalled|timed.out|unreachable|no route to|reset by peer|broken pipe|unresponsive|not responding|unhealthy|)"
     R"(evicted|preempted|out of memory|bad_alloc|no space left|giving up|gave up|deadline.?exceeded|link (is )?down)\b)",
     unknownLine},
    {R"((?i)connection (was |is )?(refused|closed|lost|reset)|lost (connection|contact|comm)|\bs?xid \(?[\w:]*\d|)"
     R"((received|caught|got) (\w+ )?(signal|SIG[A-Z]+)|(exit|return)\w*( with)?[ _]?(code|status)\W+[1-9]|non-zero exit)",
     unknownLine},
    {R"((?i)marked (as )?dead|missed .{0,20}heartbeat|health compromised|(soft|hard) lockup|exceeded (its |the )?wall|)"
     R"((quota|retry count\w*) exceeded|stale file handle|too many open files|(host|network) is down|)"
     R"(endpoint is not connected|cannot allocate memory|not successful|unsuccessful|did not succeed)",
     unknownLine},
    {R"(\b(ERROR|CRITICAL|FAIL(ED|URE)?)\b|_ERROR(_LOG)?: |\bE\d{4} \d\d:\d\d:|<warn>|KeyboardInterrupt)", unknownLine},
    {R"((?i)\bfail(ed|s|ure) to (import|load|find|locate|detect|get|read|query|fetch|calculate|compute|parse|set)\b|)"
     R"(\b(Import|ModuleNotFound)Error\b|\bmkdir\b.* failed)",
     minorLine},
    {R"((\b(INFO|DEBUG)\b|\[(info|debug)\]|\bI\d{4} |\[NeMo I ).*\b(?i:errors?|fail(ed|ure|s|ing)?|exception|timeout)\b)",
     minorLine},
    {R"((?i)\b(error|fail(ed|ure|s|ing)?|exception|timeout|abort|crash|fault|assertion|backtrace|stack trace)\b)",
     unknownLine},
    {R"([a-z](Error|Exception)(: |\(|$)|\bTerminated\s*$|\berrno\W{1,3}[1-9])", unknownLine},
    {R"((?i)\b(errors|failures|cannot|can not|can't|could(n't| not)|unable to|no such|not found|invalid|illegal|denied|)"
     R"(not permitted|refused|rejected|unavailable|unexpected(ly)?|mismatch|corrupt(ed|ion)?|broken|lost|exceeded|)"
     R"(exhausted|cancell?ed|disconnected|interrupted|terminating|killing|hangs?|already in use|undefined symbol|)"
     R"(read-only file system|expired|signal:? \d+|sig(term|kill|int|hup|usr\d|xcpu))\b)",
     minorLine},
};

RE2::Options optionsForLines() {
    RE2::Options options(RE2::Latin1);
    options.set_max_mem(std::int64_t{64} << 20U);
    return options;
}

// All rows of a table, tried in one pass.
class Patterns {
public:
    explicit Patterns(std::span<const Pattern> rows) : m_rows(rows), m_set(optionsForLines(), RE2::UNANCHORED) {
        for (const Pattern& row : rows)
            if (std::string error; m_set.Add(row.pattern, &error) < 0)
                throw std::logic_error(error);
        m_set.Compile();
    }

    std::optional<Appearance> firstFitting(std::string_view line) const {
        std::vector<int> fitting;
        if (!m_set.Match(line, &fitting))
            return std::nullopt;
        return m_rows[static_cast<std::size_t>(std::ranges::min(fitting))].appearance;
    }

private:
    std::span<const Pattern> m_rows;
    RE2::Set m_set;
};

} // namespace

std::span<const std::string_view> failureWords() { return wordsOfFailure; }

Appearance appearanceOf(std::string_view line) {
    static const Patterns known(knownLines);
    if (const auto appearance = known.firstFitting(line))
        return *appearance;
    static const Patterns any(anyLines);
    static const RE2 innocent("(?i)" + join({std::begin(innocentPhrases), std::end(innocentPhrases)}, "|"),
                              optionsForLines());
    const auto appearance = any.firstFitting(line);
    std::string rest(appearance ? line : "");
    return (RE2::GlobalReplace(&rest, innocent, " ") > 0 ? any.firstFitting(rest) : appearance).value_or(Appearance());
}

std::string_view exceptionIn(std::string_view line) {
    static const RE2 exception(
        R"((?:^|[\s:>\])|])((?:[a-z_]\w*\.)*(?:\w+Error|\w*Exception|KeyboardInterrupt)(?:: .*|:?)$))",
        optionsForLines());
    re2::StringPiece found;
    return RE2::PartialMatch(line, exception, &found) ? std::string_view(found.data(), found.size()) : "";
}

} // namespace weft::logs
