#include "logs/FailureLines.h"
#include "logs/Causes.h"
#include "logs/LogReader.h"
#include "logs/Repeats.h"
#include "logs/Sieve.h"
#include "support/Catch.h"

#include <fmt/format.h>

#include <random>

namespace weft::logs {
namespace {

constexpr const char* linePrefixes[] = {"",
                                        " 12: ",
                                        "[1,3]<stderr>:",
                                        "[rank3]: ",
                                        "[pod/train-0/main] ",
                                        "2026-01-05T10:00:00.1Z stderr F ",
                                        "\x1b[36m(Worker pid=7, ip=10.0.0.9)\x1b[0m "};

// The first event's cause, or else what kind of odd line it is.
std::string fateOf(const std::string& text) {
    const RunLog log = readLogText(text + "\n", "job.log").value();
    if (!log.events.empty())
        return log.events.front().cause->name;
    constexpr const char* kinds[] = {"harmless", "minor", "detail", "unknown", "not text"};
    return log.oddLines.empty() ? "plain" : kinds[static_cast<std::size_t>(log.oddLines.front().kind)];
}

void expectFate(const char* fate, std::initializer_list<const char*> lines) {
    for (const char* line : lines) {
        for (const char* prefix : linePrefixes) {
            INFO(prefix << line);
            CHECK(fateOf(std::string(prefix) + line) == fate);
        }
    }
}

} // namespace

TEST_CASE("a plain death is known behind any prefix") {
    expectFate("crash", {"double free or corruption (!prev)", "Illegal instruction",
                         "*** SIGSEGV (@0x0) received by PID 7", "Worker 0 killed by signal 6", "Aborted",
                         "malloc(): unaligned tcache chunk detected", "Signal 7 (SIGBUS) received by PID 12"});
    expectFate("library-fatal",
               {"init.cu:1080: nvshmem initialization failed, exiting",
                "Abort(1091215) on node 0 (rank 0 in comm 0): Fatal error in PMPI_Init: Other MPI error",
                "[gpu01:7 :0] ib_md.c:30 UCX  FATAL the device has gone",
                "ORTE does not know how to route a message to the daemon",
                "Unable to write to EQ: Missing or unavailable event queue."});
    expectFate("library-error", {"ibrc.cpp:1433: non-zero status: 7 ep_connect failed"});
    expectFate("timeout", {"[Rank 0] Received a dump signal due to a collective timeout from  rank 3",
                           "Watchdog timeout (self.watchdog_timeout=300)", "DeepEP timeout check failed: 0"});
    expectFate("stall", {"One or more tensors are waiting for remainder of ranks for more than 60 seconds.",
                         "INFO: task python:41 blocked for more than 120 seconds."});
    expectFate("cuda", {"CUBLAS_STATUS_EXECUTION_FAILED when calling cublasGemmEx", "GPU 3 has fallen off the bus",
                        "RuntimeError: CUDA error: device-side assert triggered"});
    expectFate("killed", {"command terminated with exit code 137", "Killed", "failed (exitcode: -9) local_rank: 0"});
    expectFate("stopped", {"srun: Force Terminated StepId=7.0", "Sending process 41 closing signal SIGTERM",
                           "slurmstepd: error: *** JOB 7 ON gpu01 CANCELLED AT 2026-01-05T10:00:00 ***",
                           "Received 15 death signal, shutting down workers", "User defined signal 1",
                           "api.SignalException: Process 41 got signal: 15", "Killing subprocess 41",
                           "Job deleted at request of root@head"});
    expectFate("failure", {"Engine core proc EngineCore_DP1 died unexpectedly", "command terminated with exit code 3",
                           "srun: error: Node failure on gpu07", "F0105 10:00:00.1 7 client.h:80] lost the leader",
                           "train: queue.cc:7: void pop(): Assertion `size > 0' failed."});
}

TEST_CASE("other lines that look like a failure are unknown") {
    expectFate("unknown", {"ERROR the shard server does not answer", "E0105 10:00:00.1 7 pool.cpp:27] retries used up",
                           "[E105 10:00:00.1 ProcessGroupNCCL.cpp:698] the store has gone.", "checkpoint upload failed",
                           "rank 0 failed", "errors: 0, but the link is down", "INFO could not create a QP on mlx5_3",
                           "UserWarning: NCCL failed, falling back to gloo", "ValueError: no such layer",
                           "level=error msg=gone", "the request timed out", R"({"level": "error", "event": "gone"})",
                           R"({"level": "error", "msg": "gone for good"})"});
    expectFate("unknown",
               {"health check: sxid 12028 was seen", "Exit Status:      271", "the launch was not successful",
                "mlx5_core 0000:1b:00.0: device's health compromised", "node 7 has been marked dead",
                "nvidia 0000:1b:00.0: AER: can't recover", "cp: writing 'a': Disk quota exceeded",
                "the store failed to assert its lock", "ERROR could not raise limit(nofile)"});
    expectFate("minor", {"sudo: cpupower: command not found", "WARNING Failed to import triton kernels",
                         "libfabric:7:1::core:core:ze_hmem_dl_init():4<warn> Failed to dlopen libze_loader.so",
                         "[c10d] The client socket has failed to connect to [gpu01]:29500 (errno: 113 - No route).",
                         "the worker ends on SIGHUP"});
    expectFate("detail", {"Exception raised from wait at Store.cpp:7 (most recent call first):", "train.py FAILED"});
}

TEST_CASE("the words of failure alone are not one") {
    expectFate("plain",
               {"epoch 3, top-1 error 24.1, val error: 0.31", "tests: 12 passed, 0 failed", "failed=0 errors: 0",
                "python train.py --timeout 600 --on-error=skip", "dist_timeout=1800, timeout: 600",
                "saved to /data/error/fail.json", "SLURM auto-requeueing enabled. Setting signal handlers.",
                "    raise RuntimeError(f\"NCCL error: {text}\")", "except ImportError:", "    assert not failed",
                "Installing packages", "This can potentially cause a hang if the mapping is incorrect.",
                "Exit code: 0"});
    expectFate("harmless",
               {"slurmstepd: error: _is_a_lwp: open() /proc/46787/status failed: No such file or directory",
                "utils.py:32: UserWarning: Failed to import a plugin",
                "[c10d] The client socket has failed to connect to [gpu01]:29500 (errno: 97 - not supported)."});
}

TEST_CASE("a traceback is an exception, whatever its prefix or its last line") {
    for (const std::string prefix : {"", "(EngineCore pid=4) ERROR 09-01 10:05:00 [core.py:938] ", "train-0  | "}) {
        for (const char* last : {"KeyError: 'x'", "queue.Empty", "AssertionError", "a.b.Exception: c"}) {
            const std::string text =
                fmt::format("{0}Traceback (most recent call last):\n{0}  File \"a.py\", line 1, in f\n"
                            "{0}    step()\n{0}{1}\n",
                            prefix, last);
            INFO(text);
            const RunLog log = readLogText(text, "job.log").value();
            REQUIRE(log.events.size() == 1);
            CHECK(log.events.front().sign == EventKind::Exception);
            CHECK(log.oddLines.empty());
        }
    }
}

TEST_CASE("exceptions that Python ignores are harmless, also when ranks interleave them") {
    std::string text;
    for (const char* line :
         {"Exception ignored in: <function f>\n", "Traceback (most recent call last):\n", "OSError: x\n"})
        text += std::string(line) + line;
    CHECK(fateOf(text) == "harmless");
    CHECK(fateOf(text + "Traceback (most recent call last):\nOSError: x") == "exception");
}

TEST_CASE("a failure is seen where it sticks to one of NCCL's lines") {
    const std::string earlier = "gpu01:4:4 [0] NCCL INFO Connected all rings\n";
    CHECK(fateOf(earlier + "upload failedgpu01:4:4 [0] NCCL INFO Connected all trees") == "unknown");
    CHECK(fateOf("gpu01:4:4 [0] NCCL INFO Connected all trdouble free or corruption (out)") == "crash");
}

TEST_CASE("the sieve finds each word at any place and in any case") {
    Sieve sieve;
    for (const auto word : failureWords()) {
        REQUIRE(word.size() >= Sieve::shortestText);
        sieve.add(word, 1);
    }
    for (const auto word : failureWords())
        for (const std::string front : {"", "x", "xy", "xyz"})
            CHECK((sieve.marksOf(front + std::string(word)) == 1 && sieve.marksOf(front + upper(word) + "q") == 1));
    CHECK(sieve.marksOf("step 10 of 5000, with the default rate") == 0);
}

TEST_CASE("counting repeats loses no peer, port or status") {
    std::mt19937 chance(14); // NOLINT(cert-msc51-cpp,cert-msc32-c): the test must repeat
    std::map<std::tuple<std::string, std::string, int>, std::int64_t> written;
    std::string text;
    for (int line = 0; line < 2000; ++line) {
        const bool isRare = line > 1000 && chance() % 50 == 0;
        const auto peer = fmt::format("10.0.0.{}", isRare ? chance() % 3 : 1);
        const auto device = fmt::format("mlx5_{}", isRare ? chance() % 3 : 1);
        const int status = isRare ? 12 + static_cast<int>(chance() % 2) : 12;
        ++written[{peer, device, status}];
        text +=
            fmt::format("gpu01:4:5 [0] net_ib.cc:1 NCCL WARN NET/IB: Got completion from peer {}<{}> with status={} "
                        "opcode=0 len=0 vendor err 129 (Recv) hca {}\n",
                        peer, 40000 + chance() % 9999, status, device);
    }
    const RunLog log = readLogText(text, "job.log").value();
    decltype(written) counted;
    for (const Event& event : log.events)
        counted[{event.peer, event.device, event.code.value_or(0)}] += event.count;
    CHECK(counted == written);
}

TEST_CASE("a number is ignored only once it has been seen not to matter") {
    Repeats repeats;
    for (const char* line : {"at 10:07 exit code 0", "at 10:08 exit code 0"}) {
        CHECK_FALSE(repeats.recall(line, 0));
        repeats.learn(line, {.oddLine = 3});
    }
    CHECK(repeats.recall("at 10:59 exit code 0", 0) == Reading{.oddLine = 3});
    CHECK_FALSE(repeats.recall("at 10:59 exit code 1", 0));
    CHECK_FALSE(repeats.recall("at 10:59 exit code 0", 1));
}

} // namespace weft::logs
