#include "probe/ScanGraph.h"

#include <unordered_set>
#include <utility>

// A scan of a large fabric has half a million lines, so they are taken apart by hand, without patterns.
namespace weft::probe {
namespace {

constexpr std::string_view netDiscover = "ibnetdiscover";
constexpr std::string_view linkInfo = "iblinkinfo";

// Each call takes what it names from the front of a line, with the blanks around it, or takes nothing.
class LineCursor {
public:
    explicit LineCursor(std::string_view line) : m_rest(trim(line)) {}

    std::string_view rest() const { return m_rest; }
    bool take(std::string_view word) { return m_rest.starts_with(word) && skip(word.size()); }
    bool takeThrough(std::string_view mark) { return upTo(mark).has_value(); }
    std::optional<std::string_view> upTo(std::string_view mark) { return before(m_rest.find(mark), mark); }
    std::optional<std::string_view> upToLast(std::string_view mark) { return before(m_rest.rfind(mark), mark); }
    std::string_view word() {
        const std::string_view found = m_rest.substr(0, m_rest.find_first_of(" \t"));
        skip(found.size());
        return found;
    }
    template <class T> bool number(T& value, int base = 10) {
        const auto [end, error] = std::from_chars(m_rest.data(), m_rest.data() + m_rest.size(), value, base);
        return error == std::errc() && skip(static_cast<std::size_t>(end - m_rest.data()));
    }
    bool guid(std::uint64_t& value) { return take("0x") && number(value, 16); }

private:
    std::optional<std::string_view> before(std::size_t at, std::string_view mark) {
        if (at == std::string_view::npos)
            return std::nullopt;
        const std::string_view found = trim(m_rest.substr(0, at));
        skip(at + mark.size());
        return found;
    }
    bool skip(std::size_t count) {
        while (count < m_rest.size() && (m_rest[count] == ' ' || m_rest[count] == '\t'))
            ++count;
        m_rest.remove_prefix(count);
        return true;
    }

    std::string_view m_rest;
};

// "S-0002c90300001234", with its quotes.
bool takeNodeId(LineCursor& line, ScannedEnd& end) {
    end.isSwitch = line.take("\"S-");
    return (*end.isSwitch || line.take("\"H-") || line.take("\"R-")) && line.number(end.guid, 16) && line.take("\"");
}

// [13], then perhaps [ext 2] and the port's own GUID.
bool takePortNumber(LineCursor& line, ScannedEnd& end) {
    return line.take("[") && line.number(end.port) && line.take("]") && (!line.take("[") || line.takeThrough("]")) &&
           (!line.take("(") || line.takeThrough(")"));
}

std::string_view takeQuoted(LineCursor& line) { return line.takeThrough("\"") ? line.upToLast("\"").value_or("") : ""; }

std::string_view knownSpeed(std::string_view word) {
    static constexpr std::string_view names[] = {"NDR", "HDR", "XDR", "EDR", "FDR", "FDR10", "QDR", "DDR", "SDR"};
    const auto* found = std::ranges::find(names, word);
    return found == std::end(names) ? "" : *found;
}

// "4xNDR", or "4x NDR".
void takeWidthAndSpeed(LineCursor& line, ScannedLink& link) {
    if (int lanes = 0; line.number(lanes) && line.take("x")) {
        link.lanes = lanes;
        link.speed = knownSpeed(line.word());
    }
}

// "4X 53.125 Gbps Active/ LinkUp"
void readSignalling(std::string_view text, ScannedLink& link) {
    using Speed = std::pair<int, std::string_view>;
    static constexpr Speed byGigabits[] = {{2, "SDR"},  {5, "DDR"},  {10, "QDR"},  {14, "FDR"},
                                           {25, "EDR"}, {53, "HDR"}, {106, "NDR"}, {212, "XDR"}};
    LineCursor line(text);
    int value = 0;
    if (!line.number(value) || !line.take("X"))
        return;
    link.lanes = value;
    const auto* found = line.number(value) ? std::ranges::find(byGigabits, value, &Speed::first) : std::end(byGigabits);
    link.speed = hasText(text, "FDR10") ? "FDR10" : found == std::end(byGigabits) ? "" : found->second;
}

// The LID and the port of `iblinkinfo`, as in "17 8[ ]".
bool takeLidAndPort(LineCursor& line, ScannedEnd& end) {
    return line.number(end.lid) && line.number(end.port) && line.take("[") && line.takeThrough("]");
}

// Without the marks of a quoted mail, or the label that pdsh and srun put first.
std::string_view withoutLabel(std::string_view line) {
    while (line.starts_with('>'))
        line = trim(line.substr(1));
    const std::string_view first = line.substr(0, line.find_first_of(" \t"));
    const bool isLabel = first.ends_with(':') && first != "CA:" && first != "Switch:";
    return isLabel ? trim(line.substr(first.size())) : line;
}

class ScanReader {
public:
    // Whether the line is a scan's.
    bool read(std::string_view text, int number) {
        m_number = number;
        if (hasText(text, "==("))
            return readLinkInfo(LineCursor(text)) || noteBroken();
        if (text.starts_with('[') && m_scan.tool == netDiscover && !hasText(text.substr(0, text.find(']')), "@"))
            return readPortLine(LineCursor(text)) || noteBroken();
        return readHeading(LineCursor(text)) || readPortsRow(LineCursor(text)) || isFiller(text);
    }

