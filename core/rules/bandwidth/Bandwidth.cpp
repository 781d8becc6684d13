#include "rules/Bandwidth.h"

#include "base/Files.h"
#include "predict/nccl/GpuLinks.h"

#include <fmt/format.h>

#include <cmath>

namespace weft {
namespace {

using RunGrade = JudgedRun::Grade;

// In GB/s. A few TCP streams give a job about this much at most, and so does a path through the CPU's memory.
constexpr double tcpSpeed = 10;
constexpr double stagedSpeed = 20;

Finding aboutRun(const TestRun& run, Finding finding, int line = 0) {
    finding.where = {.file = run.file, .line = line > 0 ? line : run.line};
    finding.nodes = run.hosts;
    return finding;
}

std::string figureOf(const JudgedRun& judged) {
    return fmt::format("{:.1f} GB/s at {}", judged.plateau->busBandwidth, sizeText(judged.plateau->bytes));
}

std::optional<Finding> failureOf(const TestRun& run) {
    if (!run.failure.empty())
        return aboutRun(run,
                        {.rule = rules::testFailed.id(),
                         .severity = Severity::Error,
                         .message = "the test stopped with an error",
                         .evidence = {printable(run.failure)}},
                        run.failureLine);
    const auto wrong = std::ranges::find_if(run.rows, [](const TestRow& row) {
        return std::ranges::any_of(row.timings, [](const TestTiming& timing) { return timing.wrong > 0; });
    });
    if (wrong != run.rows.end() || run.outOfBounds > 0)
        return aboutRun(run,
                        {.rule = rules::testDataWrong.id(),
                         .severity = Severity::Error,
                         .message = "the test got wrong values back" +
                                    (wrong != run.rows.end() ? ", first at " + sizeText(wrong->bytes) : ""),
                         .effect = "a job on these nodes may compute with damaged data, and not notice"},
                        wrong != run.rows.end() ? wrong->line : 0);
    if (run.missedOwnMinimum)
        return aboutRun(run, {.rule = rules::testFailed.id(),
                              .severity = Severity::Error,
                              .message = "the average bandwidth is below what `NCCL_TESTS_MIN_BW` asks for"});
    // The last size is rounded down to a whole number of elements for each rank.
    const auto points = run.curve();
    if (!run.isFinished && (points.empty() || points.back().bytes < run.largestAsked.value_or(0) / 4 * 3))
        return aboutRun(run,
                        {.rule = rules::testIncomplete.id(),
                         .severity = Severity::Warning,
                         .message = points.empty() ? "the test's output ends before its first result"
                                                   : "the test's output ends at " + sizeText(points.back().bytes) +
                                                         " of " + sizeText(*run.largestAsked),
                         .effect = "it hung or was stopped there, unless the output was cut"},
                        run.rows.empty() ? 0 : run.rows.back().line);
    return std::nullopt;
}

// Latency, not the links, limits small messages, and more ranks need larger ones.
bool hasLevelledOff(const TestRun& run) {
    const auto points = run.curve();
    const TestPoint& last = points.back();
    const auto smaller = std::find_if(points.rbegin(), points.rend(),
                                      [&last](const TestPoint& point) { return point.bytes <= last.bytes / 3 * 2; });
    if (smaller != points.rend())
        return last.bytes >= 32 * mebibyte && last.busBandwidth <= 1.15 * smaller->busBandwidth;
    return last.bytes >= std::max<std::uint64_t>(256, 8 * static_cast<std::uint64_t>(run.ranks.value_or(1))) * mebibyte;
}

// The shares of the ceiling from which a figure is good, and fair.
std::pair<double, double> marksFor(const Ceiling& ceiling) {
    switch (ceiling.link) {
    case Ceiling::Link::Rails: return {0.8, 0.7};
    case Ceiling::Link::NvLink:
    case Ceiling::Link::NvLinkDomain: return {0.65, 0.5};
    case Ceiling::Link::Pcie: return {0.47, 0.31};
    case Ceiling::Link::Ethernet: break;
    }
    return {0.6, 0.3};
}

Names weakRails(const TestRun& run, const Fabric& fabric, double usualRate) {
    Names weak;
    for (const NodeNics* nics : nodesOfRun(run, fabric))
        for (const Nic* rail : nics->rails())
            if (weak.size() < 8 && (rail->isUp() == false || rail->rate().value_or(usualRate) < usualRate))
                weak.push_back(fmt::format("{}: {} is {} in the snapshot", printable(nics->node->name),
                                           quote(rail->label), rail->isUp() == false ? "down" : "slow"));
    return weak;
}

// A figure that TCP would give, unless the log shows RDMA in use.
Finding crawlOf(const TestRun& run, Finding ofTcp) {
    if (!run.isShownOnRdma)
        return ofTcp;
    return {.rule = rules::bandwidthLow.id(),
            .severity = ofTcp.severity,
            .message = "that is very slow for RDMA, which the log shows in use",
            .fix = Fix{"measure each rail with `weft verify`"}};
}

Finding slowRails(const JudgedRun& judged, const Fabric& fabric) {
    const Ceiling& ceiling = *judged.ceiling;
    const double measured = judged.plateau->busBandwidth;
    if (measured <= tcpSpeed && measured < ceiling.ring / 4)
        return crawlOf(judged.run, {.rule = rules::bandwidthTcpSpeed.id(),
                                    .severity = Severity::Error,
                                    .message = "that is the speed of TCP, not of RDMA",
                                    .fix = Fix{"run again with NCCL_DEBUG=INFO, and give the output to `weft log`"}});
    const auto worth = std::lround(measured / (0.9 * ceiling.ring) * ceiling.rails);
    const bool isWholeRails = worth >= 1 && static_cast<double>(worth) < ceiling.rails;
    const bool isPlainSum = judged.run.collective != "alltoall";
    return {.rule = rules::bandwidthLow.id(),
            .message = isWholeRails ? fmt::format("that is about what {} would carry: a rail may be missing or slow, "
                                                  "or GPUDirect off",
                                                  counted(static_cast<std::size_t>(worth), "rail"))
                                    : "GPUDirect may be off, or the path congested",
            .evidence = weakRails(judged.run, fabric, isPlainSum ? ceiling.ring * 8 / ceiling.rails - 1 : 0),
            .fix = Fix{"`weft verify` measures each rail, and finds the slow node"}};
}

bool hasOnlyGeForce(const TestRun& run, const Fabric* fabric) {
    if (!run.devices.empty())
        return lacksPeerAccess({.model = run.devices.front().model});
    return fabric && std::ranges::any_of(items(fabric->nodes.front().node->gpus), lacksPeerAccess);
}

Finding slowPcie(const TestRun& run, const Fabric* fabric) {
    if (hasOnlyGeForce(run, fabric))
        return {.rule = rules::bandwidthNoP2p.id(),
                .severity = Severity::Note,
                .message = "data probably goes through host memory, as is usual for GeForce cards, whose drivers offer "
                           "no peer-to-peer"};
    return {.rule = rules::bandwidthNoP2p.id(),
            .message = "peer-to-peer may be off, or redirected through the CPU",
            .fix = Fix{"look at NCCL_P2P_DISABLE, ACS, the IOMMU and the links' width (`weft check --cluster`)"}};
}

Finding shortfallOf(const JudgedRun& judged, const Fabric& fabric) {
    switch (judged.ceiling->link) {
    case Ceiling::Link::Rails: return slowRails(judged, fabric);
    case Ceiling::Link::Pcie:
        if (judged.run.nodes == 1)
            return slowPcie(judged.run, &fabric);
        break;
    case Ceiling::Link::NvLink:
        if (judged.run.nodes == 1)
            return {.rule = judged.plateau->busBandwidth < 2 * stagedSpeed ? rules::bandwidthNoP2p.id()
                                                                           : rules::bandwidthLow.id(),
                    .message = "NVLink may be unused, or some of its links down",
                    .fix = Fix{"look at NCCL_P2P_DISABLE, NCCL_P2P_LEVEL and `nvidia-smi nvlink --status`"}};
        break;
    case Ceiling::Link::NvLinkDomain:
        return {.rule = rules::bandwidthLow.id(),
                .message = "the nodes share an NVLink domain, and may be talking over their NICs instead",
                .fix = Fix{"look at NCCL_MNNVL_ENABLE and NCCL_CUMEM_ENABLE; a prediction between two nodes (`weft "
                           "predict --between`) tells the rest"}};
    case Ceiling::Link::Ethernet:
        return {.rule = rules::bandwidthLow.id(),
                .message = "TCP is not filling the link",
                .fix = Fix{"check NCCL_SOCKET_IFNAME, and try NCCL_SOCKET_NTHREADS=4 with NCCL_NSOCKS_PERTHREAD=4"}};
    }
    return slowRails(judged, fabric);
}

std::optional<Finding> judgeByCeiling(JudgedRun& judged, const Fabric& fabric) {
    const Ceiling& ceiling = *judged.ceiling;
    const double share = judged.plateau->busBandwidth / ceiling.ring;
    const auto [good, fair] = marksFor(ceiling);
    const std::string measure = fmt::format("{} is {:.0f}% of the {:.0f} GB/s that the links allow ({})",
                                            figureOf(judged), 100 * share, ceiling.ring, ceiling.reason);
    judged.reading = measure;
    if (share >= good) {
        judged.grade = RunGrade::Good;
        if (ceiling.tree > 1.3 * ceiling.ring)
            judged.reading += "; on so few nodes much of the work stays inside them, so this may hide a missing rail, "
                              "and does not predict a larger job";
        else if (share > 1)
            judged.reading += "; a tree, NVLink SHARP or SHARP sends less than a ring, and can exceed that";
        return std::nullopt;
    }
    if (!hasLevelledOff(judged.run))
        return std::nullopt;
    Finding finding = shortfallOf(judged, fabric);
    if (share >= fair)
        finding.severity = Severity::Note;
    judged.grade = finding.severity == Severity::Note ? RunGrade::Fair : RunGrade::Poor;
    judged.reading += ": " + finding.message;
    return finding;
}

// Without the nodes' links, only a figure that no such hardware should give is a fault.
std::optional<Finding> judgeByModel(JudgedRun& judged) {
    const TestRun& run = judged.run;
    const double measured = judged.plateau->busBandwidth;
    const GpuModel& gpu = gpuModelNamed(run.devices.empty() ? "" : run.devices.front().model);
    const bool onNvLink = gpu.onBaseboard && gpu.vendor == nvidiaVendor;
    const bool isRing = contains(splitWords("all_reduce all_gather reduce_scatter"), run.collective);
    std::optional<Finding> finding;
    if (!hasLevelledOff(run) || run.ranks == 1)
        return std::nullopt;
    if (run.nodes == 1 && onNvLink && measured < 2 * stagedSpeed) {
        finding = {.rule = rules::bandwidthNoP2p.id(),
                   .message = "these GPUs have NVLink, and are probably not using it"};
    } else if (run.nodes == 1 && measured < stagedSpeed) {
        finding = slowPcie(run, nullptr);
        finding->severity = Severity::Note; // an older PCIe link gives no more
    } else if (run.nodes > 1 && isRing && measured < tcpSpeed) {
        finding = crawlOf(run, {.rule = rules::bandwidthTcpSpeed.id(),
                                .severity = onNvLink && run.gpusPerNode() >= 4 ? Severity::Warning : Severity::Note,
                                .message = "that is the speed of TCP, or of links below 100 Gb/s"});
    }
    if (finding) {
        judged.grade = finding->severity == Severity::Note ? RunGrade::Unjudged : RunGrade::Poor;
        judged.reading = figureOf(judged) + ": " + finding->message;
    }
    return finding;
}

// Curves dip where NCCL changes its protocol, but at large sizes not to a third.
std::optional<Finding> judgeSteadiness(JudgedRun& judged) {
    const TestRow* best = nullptr;
    const auto fastest = [](const TestRow& row) {
        return std::ranges::max(row.timings, {}, &TestTiming::busBandwidth).busBandwidth;
    };
    for (const TestRow& row : judged.run.rows) {
        if (!best || row.bytes < best->bytes || fastest(row) > fastest(*best))
            best = &row;
        const double slowest = std::ranges::min(row.timings, {}, &TestTiming::busBandwidth).busBandwidth;
        if (row.bytes < 32 * mebibyte || 3 * slowest >= fastest(*best))
            continue;
        judged.grade = RunGrade::Poor;
        judged.reading = fmt::format("it falls to {:.1f} GB/s at {}, after {:.1f} at {}", slowest, sizeText(row.bytes),
                                     fastest(*best), sizeText(best->bytes));
        return Finding{
            .rule = rules::bandwidthErratic.id(),
            .effect = "a job may stall in the same way",
            .fix = Fix{"run it again; if the fall moves, look for congestion, lost packets or a flapping link"}};
    }
    return std::nullopt;
}

void judgeTestRun(JudgedRun& judged, const Fabric* fabric, Verdict& verdict) {
    const TestRun& run = judged.run;
    auto ceiling = ceilingOf(run, fabric);
    judged.plateau = run.plateau();
    // Reducing in the switches at best doubles a ring's figure.
    if (ceiling && judged.plateau && judged.plateau->busBandwidth > 2 * ceiling->ring)
        ceiling = fail("the snapshot's links cannot carry that much: NVLink joins the nodes, or they are other nodes");
    if (ceiling)
        judged.ceiling = *ceiling;
    if (auto failure = failureOf(run)) {
        judged.grade = RunGrade::Failed;
        judged.reading = failure->message;
        if (!contains(verdict.findings, *failure))
            verdict.findings.push_back(std::move(*failure));
        return;
    }
    auto finding = judgeSteadiness(judged);
    if (!finding && judged.plateau)
        finding = ceiling ? judgeByCeiling(judged, *fabric) : judgeByModel(judged);
    if (!run.isFinished && judged.grade == RunGrade::Good)
        judged.reading += "; the test's closing lines are missing, so it may have hung as it ended";
    if (finding) {
        finding->message = shapeOf(run) + ": " + judged.reading;
        verdict.findings.push_back(aboutRun(run, std::move(*finding), run.rows.back().line));
    }
    if (judged.grade != RunGrade::Unjudged)
        return;
    const Unchecked gap{rules::bandwidthLow.id(),
                        !judged.plateau ? "the output holds no result"
                        : ceiling       ? "the figures still rise at the largest size; run again with -e 8G"
                                        : ceiling.error().message};
    if (!finding)
        judged.reading = (judged.plateau ? figureOf(judged) + " is not judged: " : "not judged: ") + gap.reason;
    if (!contains(verdict.unchecked, gap))
        verdict.unchecked.push_back(gap);
}

} // namespace

// Like for like: one shape, data type and size, on other nodes.
std::vector<Finding> compareTestRuns(const std::vector<JudgedRun>& runs) {
    std::vector<Finding> findings;
    std::map<std::string, const JudgedRun*> best;
    const auto kindOf = [](const JudgedRun& judged) -> std::string {
        const TestRun& run = judged.run;
        if (judged.grade == RunGrade::Failed || !judged.plateau || !run.gpusPerNode() || !hasLevelledOff(run))
            return {};
        return fmt::format("{} {} {}", shapeOf(run), run.rows.back().type, run.curve().back().bytes);
    };
    for (const JudgedRun& judged : runs)
        if (const auto kind = kindOf(judged); !kind.empty())
            if (auto& leader = best[kind]; !leader || judged.plateau->busBandwidth > leader->plateau->busBandwidth)
                leader = &judged;
    for (const JudgedRun& judged : runs) {
        const auto leader = best.find(kindOf(judged));
        if (leader == best.end() || judged.grade == RunGrade::Poor || leader->second->run.hosts == judged.run.hosts ||
            judged.plateau->busBandwidth >= 0.85 * leader->second->plateau->busBandwidth)
            continue;
        findings.push_back(aboutRun(
            judged.run,
            {.rule = rules::bandwidthUneven.id(),
             .message = fmt::format("{}: {}, where the same test on other nodes gave {:.1f}", shapeOf(judged.run),
                                    figureOf(judged), leader->second->plateau->busBandwidth),
             .evidence = {"the faster run is in " + printable(leader->second->run.file)},
             .effect = "a job that includes these nodes may run at their speed"}));
    }
    return findings;
}

std::vector<JudgedRun> judgeTestRuns(std::vector<TestRun> runs, const Fabric* fabric, Verdict& verdict) {
    std::vector<JudgedRun> judged;
    for (TestRun& run : runs) {
        judged.push_back({.run = std::move(run)});
        judgeTestRun(judged.back(), fabric, verdict);
    }
    std::ranges::move(compareTestRuns(judged), std::back_inserter(verdict.findings));
    return judged;
}

std::string shapeOf(const TestRun& run) {
    const auto count = [](int number, const char* noun) { return counted(static_cast<std::size_t>(number), noun); };
    std::string shape = run.collective.empty() ? "unnamed collective" : run.collective;
    if (run.gpusPerNode())
        shape += ", " + count(*run.nodes, "node") + " of " + count(*run.gpusPerNode(), "GPU");
    else if (run.ranks)
        shape += ", " + count(*run.ranks, "GPU");
    return run.groups > 1 ? shape + ", in each of " + count(run.groups, "group") : shape;
}

std::string_view nameOf(JudgedRun::Grade grade) {
    return splitWords("unjudged good fair poor failed")[static_cast<std::size_t>(grade)];
}

} // namespace weft
