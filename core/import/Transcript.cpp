#include "import/Transcript.h"

#include "base/HostRange.h"
#include "import/Pattern.h"
#include "import/Readers.h"
#include "import/Remarks.h"

#include <fmt/format.h>

namespace weft::paste {
namespace {

struct Prompt {
    std::string_view host;
    std::string_view typed;
    bool inContainer = false;
};

bool startsWithCommand(std::string_view typed) {
    const std::string_view word = typed.substr(0, typed.find_first_of(" ;|"));
    return isKnownProgram(baseName(word)) || contains(splitWords("sudo ssh srun pdsh clush docker echo for"), word);
}

std::optional<Prompt> promptOf(std::string_view line) {
    // [user@host dir]$   user@host:dir$   user@host dir %   host:dir #
    static const Pattern named(R"(^(?:\$ )?(?:\([^)]*\) ?)*(?:\[[^\]@]*@([\w.-]+)[^\]]*\] ?[$#%>]|)"
                               R"((?:[\w.\\-]+|I have no name!)@([\w.-]+)(?:(?::| )[~/\w][^$#%>]*)? ?[$#%>]|)"
                               R"(([a-zA-Z][\w.-]*):[~/]\S* ?[$#>])(?: +(.*))?$)");
    static const Pattern plain(R"(^(?:\([^)]*\) ?)*(?:\$|(?:ba)?sh-[\d.]+[$#]|[~/][\w/.-]* ?[$#]|)"
                               R"((Apptainer|Singularity)>)(?: +(.*))?$)");
    // Other prompts look like comments or output, so they count only before a command.
    static const Pattern doubtful(R"(^(?:[#%>$]|\++|\xe2\x9e\x9c +\S+ |(.{0,120}?)(?:[#%>$]|\xe2\x9d\xaf) ) *(.+)$)");
    static const Pattern userAtHost(R"(\w@([a-zA-Z][\w.-]*))");
    if (line.find_first_of("$#%>+\xe2") == std::string_view::npos)
        return std::nullopt;
    if (const auto found = named.find(line)) {
        const std::string_view host = std::max({(*found)[0], (*found)[1], (*found)[2]});
        return Prompt{host == "localhost" ? "" : host, (*found)[3]};
    }
    if (const auto found = plain.find(line))
        return Prompt{{}, (*found)[1], !(*found)[0].empty()};
    const auto found = doubtful.find(line);
    if (!found || !startsWithCommand((*found)[1]) || line.ends_with(')') || (isRemark(line) && isProse(line)))
        return std::nullopt;
    const auto host = userAtHost.find((*found)[0]);
    return Prompt{host ? (*host)[0] : "", (*found)[1]};
}

// Mail and Markdown quote a paste with "> ", once for each reply, between lines of their own. One such line alone
// may be a prompt, and those after a prompt continue its command.
void unquote(std::vector<std::string_view>& lines) {
    const auto isQuoted = [](std::string_view line) { return line.starts_with('>'); };
    const auto mayBeInQuote = [&](std::string_view line) { return isQuoted(line) || trim(line).empty(); };
    for (auto end = lines.begin(); end != lines.end();) {
        const auto first = std::find_if(end, lines.end(), isQuoted);
        end = std::find_if_not(first, lines.end(), mayBeInQuote);
        if (std::count_if(first, end, isQuoted) < 2 || (first != lines.begin() && promptOf(trim(first[-1]))))
            continue;
        for (std::string_view& line : std::span(first, end))
            while (isQuoted(line))
                line.remove_prefix(line.starts_with("> ") ? 2 : 1);
    }
}

Block blockAfter(const Prompt& prompt, const Block& previous, int number) {
    CommandLine command = parseCommandLine(prompt.typed);
    if (prompt.inContainer)
        command.place = Place::Container;
    Block block;
    block.file = previous.file;
    block.line = number;
    block.host = command.remoteHost.value_or(std::string(prompt.host));
    block.typed = prompt.typed;
    block.command = std::make_shared<const CommandLine>(std::move(command));
    return block;
}

std::vector<Block> splitAtPrompts(const std::vector<std::string_view>& lines, bool endsInBreak,
                                  const std::string& file) {
    std::vector<Block> blocks(1);
    blocks.back().file = file;
    blocks.back().command = std::make_shared<const CommandLine>();
    int number = 0;
    bool followsRemark = false;
    for (const std::string_view line : lines) {
        ++number;
        const std::string_view text = trim(line);
        if (text.empty() || text == "--" || text.starts_with("[exit "))
            continue;
        if (text.starts_with("```") || text.starts_with("~~~")) {
            if (!blocks.back().lines.empty()) // what follows is not that command's output
                blocks.push_back(blockAfter({.host = blocks.back().host}, blocks.back(), number));
        } else if (const auto prompt = promptOf(text)) {
            blocks.back().closed = true;
            blocks.push_back(blockAfter(*prompt, blocks.back(), number));
        } else if (isEllipsis(text)) {
            blocks.back().elided = true;
        } else if (isRemark(text)) {
            followsRemark = true;
        } else {
            blocks.back().lines.push_back({withoutRemark(line), number, !endsInBreak && number == std::ssize(lines),
                                           std::exchange(followsRemark, false)});
        }
    }
    return blocks;
}

// Deals a block's lines out to the hosts that pdsh, clush or dshbak name.
class HostDealer {
public:
    HostDealer(const Block& source, std::vector<Block>& blocks) : m_source(source), m_blocks(blocks) {}

