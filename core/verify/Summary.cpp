#include "verify/Summary.h"

#include "base/HostRange.h"

#include <fmt/format.h>

namespace weft::verify {
namespace {

Standing standingOfConclusion(Experiment::Conclusion advice) {
    return advice == Experiment::Conclusion::NotMeasured ? Standing::NotChecked : Standing::Passed;
}

std::string rungTally(const std::vector<RungResult>& rungs) {
    Names parts;
    for (const Standing standing :
         {Standing::Failed, Standing::Slow, Standing::NotChecked, Standing::Warning, Standing::Passed})
        if (const auto count = static_cast<std::size_t>(std::ranges::count(rungs, standing, &RungResult::standing)))
            parts.push_back(fmt::format("{} {}", parts.empty() ? counted(count, "rung") : std::to_string(count),
                                        standing == Standing::Warning ? "with a warning" : wordsFor(standing)));
    return parts.empty() ? "no rung applies" : join(parts, ", ");
}

std::string experimentTally(const std::vector<Experiment>& experiments) {
    Names adopted;
    for (const Experiment& experiment : experiments)
        if (experiment.advice == Experiment::Conclusion::Adopt)
            adopted.push_back(experiment.change);
    const auto unmeasured = static_cast<std::size_t>(
        std::ranges::count(experiments, Experiment::Conclusion::NotMeasured, &Experiment::advice));
    Names parts;
    if (!adopted.empty())
        parts.push_back("the gain exceeds the noise for " + quotedList(adopted));
    else if (unmeasured < experiments.size())
        parts.emplace_back("no measured change gains more than the noise");
    if (unmeasured > 0)
        parts.push_back(counted(unmeasured, "change") + " not measured");
    return join(parts, "; ");
}

} // namespace

Standing Summary::standing() const {
    Standing worst = Standing::Skipped;
    for (const RungResult& rung : rungs)
        worst = std::max(worst, rung.standing);
    for (const Experiment& experiment : experiments)
        worst = std::max(worst, standingOfConclusion(experiment.advice));
    const bool isPartial = worst == Standing::Skipped || cancelled || jobsToRun > 0 || !unreachable.empty() ||
                           (!exclude.empty() && experiments.empty());
    return isPartial ? std::max(worst, Standing::NotChecked) : worst;
}

std::string Summary::headline() const {
    if (jobsToRun > 0 && standing() == Standing::NotChecked)
        return fmt::format("not proven yet: {} to run", counted(static_cast<std::size_t>(jobsToRun), "job"));
    std::string tally = experiments.empty() ? rungTally(rungs) : experimentTally(experiments);
    if (!unreachable.empty())
        tally += fmt::format("; {} did not answer", counted(unreachable.size(), "node"));
    if (const std::size_t count = untested().size(); count > 0 && experiments.empty())
        tally += fmt::format("; {} left out", counted(count, "faulty node"));
    if (cancelled)
        return "cancelled: " + tally;
    if (!experiments.empty())
        return tally;
    if (standing() > Standing::Warning)
        return (standing() == Standing::NotChecked ? "not proven: " : "failed: ") + tally;
    const auto skipped = std::ranges::count(rungs, Standing::Skipped, &RungResult::standing);
    return fmt::format("{} on {}{}", tally, counted(nodes.size(), "node"),
                       skipped > 0 ? fmt::format("; {} skipped", skipped) : "");
}

std::set<std::string> Summary::untested() const {
    std::set<std::string> names;
    for (const NodeNote& note : exclude)
        names.insert(note.node);
    for (const std::string& node : nodes)
        names.erase(node);
    return names;
}

std::string Summary::excludeList() const {
    Names names;
    for (const NodeNote& note : exclude)
        names.push_back(note.node);
    return foldHosts(names);
}

std::span<const std::string_view> spellings(Rung) {
    static constexpr std::string_view names[] = {"bootstrap", "mtu",       "cross-rail", "perftest",
                                                 "ucx",       "nccl-node", "nccl-pairs", "nccl-all"};
    return names;
}

std::span<const std::string_view> spellings(Standing) {
    static constexpr std::string_view names[] = {"skipped", "passed", "warning", "not-checked", "slow", "failed"};
    return names;
}

std::span<const std::string_view> spellings(Experiment::Conclusion) {
    static constexpr std::string_view names[] = {"not-measured", "adopt", "within-noise", "slower", "breaks"};
    return names;
}

std::string_view titleOf(Rung rung) {
    static constexpr std::string_view titles[] = {"Bootstrap addresses", "Full-MTU packets", "Between rails",
                                                  "RDMA on each rail",   "UCX on each rail", "nccl-tests on one node",
                                                  "nccl-tests on pairs", "nccl-tests on all"};
    return titles[static_cast<std::size_t>(rung)];
}

std::string wordsFor(Standing standing) {
    return replaceAll(spellings(standing)[static_cast<std::size_t>(standing)], "-", " ");
}

std::string_view unitOf(Rung rung) {
    switch (rung) {
    case Rung::Bootstrap:
    case Rung::CrossRail: return "";
    case Rung::Mtu: return "bytes";
    case Rung::Perftest:
    case Rung::Ucx: return "Gb/s";
    default: return "GB/s";
    }
}

std::string figureText(double value) { return fmt::format("{:.{}f}", value, value >= 100 ? 0 : value >= 10 ? 1 : 2); }

} // namespace weft::verify
