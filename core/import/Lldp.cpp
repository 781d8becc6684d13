#include "import/Readers.h"
#include "probe/LldpText.h"

namespace weft::paste {
namespace {

bool readLldpJson(Scan& scan, probe::LldpText& text) {
    const std::size_t start = scan.position();
    const auto& lines = scan.block.lines;
    if (!scan.line().starts_with('{') ||
        !(hasText(scan.line(), "\"lldp\"") || (start + 1 < lines.size() && hasText(lines[start + 1].text, "\"lldp\""))))
        return false;
    std::string document;
    for (std::size_t i = start; i < lines.size(); ++i)
        document.append(lines[i].text).push_back('\n');
    if (!text.readJson(document))
        return false;
    scan.moveTo(lines.size());
    return true;
}

} // namespace

std::optional<Reading> readLldp(Scan& scan) {
    const std::size_t start = scan.position();
    const bool isRule = scan.line().starts_with("-----") && start + 1 < scan.block.lines.size() &&
                        hasText(scan.block.lines[start + 1].text, "LLDP neighbors:");
    if (!isRule && (scan.line().starts_with('-') || scan.done()))
        return std::nullopt;
    probe::LldpText text;
    // A last line without its end may have lost a digit.
    if (!readLldpJson(scan, text))
        while (!scan.done() && !scan.lineMayBeCut() && text.readLine(scan.line()))
            scan.next();
    if (scan.position() == start)
        return std::nullopt;
    const auto peers = text.peers();
    for (const auto& [interface, peer] : peers)
        scan.draft.netdev(interface).peer = peer;
    if (peers.empty())
        return Reading{"lldpctl", "it shows no switch", false};
    return Reading{"lldpctl", "the switches behind " + counted(peers.size(), "interface")};
}

} // namespace weft::paste