    // Any other line may stand for some that were left out, or for the rest of one that a terminal wrapped.
    void noteOther(std::string_view text) {
        if (hasText(text, netDiscover) || hasText(text, linkInfo) || hasText(text, "Topology file"))
            close();
        else if (!text.empty() && !text.starts_with('#'))
            m_wasInterrupted = !m_scan.tool.empty();
    }

    std::vector<FabricScan> finish() && {
        close();
        return std::move(m_scans);
    }

private:
    void close() {
        if (!m_graph.links.empty()) {
            buildSwitches(std::move(m_graph), m_scan);
            m_scans.push_back(std::move(m_scan));
        }
        m_scan = {};
        m_graph = {};
        m_described.clear();
        m_record = {};
        m_wasInterrupted = false;
    }

    void open(std::string_view tool) {
        if (m_scan.tool != tool) {
            close();
            m_scan = {std::string(tool), m_number};
        }
        m_graph.hasGaps = m_graph.hasGaps || m_wasInterrupted;
    }

    bool noteBroken() {
        m_graph.hasGaps = m_graph.hasGaps || !m_scan.tool.empty();
        return false;
    }

    // A switch that is described twice begins another scan.
    void beginRecord(std::string_view tool, const ScannedEnd& owner) {
        if (owner.isSwitch == true && m_described.contains(owner.guid))
            close();
        open(tool);
        m_record = owner;
        if (owner.isSwitch == true && m_described.insert(owner.guid).second)
            m_graph.switches.push_back(owner);
    }

    bool readHeading(LineCursor line) {
        ScannedEnd owner;
        if (line.take("CA:")) {
            owner = {.isSwitch = false, .description = line.upToLast(":").value_or("")};
            beginRecord(linkInfo, owner);
            return true;
        }
        if (!line.take("Switch") && !line.take("Ca") && !line.take("Hca") && !line.take("Rt"))
            return false;
        line.take(":");
        if (line.guid(owner.guid)) {
            owner.isSwitch = true;
            owner.description = line.upToLast(":").value_or("");
            beginRecord(linkInfo, owner);
            return true;
        }
        if (int ports = 0; !line.number(ports) || !takeNodeId(line, owner))
            return false;
        owner.description = takeQuoted(line);
        beginRecord(netDiscover, owner);
        return true;
    }

    bool readPortLine(LineCursor line) {
        ScannedLink link{m_record};
        if (!takePortNumber(line, link.near) || !takeNodeId(line, link.far) || !takePortNumber(line, link.far))
            return false;
        open(netDiscover);
        link.far.description = takeQuoted(line);
        if (line.take("lid") && line.number(link.far.lid))
            takeWidthAndSpeed(line, link);
        m_graph.links.push_back(link);
        return true;
    }

