#include "import/Readers.h"

#include <fmt/format.h>

namespace weft::paste {
namespace {

using GidTables = std::map<std::pair<std::string, int>, std::vector<Gid>>;

// DEV PORT INDEX GID [IPv4] [VER] [NETDEV]
std::optional<Gid> gidOfRow(const Scan& scan) {
    constexpr std::size_t gidLength = 39;
    const auto index = parseNumber<std::uint16_t>(scan.word(2));
    if (!index || !portNumberOf(scan.word(1)) || scan.word(3).size() != gidLength)
        return std::nullopt;
    const auto value = Address::parse(scan.word(3));
    if (!value)
        return std::nullopt;
    Gid gid{*index, *value, {}, {}};
    for (const std::string_view word : std::span(scan.words()).subspan(4)) {
        if (word == "v1" || word == "v2")
            gid.type = word == "v2" ? GidType::V2 : GidType::V1;
        else if (gid.type)
            gid.netdev = word;
    }
    return gid;
}

} // namespace

std::optional<Reading> readShowGids(Scan& scan) {
    constexpr std::string_view footer = "n_gids_found=";
    const bool headed = scan.word(0) == "DEV" && scan.word(1) == "PORT" && scan.word(2) == "INDEX";
    if (!headed && !gidOfRow(scan))
        return std::nullopt;
    if (headed)
        scan.next();
    if (scan.word(0) == "---")
        scan.next();

    GidTables tables;
    std::size_t rows = 0;
    bool cut = false;
    while (const auto gid = gidOfRow(scan)) {
        tables[{std::string(scan.word(0)), *portNumberOf(scan.word(1))}].push_back(*gid);
        ++rows;
        cut = scan.lineMayBeCut() && !gid->type;
        scan.next();
    }
    const Pipeline* command = scan.command("show_gids");
    const bool footed = scan.line().starts_with(footer);
    if (footed) {
        cut =
            parseNumber<std::size_t>(scan.line().substr(footer.size())) != rows && !(command && command->isFiltered());
        scan.next();
    } else {
        cut = cut || scan.lineMayBeCut() || (!headed && !command);
    }

    for (const auto& [port, gids] : tables) {
        const bool whole = !cut && scan.showsAll("show_gids", fmt::format("{}\t{}\t", port.first, port.second));
        addGids(scan.draft.port(port.first, port.second), gids, whole);
    }
    // In a container it leaves out the devices whose GIDs belong to someone else.
    const bool whole = !cut && scan.showsAll("show_gids", "x") && (!command || command->operands().empty());
    scan.draft.gidsListedAll |= whole && (command || footed);
    if (whole && rows > 0)
        scan.showHcas(Extent::AllOnHost);
    return Reading{"show_gids", counted(rows, "GID") + " on " + listed(tables.size(), "port", whole)};
}

} // namespace weft::paste
