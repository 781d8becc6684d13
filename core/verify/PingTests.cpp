#include "base/Shell.h"
#include "verify/Tests.h"

#include <fmt/format.h>

namespace weft::verify {
namespace {

constexpr Seconds timeForPings{120};
constexpr int smallPacket = 128; // as in resources/verify.sh

const Lane& laneAt(const Subject& subject, std::size_t member, std::size_t rail) {
    return subject.members[member].lanes.at(rail);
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
Packet packetOf(const Subject& subject, const Trial& trial, Rung rung) {
    const Lane& from = laneAt(subject, trial.from, trial.rail);
    if (rung == Rung::CrossRail)
        return {from, laneAt(subject, trial.to, railAfter(subject.members[trial.to], trial.rail)), smallPacket};
    const Lane& to = laneAt(subject, trial.to, trial.railAt(trial.to));
    return {from, to, std::max({from.mtu.value_or(0), to.mtu.value_or(0), smallPacket})};
}

std::string pingCode(const Subject& subject, const Trial& trial, Rung rung) {
    if (rung == Rung::Bootstrap)
        return "reach " + subject.peerWord(trial.to);
    const Packet packet = packetOf(subject, trial, rung);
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
bool endsShareAddress(const Subject& subject, const Trial& trial, Rung rung) {
    if (rung == Rung::Bootstrap)
        return subject.peerWord(trial.from) == subject.peerWord(trial.to);
    const Packet packet = packetOf(subject, trial, rung);
    return packet.from.address == packet.to.address;
}

void judgePing(const Subject& subject, Trial& trial, Rung rung, const Command& command) {
    Measurement& result = trial.result;
    result.log = command.log;
    if (const auto why = whyPingCouldNotTell(command)) {
        result.detail = *why;
        return;
    }
    if (endsShareAddress(subject, trial, rung)) {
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
    const int full = packetOf(subject, trial, rung).size;
    result.value = largest;
    result.expected = full;
    if (arrived && largest < full) {
        result.standing = Standing::Failed;
        result.detail = fmt::format("a small MTU on the path: {} bytes pass, and {} do not", largest, full);
    }
}

void ping(Rounds& rounds, std::span<Trial> trials, Rung rung) {
    const Subject& subject = rounds.subject();
    std::ranges::stable_sort(trials, {}, &Trial::from); // so that a node is logged in to once
    std::vector<Group> groups;
    for (const Trial& trial : trials) {
        Group& group = groups.emplace_back();
        group.push_back(
            {.member = trial.from, .code = pingCode(subject, trial, rung), .title = pingLine(subject, trial, rung)});
        if (!subject.seesNodeNetwork)
            group.push_back({.member = trial.to});
    }
    rounds.run(std::string(nameOf(rung)), pingProgram, groups, timeForPings);
    for (std::size_t i = 0; i < trials.size(); ++i)
        judgePing(subject, trials[i], rung, groups[i].front());
}

} // namespace

std::string pingLine(const Subject& subject, const Trial& trial, Rung rung) {
    if (rung == Rung::Bootstrap)
        return "ping -c 1 " + subject.peerWord(trial.to);
    const Packet packet = packetOf(subject, trial, rung);
    return shellWords({"ping", "-c", "1", "-M", "do", "-I", packet.from.netdev, "-s",
                       std::to_string(packet.size - (packet.to.address->isV4() ? 28 : 48)), packet.to.address->text()});
}

// Either end may open NCCL's connection, and a firewall may let only one of them begin.
void pingBootstrap(Rounds& rounds, std::span<Trial> trials) {
    const Subject& subject = rounds.subject();
    Trials both(trials.begin(), trials.end());
    for (const Trial& trial : trials)
        both.push_back(makeTrial(subject, trial.to, trial.from, trial.rail));
    ping(rounds, both, Rung::Bootstrap);
    std::map<std::pair<std::size_t, std::size_t>, const Trial*> byEnds;
    for (const Trial& trial : both)
        byEnds[{trial.from, trial.to}] = &trial;
    for (Trial& trial : trials) {
        const Trial& out = *byEnds.at({trial.from, trial.to});
        const Trial& back = *byEnds.at({trial.to, trial.from});
        const Trial& worse = back.result.standing > out.result.standing ? back : out;
        trial.result = worse.result;
        if (worse.isBad() && (out.passed() || back.passed()))
            trial.result.detail += fmt::format(", but only towards {}", printable(subject.members[worse.to].name));
    }
}

void pingAtFullMtu(Rounds& rounds, std::span<Trial> trials) { ping(rounds, trials, Rung::Mtu); }
void pingAcrossRails(Rounds& rounds, std::span<Trial> trials) { ping(rounds, trials, Rung::CrossRail); }

} // namespace weft::verify
