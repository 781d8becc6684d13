#include "verify/Tuning.h"

#include "base/Shell.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace weft::verify {
namespace {

using Conclusion = Experiment::Conclusion;

constexpr double leastNoisePercent = 1;
// Latency is noisier than bandwidth, and matters only when it moves a lot.
constexpr double notableLatencyPercent = 20;

// Student's t for a two-sided 99% interval. Between the tabulated degrees of freedom, the stricter value.
double studentFactor(std::size_t freedom) {
    constexpr double table[] = {63.657, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250, 3.169};
    return freedom >= 20 ? 2.845 : freedom >= 15 ? 2.947 : table[std::min(freedom, std::size(table)) - 1];
}

double meanOf(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

struct Arm {
    std::vector<double> bandwidths;
    std::vector<double> latencies;
};

class Experimenter {
public:
    Experimenter(Rounds& rounds, const Members& members, const Tuning& tuning, const Knob& knob, std::size_t number)
        : m_rounds(rounds), m_members(members), m_tuning(tuning), m_knob(knob), m_number(number),
          m_experiment{.change = printable(knob.name), .notes = knob.notes} {}

    // The order is AB, BA, AB, so that a drift over time favours neither.
    Experiment run(const std::function<void(const std::string&)>& tell) {
        for (int repeat = 1; repeat <= m_tuning.repeats; ++repeat) {
            tell(fmt::format("{}: repeat {} of {}", m_experiment.change, repeat, m_tuning.repeats));
            if (!measure(repeat % 2 == 0, repeat) || !measure(repeat % 2 != 0, repeat))
                return m_experiment;
        }
        if (m_isPending)
            m_experiment.summary = "its jobs have not all been run yet";
        else
            conclude();
        return m_experiment;
    }

private:
    // Whether to go on.
    bool measure(bool isChanged, int repeat) {
        Collective run{m_members, fmt::format("change-{}-{}-{}", m_number, isChanged ? "changed" : "baseline", repeat),
                       m_tuning.program, isChanged ? m_knob.changed : m_knob.baseline};
        runCollectives(m_rounds, {&run, 1});
        const Measurement& result = run.result;
        (isChanged ? m_experiment.changed : m_experiment.baseline).push_back(result);
        m_isPending = m_isPending || result.detail == notRunYet;
        if (result.value) {
            Arm& arm = isChanged ? m_changed : m_baseline;
            arm.bandwidths.push_back(*result.value);
            arm.latencies.push_back(run.latency.value_or(0));
            m_lackedSharp = m_lackedSharp || (isChanged && run.lackedSharp);
        } else if (result.detail != notRunYet) {
            const bool breaks = isChanged && result.standing == Standing::Failed;
            m_experiment.advice = breaks ? Conclusion::Breaks : Conclusion::NotMeasured;
            m_experiment.summary = (breaks                                ? "with it the test fails: "
                                    : result.standing == Standing::Failed ? "the baseline fails: "
                                                                          : "") +
                                   result.detail;
            return false;
        }
        return true;
    }

    void conclude() {
        const auto [gain, noise] = differenceOf(m_baseline.bandwidths, m_changed.bandwidths);
        m_experiment.gainPercent = gain;
        m_experiment.noisePercent = noise;
        m_experiment.advice = gain > noise    ? Conclusion::Adopt
                              : gain < -noise ? Conclusion::Slower
                                              : Conclusion::WithinNoise;
        m_experiment.summary = fmt::format("{} GB/s became {}: {:+.1f}%, and the noise is {:.1f}%",
                                           figureText(meanOf(m_baseline.bandwidths)),
                                           figureText(meanOf(m_changed.bandwidths)), gain, noise);
        Names& notes = m_experiment.notes;
        if (const Difference delay = differenceOf(m_baseline.latencies, m_changed.latencies);
            std::abs(delay.gain) > std::max(delay.noise, notableLatencyPercent))
            notes.push_back(fmt::format("the smallest messages take {:.0f}% {}", std::abs(delay.gain),
                                        delay.gain > 0 ? "longer" : "less time"));
        if (m_knob.needsSharp && m_lackedSharp) {
            notes.push_back("the plugin alone, against NCCL's own transport: " + m_experiment.summary);
            m_experiment.advice = Conclusion::NotMeasured;
            m_experiment.summary = "the logs do not show SHARP in use; `weft log` on a changed run may say why";
        }
        if (const Measurement& first = m_experiment.baseline.front(); first.standing == Standing::Slow)
            notes.push_back("the baseline is slow, so fix that first: " + first.detail);
    }

    Rounds& m_rounds;
    const Members& m_members;
    const Tuning& m_tuning;
    const Knob& m_knob;
    std::size_t m_number;
    Experiment m_experiment;
    Arm m_baseline;
    Arm m_changed;
    bool m_isPending = false;
    bool m_lackedSharp = false;
};

} // namespace

Difference differenceOf(const std::vector<double>& baseline, const std::vector<double>& changed) {
    std::vector<double> gains;
    for (std::size_t i = 0; i < baseline.size(); ++i)
        gains.push_back(changed[i] - baseline[i]);
    const double mean = meanOf(gains);
    double squares = 0;
    for (const double gain : gains)
        squares += (gain - mean) * (gain - mean);
    const auto count = static_cast<double>(gains.size());
    const double margin = studentFactor(gains.size() - 1) * std::sqrt(squares / (count - 1) / count);
    const double percent = meanOf(baseline) > 0 ? 100 / meanOf(baseline) : 0;
    return {mean * percent, std::max(margin * percent, leastNoisePercent)};
}

Result<std::vector<Knob>> recipeKnobs(std::string_view recipe) {
    // SHARP lives in a plugin, whose network is not named IB.
    if (recipe == "sharp")
        return std::vector<Knob>{
            {"SHARP",
             {"NCCL_NET_PLUGIN=none", "NCCL_COLLNET_ENABLE=0"},
             {"NCCL_NET_PLUGIN", "NCCL_NET", "NCCL_COLLNET_ENABLE=1", "SHARP_COLL_ENABLE_PCI_RELAXED_ORDERING=1"},
             true}};
    if (recipe != "pcie")
        return fail(fmt::format("there is no recipe {}; there are `sharp` and `pcie`", quote(recipe)));
    // Its other settings are defaults, or do not touch the data's path. Each is tried alone, and then all at once.
    const Names settings{"NCCL_ALGO=Ring", "NCCL_PROTO=Simple", "NCCL_NTHREADS=64"};
    const Names unset{"NCCL_ALGO", "NCCL_PROTO", "NCCL_NTHREADS"};
    std::vector<Knob> knobs;
    for (std::size_t i = 0; i < settings.size(); ++i)
        knobs.push_back({settings[i], {unset[i]}, {settings[i]}});
    knobs.push_back({join(settings, " "), unset, settings});
    return knobs;
}

StepPreview describeKnob(const TestedNodes& tested, const Tuning& tuning, const Knob& knob,
                         const Conditions& conditions) {
    Names words{"env"};
    for (const bool sets : {false, true})
        for (const std::string& change : knob.changed)
            if (hasText(change, "=") == sets)
                words.push_back(sets ? change : "--unset=" + change);
    const Names test = collectiveWords(tested, {tested.everyone(), {}, tuning.program});
    return {printable(knob.name),
            fmt::format("{} runs with it and {} without, in turn, of at most {} s", tuning.repeats, tuning.repeats,
                        conditions.limit.value_or(usualCollectiveLimit).count()),
            printable(shellWords(words) + " " + shellWords(test))};
}

void tuneByMeasurement(Rounds& rounds, const Members& members, const Tuning& tuning, Summary& summary,
                       const OnProgress& onProgress) {
    const TestedNodes& tested = rounds.tested();
    Reasons obstacles;
    const bool needsMpirun = members.size() > 1 && rounds.executor().traits().smallestLaunch > members.size();
    for (const std::size_t member : members)
        if (const auto why = whyNoCollective(tested, member, tuning.program, rounds.finder(), needsMpirun))
            obstacles.add(*why, {tested.members[member].name});
    const std::string whyNot = members.empty() ? "no node answered" : join(obstacles.lines(), "; ");
    const auto tell = [&](const std::string& status) { onProgress(summary, status); };
    if (whyNot.empty() && rounds.executor().traits().isLive) { // cold GPUs and caches would count against the first run
        tell("warming up");
        Collective warmUp{members, "warm-up", tuning.program};
        runCollectives(rounds, {&warmUp, 1});
    }
    for (const Knob& knob : tuning.knobs)
        summary.experiments.push_back(
            whyNot.empty() ? Experimenter(rounds, members, tuning, knob, summary.experiments.size() + 1).run(tell)
                           : Experiment{.change = printable(knob.name), .summary = whyNot});
}

} // namespace weft::verify
