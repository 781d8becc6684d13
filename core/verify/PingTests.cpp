#include "base/Shell.h"
#include "verify/Tests.h"

#include <fmt/format.h>

namespace weft::verify {
namespace {

constexpr Seconds timeForPings{120};
constexpr int smallPacket = 128; // as in resources/verify.sh

const Lane& laneAt(const TestedNodes& tested, std::size_t member, std::size_t rail) {
    return tested.members[member].lanes.at(rail);
}

// The next rail with an address; the same one if there is no other. Planes need not meet, so it keeps to its own.
std::size_t railAfter(const Member& member, std::size_t rail) {
    const auto isOnPlane = [port = member.lanes.at(rail).port](const auto& lane) {
        return lane.second.address && lane.second.port == port;
    };
    const auto later = std::find_if(member.lanes.upper_bound(rail), member.lanes.end(), isOnPlane);
    return (later != member.lanes.end() ? later : std::ranges::find_if(member.lanes, isOnPlane))->first;
}

struct Packet {
    const Lane& from;
    const Lane& to;
    int size;
};

// The larger MTU, so that two ends that disagree fail.
Packet packetOf(const TestedNodes& tested, const PairTest& pairTest, Rung rung) {
    const Lane& from = laneAt(tested, pairTest.from, pairTest.rail);
    if (rung == Rung::CrossRail)
        return {from, laneAt(tested, pairTest.to, railAfter(tested.members[pairTest.to], pairTest.rail)), smallPacket};
    const Lane& to = laneAt(tested, pairTest.to, pairTest.railAt(pairTest.to));
    return {from, to, std::max({from.mtu.value_or(0), to.mtu.value_or(0), smallPacket})};
}

std::string pingCode(const TestedNodes& tested, const PairTest& pairTest, Rung rung) {
    if (rung == Rung::Bootstrap)
        return "reach " + tested.peerWord(pairTest.to);
    const Packet packet = packetOf(tested, pairTest, rung);
    // ping takes an fe80:: source only through its interface.
    const Address& source = *packet.from.address;
    return shellWords({"carry", packet.from.netdev,
                       source.isLinkLocal() && !source.isV4() ? packet.from.netdev : source.text(),
                       packet.to.address->text(), std::to_string(packet.size)});
}

std::optional<std::string> whyPingCouldNotTell(const Command& command) {
    if (!command.status)
        return command.whyNotRun;
    if (command.lacksProgram())
        return "`ping` is not installed, or may not be run";
    const std::string said = lower(command.output);
    if (hasText(said, "invalid option") || hasText(said, "unrecognized option") || hasText(said, "usage:"))
        return "this `ping` cannot forbid fragmenting; that of iputils can";
    if (hasText(said, "socket: operation not permitted") || hasText(said, "are you root"))
        return "`ping` is not permitted to open its socket";
    return std::nullopt;
}

std::string pingComplaint(std::string_view output) {
    if (hasText(output, "Cannot assign requested address"))
        return "the sender no longer has the address that the snapshot shows";
    for (const std::string_view line : splitLines(output))
        if (line.starts_with("ping: ") && !hasText(line, "message too long") && !hasText(line, "Warning"))
            return printable(line.substr(6, 200));
    return "no reply to ping";
}

int largestPassed(std::string_view output) {
    int largest = 0;
    for (const std::string_view line : splitLines(output))
        if (line.starts_with("@passes "))
            largest = std::max(largest, parseNumber(trim(line.substr(8))).value_or(0));
    return largest;
}

// The sender then answers its own ping.
bool endsShareAddress(const TestedNodes& tested, const PairTest& pairTest, Rung rung) {
    if (rung == Rung::Bootstrap)
        return tested.peerWord(pairTest.from) == tested.peerWord(pairTest.to);
    const Packet packet = packetOf(tested, pairTest, rung);
    return packet.from.address == packet.to.address;
}

void judgePing(const TestedNodes& tested, PairTest& pairTest, Rung rung, const Command& command) {
    Measurement& result = pairTest.result;
    result.log = command.log;
    if (const auto why = whyPingCouldNotTell(command)) {
        result.detail = *why;
        return;
    }
    if (endsShareAddress(tested, pairTest, rung)) {
        result.standing = Standing::Failed;
        result.detail = "both ends have the same address";
        return;
    }
    const int largest = largestPassed(command.output);
    const bool arrived = rung == Rung::Bootstrap ? command.status == 0 : largest > 0;
    result.standing = arrived ? Standing::Passed : Standing::Failed;
    result.detail = arrived ? "" : pingComplaint(command.output);
    if (rung != Rung::Mtu)
        return;
    const int full = packetOf(tested, pairTest, rung).size;
    result.value = largest;
    result.expected = full;
    if (arrived && largest < full) {
        result.standing = Standing::Failed;
        result.detail = fmt::format("a small MTU on the path: {} bytes pass, and {} do not", largest, full);
    }
}

void ping(Rounds& rounds, std::span<PairTest> pairTests, Rung rung) {
    const TestedNodes& tested = rounds.tested();
    std::ranges::stable_sort(pairTests, {}, &PairTest::from); // so that a node is logged in to once
    std::vector<Group> groups;
    for (const PairTest& pairTest : pairTests) {
        Group& group = groups.emplace_back();
        group.push_back({.member = pairTest.from,
                         .code = pingCode(tested, pairTest, rung),
                         .title = pingLine(tested, pairTest, rung)});
        if (!tested.seesNodeNetwork)
            group.push_back({.member = pairTest.to});
    }
    rounds.run(std::string(nameOf(rung)), pingProgram, groups, timeForPings);
    for (std::size_t i = 0; i < pairTests.size(); ++i)
        judgePing(tested, pairTests[i], rung, groups[i].front());
}

} // namespace

std::string pingLine(const TestedNodes& tested, const PairTest& pairTest, Rung rung) {
    if (rung == Rung::Bootstrap)
        return "ping -c 1 " + tested.peerWord(pairTest.to);
    const Packet packet = packetOf(tested, pairTest, rung);
    return shellWords({"ping", "-c", "1", "-M", "do", "-I", packet.from.netdev, "-s",
                       std::to_string(packet.size - (packet.to.address->isV4() ? 28 : 48)), packet.to.address->text()});
}

// Either end may open NCCL's connection, and a firewall may let only one of them begin.
void pingBootstrap(Rounds& rounds, std::span<PairTest> pairTests) {
    const TestedNodes& tested = rounds.tested();
    PairTests both(pairTests.begin(), pairTests.end());
    for (const PairTest& pairTest : pairTests)
        both.push_back(makePairTest(tested, pairTest.to, pairTest.from, pairTest.rail));
    ping(rounds, both, Rung::Bootstrap);
    std::map<std::pair<std::size_t, std::size_t>, const PairTest*> byEnds;
    for (const PairTest& pairTest : both)
        byEnds[{pairTest.from, pairTest.to}] = &pairTest;
    for (PairTest& pairTest : pairTests) {
        const PairTest& out = *byEnds.at({pairTest.from, pairTest.to});
        const PairTest& back = *byEnds.at({pairTest.to, pairTest.from});
        const PairTest& worse = back.result.standing > out.result.standing ? back : out;
        pairTest.result = worse.result;
        if (worse.isBad() && (out.passed() || back.passed()))
            pairTest.result.detail += fmt::format(", but only towards {}", printable(tested.members[worse.to].name));
    }
}

void pingAtFullMtu(Rounds& rounds, std::span<PairTest> pairTests) { ping(rounds, pairTests, Rung::Mtu); }
void pingAcrossRails(Rounds& rounds, std::span<PairTest> pairTests) { ping(rounds, pairTests, Rung::CrossRail); }

} // namespace weft::verify