    // With `--line`, each row names its own end, which may be of either kind.
    bool readLinkInfo(LineCursor line) {
        ScannedLink link{m_record};
        const bool isOwnRow = line.guid(link.near.guid) && line.take("\"");
        if (isOwnRow)
            link.near = {.guid = link.near.guid, .description = line.upTo("\"").value_or("")};
        if (!takeLidAndPort(line, link.near) || !line.take("==(") || (!isOwnRow && m_scan.tool != linkInfo))
            return false;
        open(linkInfo);
        const auto state = line.upTo(")==>");
        if (!isOwnRow && m_record.isSwitch == true)
            m_graph.switches.back().lid = link.near.lid;
        constexpr int mostPortsOfAdapter = 4;
        if (isOwnRow && link.near.port > mostPortsOfAdapter && m_described.insert(link.near.guid).second)
            m_graph.switches.push_back(link.near);
        if (state && hasText(*state, "Down/"))
            return true;
        line.guid(link.far.guid);
        const auto description = takeLidAndPort(line, link.far) && line.take("\"") ? line.upToLast("\"") : std::nullopt;
        if (!state || !description)
            return false;
        link.far.description = *description;
        readSignalling(*state, link);
        m_graph.links.push_back(link);
        return true;
    }

    // `ibnetdiscover --ports`: SW 4 1 0x... 4x HDR - CA 5 1 0x... ( 'one' - 'other' )
    bool readPortsRow(LineCursor line) {
        const auto takeEnd = [&line](ScannedEnd& end) {
            end.isSwitch = line.take("SW ");
            return (*end.isSwitch || line.take("CA ")) && line.number(end.lid) && line.number(end.port) &&
                   line.guid(end.guid);
        };
        ScannedLink link;
        if (!takeEnd(link.near))
            return false;
        open(netDiscover);
        takeWidthAndSpeed(line, link);
        if (!line.take("-"))
            return true;
        if (!takeEnd(link.far) || !line.takeThrough("'"))
            return noteBroken();
        link.near.description = line.upTo("' - '").value_or("");
        link.far.description = line.upToLast("'").value_or("");
        if (link.near.isSwitch == true && m_described.insert(link.near.guid).second)
            m_graph.switches.push_back(link.near);
        m_graph.links.push_back(link);
        return true;
    }

    static bool isFiller(std::string_view text) {
        static constexpr std::string_view starts[] = {"vendid=0x",         "devid=0x",  "sysimgguid=0x",
                                                      "switchguid=0x",     "caguid=0x", "rtguid=0x",
                                                      "Non-Chassis Nodes", "Chassis ",  "DR path "};
        return std::ranges::any_of(starts, [text](std::string_view start) { return text.starts_with(start); });
    }

    std::vector<FabricScan> m_scans;
    FabricScan m_scan;
    ScanGraph m_graph;
    std::unordered_set<std::uint64_t> m_described;
    ScannedEnd m_record;
    int m_number = 0;
    bool m_wasInterrupted = false;
};

} // namespace

std::vector<FabricScan> takeScans(std::string& text) {
    if (!hasText(text, "\"S-") && !hasText(text, ")==>") && !hasText(text, " - SW "))
        return {};
    ScanReader reader;
    std::vector<std::string_view> left;
    std::optional<std::size_t> command; // the last line that was not a scan's, if it ran one of the tools
    for (const std::string_view line : splitLines(text)) {
        const std::string_view words = withoutLabel(trim(line));
        const bool isTaken = words.empty() || reader.read(words, static_cast<int>(left.size()) + 1);
        if (!isTaken)
            reader.noteOther(words);
        if (isTaken && !words.empty() && command)
            left[*std::exchange(command, std::nullopt)] = {};
        else if (!isTaken && (hasText(words, netDiscover) || hasText(words, linkInfo)))
            command = left.size();
        else if (!isTaken && !words.starts_with('#'))
            command.reset();
        left.push_back(isTaken && !words.empty() ? std::string_view() : line);
    }
    std::vector<FabricScan> scans = std::move(reader).finish();
    if (scans.empty())
        return scans;
    std::string rest;
    for (const std::string_view line : left)
        rest.append(line).push_back('\n');
    if (!text.ends_with('\n'))
        rest.pop_back();
    text = std::move(rest);
    return scans;
}

} // namespace weft::probe
