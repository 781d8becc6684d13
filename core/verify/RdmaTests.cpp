#include "base/Shell.h"
#include "verify/Tests.h"

#include <fmt/format.h>

// perftest and ucx_perftest. A pair's rails are tried in turn, since together they would measure the host's memory.
namespace weft::verify {
namespace {

// Below the ephemeral ports, and clear of the tools' own defaults, which someone else may be using.
constexpr std::size_t firstPerftestPort = 18600;
constexpr std::size_t firstUcxPort = 19200;
constexpr Seconds timeToMeet{90};
constexpr double slowShare = 0.75;
constexpr double gigabitsInMebibyte = 8.0 * mebibyte / 1e9;

// It differs by partner, since a server of the round before may still be ending.
std::size_t portOffsetOf(const PairTest& pairTest) { return pairTest.from % 17 * 32 + pairTest.rail % 32; }

// Without the server's address.
Names toolWords(const TestedNodes& tested, const PairTest& pairTest, std::size_t end, Rung rung) {
    const Member& member = tested.members[end];
    const Lane& lane = member.lanes.at(pairTest.railAt(end));
    const auto& server = tested.members[pairTest.to].bootstrap;
    const bool meetsOverIpv6 = server && !server->isV4();
    if (rung == Rung::Ucx) {
        Names words{"env", fmt::format("UCX_NET_DEVICES={}:{}", lane.device, lane.port), ucxProgram, "-p",
                    std::to_string(firstUcxPort + portOffsetOf(pairTest))};
        // Enough to take a fraction of a second on any link.
        const std::string count = lane.isEmulated ? "20" : "5000";
        words.insert(words.end(), {"-t", "tag_bw", "-s", "1048576", "-w", "5", "-n", count});
        if (meetsOverIpv6)
            words.emplace_back("-6");
        return words;
    }
    Names words{perftestProgram, "-d", lane.device, "-i", std::to_string(lane.port)};
    if (lane.gid)
        words.insert(words.end(), {"-x", std::to_string(*lane.gid)});
    const Names& options = tested.members[pairTest.from].perftestOptions; // both ends must agree
    words.insert(words.end(), options.begin(), options.end());
    words.insert(words.end(), {"-p", std::to_string(firstPerftestPort + portOffsetOf(pairTest)), "-s", "65536", "-n",
                               lane.isEmulated ? "100" : "50000", "-N", "-F", "--report_gbits"});
    if (meetsOverIpv6)
        words.emplace_back("--ipv6-addr");
    return words;
}

Command endOfPairTest(const TestedNodes& tested, const PairTest& pairTest, bool serves, Rung rung, Seconds limit) {
    const std::size_t end = serves ? pairTest.to : pairTest.from;
    const std::string line =
        shellWords(toolWords(tested, pairTest, end, rung)) + (serves ? "" : " " + tested.peerWord(pairTest.to));
    return {.member = end,
            .code =
                fmt::format("{}near {} {} {}", serves ? "" : "client ",
                            shellWord(tested.members[end].lanes.at(pairTest.railAt(end)).device), limit.count(), line),
            .kind = serves ? Command::Kind::Server : Command::Kind::InTurn,
            .title = line};
}

// In Gb/s: the row under perftest's header, or ucx_perftest's last.
std::optional<double> bandwidthIn(std::string_view output) {
    bool followsHeader = false;
    for (const std::string_view line : splitLines(output)) {
        const auto words = splitWords(line);
        if (words.size() >= 7 && words[0] == "Final:")
            return leadingDecimal(words[6]).value_or(0) * gigabitsInMebibyte;
        if (followsHeader && words.size() >= 4 && parseNumber(words[0]))
            return leadingDecimal(words[3]);
        followsHeader = followsHeader || hasText(line, "BW average[Gb/sec]");
    }
    return std::nullopt;
}

// The first line that is not part of the tool's table of parameters.
std::string toolComplaint(std::string_view output) {
    for (const std::string_view line : splitLines(output)) {
        const std::string text = lower(line);
        const auto isSaid = [&text](const char* words) { return hasText(text, words); };
        if (isSaid("failed status 12"))
            return "its packets were not acknowledged (completion status 12)";
        // UCX does without a transport that it lacks, such as `cuda` in a test of host memory.
        if (isSaid("completion with error") || isSaid("warn  transport"))
            continue;
        if (std::ranges::any_of(std::array{"fail", "error", "unable", "couldn't", "not found", "cannot",
                                           "not available", "invalid", "unrecognized"},
                                isSaid))
            return printable(trim(line.substr(hasText(line, "UCX  ") ? line.find("UCX  ") : 0)).substr(0, 200));
    }
    return {};
}

std::string whyRdmaFailed(const Command& client, const Command& server, Seconds limit) {
    std::string clients = toolComplaint(client.output);
    const std::string servers = toolComplaint(server.output);
    const bool onlySawServerGo = clients.empty() || hasText(lower(clients), "connect") ||
                                 hasText(clients, "exchange") || hasText(clients, "read remote");
    if (!servers.empty() && onlySawServerGo && !client.wasLate())
        return "the server says: " + servers;
    if (hasText(clients, "Couldn't connect to") || hasText(clients, "connect() failed"))
        return "the client cannot reach the server's TCP port on the bootstrap address";
    if (!clients.empty())
        return clients;
    return client.wasLate() ? fmt::format("no result within {} s", limit.count())
                            : fmt::format("it ended with status {}, and no result", *client.status);
}

std::string gidRemark(const TestedNodes& tested, const PairTest& pairTest) {
    for (const std::size_t end : {pairTest.from, pairTest.to})
        if (const Lane& lane = tested.members[end].lanes.at(pairTest.railAt(end));
            lane.gidDoubt == "empty" || (!lane.gidDoubt.empty() && pairTest.result.crossesRacks))
            return fmt::format("; GID {} is {}{}", *lane.gid, lane.gidDoubt,
                               lane.gidDoubt == "empty" ? "" : ", which no router forwards");
    return {};
}

void judgeRdma(const TestedNodes& tested, PairTest& pairTest, Rung rung, const Command& client, const Command& server,
               Seconds limit) {
    Measurement& result = pairTest.result;
    result.log = client.log;
    if (client.lacksProgram() || server.lacksProgram()) {
        result.detail = quote(rung == Rung::Ucx ? ucxProgram : perftestProgram) + " is not installed, or cannot start";
        return;
    }
    if (!client.status || !server.nodeBegan) {
        result.detail = client.status ? server.whyNotRun : client.whyNotRun;
        return;
    }
    const auto bandwidth = bandwidthIn(client.output);
    if (client.status != 0 || !bandwidth) {
        const std::string why = whyRdmaFailed(client, server, limit);
        const bool isOurs = hasText(why, "unrecognized option") || hasText(server.output, "Couldn't listen to port");
        result.standing = isOurs ? Standing::NotChecked : Standing::Failed;
        result.detail = why + (rung == Rung::Perftest ? gidRemark(tested, pairTest) : "");
        return;
    }
    const Lane& from = tested.members[pairTest.from].lanes.at(pairTest.rail);
    const Lane& to = tested.members[pairTest.to].lanes.at(pairTest.railAt(pairTest.to));
    result.standing = Standing::Passed;
    result.value = bandwidth;
    if (!from.isEmulated && from.rate && to.rate)
        result.expected = std::min(*from.rate, *to.rate);
    // A card in a slot of the generation before its own reaches about half.
    if (result.expected && 2 * *bandwidth < *result.expected) {
        const bool isFarBelow = 3 * *bandwidth < *result.expected;
        result.standing = isFarBelow ? Standing::Slow : Standing::Warning;
        result.detail =
            fmt::format("less than {} of the link's {:g} Gb/s", isFarBelow ? "a third" : "half", *result.expected);
    }
}

void runBetweenPairs(Rounds& rounds, std::span<PairTest> pairTests, Rung rung) {
    const TestedNodes& tested = rounds.tested();
    const Seconds limit = rounds.conditions().limit.value_or(usualRdmaLimit);
    const Seconds limitOfServer = limit * std::ssize(tested.rails) + timeToMeet;
    for (const std::vector<TestsOfPair>& pairs : disjointRounds(pairTests)) {
        std::vector<Group> groups;
        for (const TestsOfPair& pair : pairs) {
            Group& group = groups.emplace_back();
            for (const PairTest* pairTest : pair)
                group.insert(group.end(), {endOfPairTest(tested, *pairTest, false, rung, limit),
                                           endOfPairTest(tested, *pairTest, true, rung, limitOfServer)});
        }
        rounds.run(std::string(nameOf(rung)), rung == Rung::Ucx ? ucxProgram : perftestProgram, groups,
                   limitOfServer + timeToMeet);
        for (std::size_t pair = 0; pair < pairs.size(); ++pair)
            for (std::size_t i = 0; i < pairs[pair].size(); ++i)
                judgeRdma(tested, *pairs[pair][i], rung, groups[pair][2 * i], groups[pair][2 * i + 1], limit);
    }
}

} // namespace

std::string perftestLine(const TestedNodes& tested, const PairTest& pairTest, Rung rung) {
    return endOfPairTest(tested, pairTest, false, rung, {}).title;
}

void runPerftest(Rounds& rounds, std::span<PairTest> pairTests) { runBetweenPairs(rounds, pairTests, Rung::Perftest); }
void runUcxPerftest(Rounds& rounds, std::span<PairTest> pairTests) { runBetweenPairs(rounds, pairTests, Rung::Ucx); }

void markSlow(const std::vector<Measurement*>& alike, std::string_view unit) {
    std::vector<double> values;
    for (const Measurement* one : alike)
        if (one->value && one->standing != Standing::Failed)
            values.push_back(*one->value);
    if (values.size() < 2)
        return;
    // The upper quartile, which one freak does not move. A figure that the link allows is no freak, however rare.
    std::ranges::sort(values, std::greater());
    double usual = values[(values.size() - 1) / 4];
    for (const Measurement* one : alike)
        if (one->value && one->standing != Standing::Failed && one->value <= one->expected)
            usual = std::max(usual, *one->value);
    for (Measurement* one : alike) {
        if (!one->value || one->standing == Standing::Failed || *one->value >= slowShare * usual)
            continue;
        one->standing = Standing::Slow;
        one->detail = fmt::format("{} {}, where others reach {}", figureText(*one->value), unit, figureText(usual));
    }
}

} // namespace weft::verify
