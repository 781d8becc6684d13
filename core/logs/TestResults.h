#pragma once

#include "base/Error.h"
#include "base/Text.h"

#include <cstdint>
#include <map>
#include <memory>

// The output of nccl-tests and rccl-tests.
namespace weft {

// One half of a row: out of place, or in place. Bandwidths are in GB/s.
struct TestTiming {
    double microseconds = 0;
    double algorithmBandwidth = 0;
    double busBandwidth = 0;
    std::optional<double> wrong; // values that came out wrong; nothing when they were not counted
    bool operator==(const TestTiming&) const = default;
};

struct TestRow {
    std::uint64_t bytes = 0;
    std::string type;
    std::string operation; // "sum"; empty or "none" when the collective has none
    std::optional<int> root;
    std::vector<TestTiming> timings; // never empty
    int line = 0;

    double busBandwidth() const; // the mean of its timings
    bool operator==(const TestRow&) const = default;
};

struct TestDevice {
    int rank = 0;
    int group = 0; // NCCL_TESTS_SPLIT runs several groups at once, and reports the figures of one
    std::string host;
    std::string model;
    bool operator==(const TestDevice&) const = default;
};

struct TestPoint {
    std::uint64_t bytes = 0;
    double busBandwidth = 0;
};

// One table, of one data type and operation.
struct TestRun {
    std::string file;
    int line = 0;
    std::string collective; // "all_reduce"; empty when it is not printed and the figures do not settle it
    std::string nccl;       // its version, when printed
    std::vector<TestDevice> devices;
    Names hosts; // each once
    std::optional<int> ranks;
    std::optional<int> nodes;
    int groups = 1;
    std::optional<std::uint64_t> largestAsked;
    std::vector<TestRow> rows;
    std::optional<double> average; // over all sizes, so far below the peak
    std::uint64_t outOfBounds = 0;
    bool missedOwnMinimum = false; // NCCL_TESTS_MIN_BW
    bool isFinished = false;       // its last lines are there
    std::string failure;           // "gpu01: Test NCCL failure ..."
    int failureLine = 0;
    std::map<std::string, std::string> settings; // from JSON: only those of the fabric, never the whole environment
    // By NCCL's lines around the table, which `diagnose()` reads.
    bool isShownOnRdma = false;
    bool isShownOffNvlink = false; // between nodes

    // By size, each size once and none empty; repeats are averaged.
    std::vector<TestPoint> curve() const;
    // The better of the two largest sizes. Nothing without rows.
    std::optional<TestPoint> plateau() const;
    std::optional<int> gpusPerNode() const;
    bool operator==(const TestRun&) const = default;
};

constexpr std::size_t mostTestRuns = 2000;
constexpr std::size_t mostTestEntries = 200'000; // rows and devices, in all

// Reads the printed tables of one file, among any other lines and behind any launcher's prefix. Memory is bounded.
class TestOutputReader {
public:
    explicit TestOutputReader(std::string file);
    TestOutputReader(TestOutputReader&&) noexcept;
    TestOutputReader& operator=(TestOutputReader&&) noexcept;
    ~TestOutputReader();

    // Every line, NCCL's own too, since they land inside rows. Without colour codes or JSON wrapping.
    void feed(std::string_view line, int number);
    // From where on nothing was read, since a limit was reached; or 0.
    int firstLineLost() const;
    std::vector<TestRun> finish();

private:
    struct State;
    std::unique_ptr<State> m_state;
};

// Whether a file that starts like this is the JSON of nccl-tests, or the JSON or CSV of rccl-tests.
bool isTestReport(std::string_view head);
Result<std::vector<TestRun>> readTestReport(std::string_view text, const std::string& file);

// "256 MiB".
std::string sizeText(std::uint64_t bytes);

} // namespace weft
