#include "logs/TestRuns.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace weft {
namespace {

// The printed figures have two decimals, so only a fast row gives their ratio well.
std::optional<double> busFactorOf(const TestRun& run) {
    const TestTiming* best = nullptr;
    for (const TestRow& row : run.rows)
        if (!best || row.timings.front().algorithmBandwidth > best->algorithmBandwidth)
            best = &row.timings.front();
    if (!best || best->algorithmBandwidth < 1)
        return std::nullopt;
    return best->busBandwidth / best->algorithmBandwidth;
}

std::string collectiveImplied(const TestRun& run) {
    const auto factor = busFactorOf(run);
    if (!factor || (*factor < 1.1 && !run.ranks))
        return {};
    if (*factor >= 1.1)
        return "all_reduce";
    const TestRow& row = run.rows.back();
    const bool reduces = !row.operation.empty() && row.operation != "none";
    const bool isRooted = row.root.value_or(-1) >= 0;
    const bool checksOnlyOutOfPlace = row.timings.size() == 2 && row.timings[0].wrong && !row.timings[1].wrong;
    // The factor is 1, or (n-1)/n, which nears 1 as ranks are added.
    const double scattered = 1 - 1.0 / *run.ranks;
    if (*run.ranks > 64)
        return {};
    if (*factor < (scattered + 1) / 2) {
        if (isRooted)
            return {}; // gather or scatter
        return reduces                ? "reduce_scatter"
               : checksOnlyOutOfPlace ? "alltoall"
               : row.timings[0].wrong ? "all_gather"
                                      : "";
    }
    if (isRooted)
        return reduces ? "reduce" : "broadcast";
    return checksOnlyOutOfPlace ? "sendrecv" : reduces && *run.ranks == 2 ? "all_reduce" : "";
}

// A shortened paste lists only some ranks, but all_reduce's factor of 2(n-1)/n tells how many there were.
std::optional<int> ranksImplied(const TestRun& run, int least) {
    const auto factor = busFactorOf(run);
    if (!factor || *factor < 1.1 || *factor > 1.97)
        return std::nullopt;
    const double ranks = 2 / (2 - *factor);
    const auto whole = static_cast<int>(std::lround(ranks));
    return whole >= least && std::abs(ranks - whole) < 0.2 ? std::optional(whole) : std::nullopt;
}

void countTestDevices(TestRun& run) {
    if (run.devices.empty())
        return;
    std::set<int> groups;
    std::set<int> listed;
    int inFirstGroup = 0;
    for (const TestDevice& device : run.devices) {
        groups.insert(device.group);
        if (listed.insert(device.rank).second && device.group == run.devices.front().group) {
            ++inFirstGroup;
            run.hosts.push_back(device.host);
        }
    }
    sortUnique(run.hosts);
    run.groups = static_cast<int>(groups.size());
    const auto implied = ranksImplied(run, inFirstGroup);
    const bool isWhole = *listed.rbegin() + 1 == std::ssize(listed) && implied.value_or(inFirstGroup) == inFirstGroup;
    run.ranks = isWhole ? inFirstGroup : implied;
    if (isWhole) {
        run.nodes = static_cast<int>(run.hosts.size());
        return;
    }
    // Ranks fill one node after another, so the first rank of the second node counts a node's GPUs.
    const auto second = std::ranges::find_if(
        run.devices, [&run](const TestDevice& device) { return device.host != run.devices.front().host; });
    if (run.ranks && second != run.devices.end() && second->rank > 0 && *run.ranks % second->rank == 0)
        run.nodes = std::max(*run.ranks / second->rank, static_cast<int>(run.hosts.size()));
}

} // namespace

double TestRow::busBandwidth() const {
    double sum = 0;
    for (const TestTiming& timing : timings)
        sum += timing.busBandwidth;
    return sum / static_cast<double>(timings.size());
}

std::vector<TestPoint> TestRun::curve() const {
    std::map<std::uint64_t, std::pair<double, int>> sums;
    for (const TestRow& row : rows) {
        if (row.bytes == 0)
            continue;
        sums[row.bytes].first += row.busBandwidth();
        ++sums[row.bytes].second;
    }
    std::vector<TestPoint> points;
    for (const auto& [bytes, sum] : sums)
        points.push_back({bytes, sum.first / sum.second});
    return points;
}

std::optional<TestPoint> TestRun::plateau() const {
    const auto points = curve();
    if (points.empty())
        return std::nullopt;
    const TestPoint& before = points[points.size() < 2 ? 0 : points.size() - 2];
    return before.busBandwidth > points.back().busBandwidth ? before : points.back();
}

std::optional<int> TestRun::gpusPerNode() const {
    return ranks && nodes && *nodes > 0 && *ranks >= *nodes && *ranks % *nodes == 0 ? std::optional(*ranks / *nodes)
                                                                                    : std::nullopt;
}

std::optional<double> testFigure(std::string_view text) {
    const auto mark = text.find_first_of("eE");
    const auto digits = text.substr(0, mark);
    if (digits.empty() || digits.size() > 24 || digits.find_first_not_of("0123456789.") != std::string_view::npos)
        return std::nullopt;
    const auto figure = leadingDecimal(digits);
    if (!figure || mark == std::string_view::npos)
        return figure;
    auto power = text.substr(mark + 1);
    power.remove_prefix(power.starts_with('+') ? 1 : 0);
    const auto exponent = parseNumber(power);
    return exponent && *exponent > -99 && *exponent < 99 ? std::optional(*figure * std::pow(10.0, *exponent))
                                                         : std::nullopt;
}

std::string collectiveNamed(std::string_view program) {
    const std::string name = replaceAll(lower(baseName(program)), "_", "");
    for (const auto known : splitWords("all_reduce all_gather reduce_scatter alltoallv alltoall broadcast reduce "
                                       "gather scatter sendrecv hypercube"))
        if (name.starts_with(replaceAll(known, "_", "")))
            return std::string(known);
    return {};
}

void appendCompleted(TestRun run, std::vector<TestRun>& runs) {
    std::vector<std::vector<TestRow>> tables;
    std::map<std::pair<std::string, std::string>, std::size_t> tableOf;
    for (TestRow& row : run.rows) {
        const auto [entry, isNew] = tableOf.try_emplace({row.type, row.operation}, tables.size());
        (isNew ? tables.emplace_back() : tables[entry->second]).push_back(std::move(row));
    }
    constexpr std::size_t mostTables = 128; // twice what `-d all -o all` gives
    tables.resize(std::clamp<std::size_t>(tables.size(), 1, mostTables));
    run.rows.clear();
    for (auto& rows : tables) {
        TestRun& part = runs.emplace_back(run);
        part.rows = std::move(rows);
        countTestDevices(part);
        if (!part.ranks)
            part.ranks = ranksImplied(part, 1);
        if (part.collective.empty())
            part.collective = collectiveImplied(part);
    }
}

std::string sizeText(std::uint64_t bytes) {
    auto size = static_cast<double>(bytes);
    const char* unit = "B";
    for (const char* larger : {"KiB", "MiB", "GiB", "TiB"}) {
        if (size < 1024)
            break;
        size /= 1024;
        unit = larger;
    }
    return fmt::format("{:.4g} {}", size, unit);
}

} // namespace weft
