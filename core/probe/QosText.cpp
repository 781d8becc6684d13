#include "probe/QosText.h"

namespace weft {
namespace {

constexpr int dscpCount = 64;
constexpr int priorityCount = 8;

// A number, or a name as dcb prints without -N: CS3, AF11, EF.
std::optional<int> dscpFrom(std::string_view text) {
    if (text == "EF")
        return 46;
    const auto digits = parseNumber<std::uint8_t>(text.substr(std::min<std::size_t>(2, text.size())));
    if (digits && text.starts_with("CS"))
        return *digits * 8;
    if (digits && text.starts_with("AF"))
        return (*digits / 10 * 8) + (*digits % 10 * 2);
    return text == "default" ? 0 : parseNumber(text);
}

// A DSCP without an entry goes to priority 0. Of several entries, the highest counts.
void mapDscp(Qos& qos, std::optional<int> dscp, std::optional<int> priority) {
    if (!(dscp >= 0 && dscp < dscpCount && priority >= 0 && priority < priorityCount))
        return;
    if (!qos.dscpPriority)
        qos.dscpPriority.emplace(dscpCount, 0);
    int& entry = (*qos.dscpPriority)[static_cast<std::size_t>(*dscp)];
    entry = std::max(entry, *priority);
}

} // namespace

std::optional<Qos> readMlnxQos(std::string_view text) {
    Qos qos;
    for (const std::string_view line : splitLines(text)) {
        const auto words = splitWords(line);
        if (words.empty())
            continue;
        if (hasText(line, "trust state:") && (words.back() == "dscp" || words.back() == "pcp")) {
            qos.trust = words.back();
        } else if (words.size() == 2 && words[0].starts_with("prio:") && words[1].starts_with("dscp:")) {
            for (const std::string_view dscp : split(words[1].substr(5), ','))
                mapDscp(qos, parseNumber(dscp), parseNumber(words[0].substr(5)));
        } else if (words[0] == "enabled" && words.size() == priorityCount + 1) {
            qos.pfcPriorities.emplace();
            for (int priority = 0; priority < priorityCount; ++priority)
                if (words[static_cast<std::size_t>(priority) + 1] == "1")
                    qos.pfcPriorities->push_back(priority);
        }
    }
    return qos.trust || qos.pfcPriorities ? std::optional(qos) : std::nullopt;
}

std::optional<Qos> readDcb(std::string_view text) {
    Qos qos;
    for (const std::string_view line : splitLines(text)) {
        const auto words = splitWords(line);
        const bool isPfc = words.size() > 1 && words[0] == "prio-pfc";
        if (!isPfc && (words.empty() || words[0] != "dscp-prio"))
            continue;
        if (isPfc)
            qos.pfcPriorities.emplace();
        for (const std::string_view word : std::span(words).subspan(1)) {
            const auto pair = split(word, ':');
            if (!isPfc)
                mapDscp(qos, dscpFrom(pair.front()), parseNumber(pair.back()));
            else if (const auto priority = parseNumber(pair.front());
                     priority >= 0 && priority < priorityCount && pair.back() == "on")
                qos.pfcPriorities->push_back(*priority);
        }
    }
    if (qos.dscpPriority)
        qos.trust = "dscp"; // drivers trust DSCP as long as the table has an entry
    return qos.trust || qos.pfcPriorities ? std::optional(qos) : std::nullopt;
}

std::optional<Qos> qosOfMembers(const Node& node, const Netdev& bond) {
    const Netdev* first = nullptr;
    for (const Netdev& member : *node.netdevs) {
        if (member.master != bond.name)
            continue;
        if (first && first->qos != member.qos)
            return std::nullopt;
        first = &member;
    }
    return first ? first->qos : std::nullopt;
}

} // namespace weft