    void give(const std::string& host, const Line& line) {
        const auto [entry, isNew] = m_blockOf.try_emplace(host, m_blocks.size());
        if (isNew)
            m_blocks.push_back({m_source.file,
                                m_source.line,
                                host,
                                !host.empty(),
                                m_source.typed,
                                m_source.command,
                                {},
                                m_source.elided,
                                m_source.closed});
        if (!trim(line.text).empty())
            m_blocks[entry->second].lines.push_back(line);
    }

private:
    const Block& m_source;
    std::vector<Block>& m_blocks;
    std::map<std::string, std::size_t> m_blockOf;
};

const Pattern& hostLabel() {
    static const Pattern label(R"(^([a-zA-Z][a-zA-Z\d.-]*|\d+\.\d+\.\d+\.\d+):(?: (.*))?$)");
    return label;
}

bool hasHostLabels(const Block& block) {
    const auto start = std::span(block.lines).first(std::min<std::size_t>(block.lines.size(), 1000));
    const auto labelled = std::ranges::count_if(start, [](const Line& line) { return hostLabel().isIn(line.text); });
    if (block.command->labelsLines)
        return labelled > 0;
    // Nearly all, since pdsh mixes its own complaints in.
    return block.command->pipelines.empty() && labelled * 10 > std::ssize(start) * 9;
}

void dealByLabel(const Block& block, std::vector<Block>& blocks) {
    HostDealer dealer(block, blocks);
    for (const Line& line : block.lines) {
        const auto found = hostLabel().find(line.text);
        dealer.give(found ? std::string((*found)[0]) : "",
                    {found ? (*found)[1] : line.text, line.number, line.unfinished});
    }
}

// The hosts of a heading of `dshbak` or `clush -b`: their range between two rules.
Names headingAt(const std::vector<Line>& lines, std::size_t at) {
    static const Pattern rule("^-{15,16}$");
    static const Pattern hosts(R"(^([\w.,\[\]-]+)(?: \(\d+\))?$)");
    if (at + 2 >= lines.size() || !rule.isIn(trim(lines[at].text)) || !rule.isIn(trim(lines[at + 2].text)))
        return {};
    const auto found = hosts.find(trim(lines[at + 1].text));
    return found ? expandHosts((*found)[0]).value_or(Names{}) : Names{};
}

// False when sharing the lines among the hosts uses up `budget`.
bool dealByHeading(const Block& block, std::vector<Block>& blocks, std::size_t& budget) {
    HostDealer dealer(block, blocks);
    Names hosts;
    for (std::size_t i = 0; i < block.lines.size(); ++i) {
        Names next = headingAt(block.lines, i);
        const std::size_t cost = next.empty() ? hosts.size() : next.size();
        if (cost > budget)
            return false;
        budget -= cost;
        if (next.empty()) {
            for (const std::string& host : hosts)
                dealer.give(host, block.lines[i]);
        } else {
            hosts = std::move(next);
            i += 2;
        }
    }
    return true;
}

} // namespace

Result<std::vector<Block>> splitTranscript(std::string_view text, const std::string& file) {
    const auto tooLong = [&] {
        return fail(fmt::format("has more than {} lines; import it in parts", mostLines), file);
    };
    if (static_cast<std::size_t>(std::ranges::count(text, '\n')) > mostLines)
        return tooLong();
    auto lines = splitLines(text);
    unquote(lines);
    std::vector<Block> blocks;
    std::size_t budget = mostLines;
    for (Block& block : splitAtPrompts(lines, text.ends_with('\n'), file)) {
        if (!headingAt(block.lines, 0).empty()) {
            if (!dealByHeading(block, blocks, budget))
                return tooLong();
        } else if (hasHostLabels(block)) {
            dealByLabel(block, blocks);
        } else if (!block.lines.empty() || !block.typed.empty()) {
            blocks.push_back(std::move(block));
        }
    }
    return blocks;
}

} // namespace weft::paste
