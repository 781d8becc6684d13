#pragma once

#include "logs/LogReader.h"

#include <fmt/format.h>

namespace weft::test {

inline Result<std::vector<TestRun>> readTestRuns(std::string_view text, const std::string& file) {
    return logs::readLogText(text, file).map([](logs::RunLog log) { return std::move(log.testRuns); });
}

struct MadeUpRun {
    Names hosts;
    int gpusPerNode = 8;
    double peak = 0; // bus bandwidth in GB/s
    std::string model = "NVIDIA H100 80GB HBM3";
    unsigned largestPower = 33;
};

// What all_reduce_perf would print if its bandwidth rose with the size towards `peak`.
inline std::string allReduceOutput(const MadeUpRun& run) {
    std::string text = fmt::format("# nThread 1 nGpus 1 minBytes 1024 maxBytes {} step: 2(factor)\n",
                                   std::uint64_t{1} << run.largestPower);
    int ranks = 0;
    for (const std::string& host : run.hosts)
        for (int gpu = 0; gpu < run.gpusPerNode; ++gpu)
            text += fmt::format("#  Rank {:2} Group  0 Pid 4711 on {:>10} device {:2} [0000:1b:00] {}\n", ranks++, host,
                                gpu, run.model);
    text += "#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong\n";
    const double factor = 2.0 * (ranks - 1) / ranks;
    for (unsigned power = 10; power <= run.largestPower; ++power) {
        const std::uint64_t bytes = std::uint64_t{1} << power;
        const double microseconds = 40 + static_cast<double>(bytes) * factor / run.peak / 1e3;
        const double speed = static_cast<double>(bytes) / microseconds / 1e3;
        text += fmt::format("{:12}  {:12}     float     sum      -1{}\n", bytes, bytes / 4,
                            fmt::format("  {0:7.1f}  {1:6.2f}  {2:6.2f}      0  {0:7.1f}  {1:6.2f}  {2:6.2f}      0",
                                        microseconds, speed, speed * factor));
    }
    return text + "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 1.5\n";
}

} // namespace weft::test
