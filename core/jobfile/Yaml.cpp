#include "jobfile/Yaml.h"

#include "jobfile/Typography.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <sstream>
#include <utility>

namespace weft::jobfile {
namespace {

bool isYamlBlank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

std::string likelyCause(std::string_view text, int errorLine) {
    if (hasAnyOf(text, "{{ {%"))
        return "; if it is a template, check what it renders to";
    if (text.starts_with("```") || hasText(text, "\n```"))
        return "; take out the lines of backticks that it was copied with";
    if (hasText(text, "\n\t"))
        return "; indent it with spaces, not tabs";
    return typographyHint(text, errorLine);
}

// Builds the tree from events, since yaml-cpp's own neither bounds aliases nor tells "1" from 1 cheaply.
class TreeBuilder : public YAML::EventHandler {
public:
    TreeBuilder(const Sources& sources, FileId file, std::deque<Yaml::Data>& nodes, std::uint32_t skipped)
        : m_sources(sources), m_file(file), m_nodes(nodes), m_skipped(skipped) {}

    std::vector<Yaml> documents;

    void OnDocumentStart(const YAML::Mark& mark) override {
        // yaml-cpp reports a stray comma as an endless run of empty documents.
        if (std::exchange(m_documentStart, mark.pos) == mark.pos)
            refuse("is not valid YAML: unexpected character", mark);
        m_anchors.clear();
    }
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { finish(nullptr, anchor, mark); }
    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        if (!m_anchors.contains(anchor))
            refuse("this alias refers to a node that holds it", mark);
        count(m_anchors[anchor] ? m_anchors[anchor]->expandedSize : 1, mark);
        finish(m_anchors[anchor], 0, mark);
    }
    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& value) override {
        Yaml::Data& node = create(mark);
        node.isPlain = tag == "?";
        node.tag = tag;
        node.text = value;
        node.expandedSize += value.size() / 64;
        finish(&node, anchor, mark);
    }
    void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value) override {
        open(mark, anchor).tag = tag;
    }
    void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value) override {
        open(mark, anchor).tag = tag;
    }
    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override {
        Yaml::Data& node = *m_open.back().node;
        std::vector<Yaml::Entry> own;
        for (std::size_t i = 0; i + 1 < node.items.size(); i += 2) {
            const Yaml value = node.items[i + 1];
            if (node.items[i].text() != "<<") {
                own.push_back({node.items[i], value});
                continue;
            }
            for (const Yaml merged : value.items().empty() ? std::vector{value} : value.items())
                node.entries.insert(node.entries.begin(), merged.entries().begin(), merged.entries().end());
        }
        node.entries.insert(node.entries.end(), own.begin(), own.end());
        node.items.clear();
        close();
    }

    [[noreturn]] void refuse(std::string message, const YAML::Mark& mark) const {
        const std::uint32_t offset = offsetOf(mark);
        m_sources.refuse(std::move(message), {m_file, offset, offset});
    }

private:
    struct Open {
        Yaml::Data* node = nullptr;
        YAML::anchor_t anchor = 0;
        YAML::Mark mark;
    };

    std::uint32_t offsetOf(const YAML::Mark& mark) const {
        return m_skipped + static_cast<std::uint32_t>(std::max(mark.pos, 0));
    }

    void count(std::size_t nodes, const YAML::Mark& mark) {
        m_total += nodes;
        if (m_total > mostYamlNodes)
            refuse(fmt::format("holds more than the limit of {} values once its aliases are expanded", mostYamlNodes),
                   mark);
    }

    Yaml::Data& create(const YAML::Mark& mark) {
        count(1, mark);
        return m_nodes.emplace_back(Yaml::Data{.source = &m_sources[m_file], .file = m_file, .offset = offsetOf(mark)});
    }

    Yaml::Data& open(const YAML::Mark& mark, YAML::anchor_t anchor) {
        requireShallow(1, mark);
        m_open.push_back({&create(mark), anchor, mark});
        return *m_open.back().node;
    }

    void close() {
        const Open closed = m_open.back();
        m_open.pop_back();
        finish(closed.node, closed.anchor, closed.mark);
    }

    void requireShallow(int height, const YAML::Mark& mark) const {
        if (std::ssize(m_open) + height > deepestNesting)
            refuse(fmt::format("is nested deeper than the limit of {} levels", deepestNesting), mark);
    }

    void finish(const Yaml::Data* node, YAML::anchor_t anchor, const YAML::Mark& mark) {
        if (anchor != 0)
            m_anchors[anchor] = node;
        if (m_open.empty())
            return documents.push_back(Yaml(node));
        Yaml::Data& parent = *m_open.back().node;
        parent.items.emplace_back(node);
        parent.expandedSize += node ? node->expandedSize : 1;
        parent.height = std::max(parent.height, node ? node->height + 1 : 1);
        requireShallow(parent.height - 1, mark);
    }

    const Sources& m_sources;
    FileId m_file;
    std::deque<Yaml::Data>& m_nodes;
    std::uint32_t m_skipped;
    std::vector<Open> m_open;
    std::map<YAML::anchor_t, const Yaml::Data*> m_anchors;
    std::size_t m_total = 0;
    int m_documentStart = -1;
};

// Finds each byte of a scalar in its file. Folding changes only blanks, so the other bytes come in the same order.
class ScalarTracer {
public:
    explicit ScalarTracer(const Yaml::Data& node) : m_node(node), m_source(node.source->text()), m_at(node.offset) {
        while (peek() == '&' || peek() == '!') {
            while (m_at < m_source.size() && !isYamlBlank(peek()))
                ++m_at;
            while (isYamlBlank(peek()))
                ++m_at;
        }
        m_whole = {node.file, m_at, m_at};
        m_quote = !node.isPlain && (peek() == '"' || peek() == '\'') ? peek() : '\0';
        if (m_quote != 0)
            ++m_at;
        else if (!node.isPlain && (peek() == '|' || peek() == '>'))
            m_at = static_cast<std::uint32_t>(std::min(m_source.find('\n', m_at), m_source.size()));
        trace();
    }

    Traced text;
    Place whole() const { return m_whole; }

private:
    char peek(std::size_t ahead = 0) const { return m_at + ahead < m_source.size() ? m_source[m_at + ahead] : '\0'; }

    struct Unit {
        std::uint32_t length = 1;
        std::size_t bytes = 1; // that it stands for; none for blanks
    };

    Unit unit() const {
        if (m_quote == '\'' && peek() == '\'')
            return {2};
        if (m_quote != '"' || peek() != '\\')
            return {1, isYamlBlank(peek()) ? 0U : 1U};
        const std::uint32_t digits = peek(1) == 'x' ? 2 : peek(1) == 'u' ? 4 : peek(1) == 'U' ? 8 : 0;
        if (digits == 0)
            return {2, isYamlBlank(peek(1)) || peek(1) == 'n' || peek(1) == 'r' || peek(1) == 't' ? 0U : 1U};
        const auto point = parseNumber<std::uint32_t>(m_source.substr(m_at + 2, digits), 16).value_or(0);
        if (point < 0x80)
            return {2 + digits, isYamlBlank(static_cast<char>(point)) ? 0U : 1U};
        return {2 + digits, point < 0x800 ? 2U : point < 0x10000 ? 3U : 4U};
    }

    void skipBlanks() {
        while (m_at < m_source.size() && unit().bytes == 0)
            m_at += unit().length;
    }

    void trace() {
        const std::string& value = m_node.text;
        for (std::size_t i = 0; i < value.size();) {
            if (isYamlBlank(value[i])) {
                const std::uint32_t begin = m_at;
                m_at += peek() == value[i] ? 1 : 0;
                text.push(value[i++], {m_node.file, begin, m_at});
                continue;
            }
            skipBlanks();
            const auto [length, bytes] = unit();
            for (std::size_t b = 0; b < std::max<std::size_t>(bytes, 1) && i < value.size(); ++b)
                text.push(value[i++], {m_node.file, m_at, m_at + length});
            m_whole.end = m_at += length;
        }
        if (m_quote != 0) {
            skipBlanks();
            m_whole.end = m_at + 1;
        }
    }

    const Yaml::Data& m_node;
    std::string_view m_source;
    std::uint32_t m_at;
    char m_quote = 0;
    Place m_whole;
};

const Yaml::Entry* entryOf(const std::vector<Yaml::Entry>& entries, std::string_view key) {
    const auto found =
        std::find_if(entries.rbegin(), entries.rend(), [&](const auto& e) { return e.key.text() == key; });
    return found == entries.rend() ? nullptr : &*found;
}

const Yaml::Data& dataOrNothing(const Yaml::Data* data) {
    static const Yaml::Data nothing;
    return data ? *data : nothing;
}

// Where the bytes `inner` of a string were written.
Place placeWithin(const Traced& outer, Place inner) {
    if (inner.begin >= outer.size())
        return {};
    const Place first = outer.placeAt(inner.begin);
    const std::size_t end = std::min<std::size_t>(inner.end, outer.size());
    return {first.file, first.begin, end > inner.begin ? outer.placeAt(end - 1).end : first.begin};
}

bool isYamlNumber(std::string_view text) {
    if (text.starts_with('-') || text.starts_with('+'))
        text.remove_prefix(1);
    const auto isAll = [](std::string_view part, std::string_view digits) {
        return !part.empty() && part.find_first_not_of(digits) == std::string_view::npos;
    };
    if (text.starts_with("0x"))
        return isAll(text.substr(2), "0123456789abcdefABCDEF_");
    const std::size_t e = text.find_first_of("eE");
    const std::string_view mantissa = text.substr(0, e);
    return isAll(mantissa, "0123456789._") && !mantissa.starts_with('_') && !isAll(mantissa, "._") &&
           std::ranges::count(mantissa, '.') < 2 &&
           (e == std::string_view::npos || isAll(text.substr(e + 1), "+-0123456789"));
}

constexpr std::string_view yamlTruths = "y Y yes Yes YES true True TRUE on On ON";
constexpr std::string_view yamlFalsehoods = "n N no No NO false False FALSE off Off OFF";

} // namespace

Yaml Yaml::operator[](std::string_view key) const {
    const Entry* entry = entryOf(entries(), key);
    return entry ? entry->value : Yaml();
}

Yaml Yaml::keyOf(std::string_view key) const {
    const Entry* entry = entryOf(entries(), key);
    return entry ? entry->key : Yaml();
}

const std::vector<Yaml>& Yaml::items() const { return dataOrNothing(m_data).items; }
const std::vector<Yaml::Entry>& Yaml::entries() const { return dataOrNothing(m_data).entries; }
const std::string& Yaml::text() const { return dataOrNothing(m_data).text; }
std::uint32_t Yaml::offset() const { return dataOrNothing(m_data).offset; }
std::string_view Yaml::tag() const { return dataOrNothing(m_data).tag; }
bool Yaml::isTrue() const { return isOneOf(text(), yamlTruths); }
bool Yaml::isFalse() const { return isOneOf(text(), yamlFalsehoods); }

Traced Yaml::traced() const {
    const Data& data = dataOrNothing(m_data);
    if (!data.source)
        return data.outer ? *data.outer : Traced();
    Traced own = ScalarTracer(data).text;
    if (!data.outer)
        return own;
    Traced text;
    for (std::size_t i = 0; i < own.size(); ++i)
        text.push(own.chars()[i], placeWithin(*data.outer, own.placeAt(i)));
    return text;
}

Place Yaml::place() const {
    const Data& data = dataOrNothing(m_data);
    if (!data.source)
        return data.outer ? data.outer->extent() : Place();
    const Place own = ScalarTracer(data).whole();
    return data.outer ? placeWithin(*data.outer, own) : own;
}

bool Yaml::isMadeOf(Yaml part) const {
    return *this == part ||
           std::ranges::any_of(dataOrNothing(m_data).layers, [&](Yaml layer) { return layer.isMadeOf(part); });
}

bool Yaml::isNumberOrBoolean() const {
    return m_data && m_data->isPlain && (isTrue() || isFalse() || isYamlNumber(text()));
}

std::vector<Yaml> YamlStore::read(const Sources& sources, FileId file) {
    const std::string& text = sources[file].text();
    const auto skipped = static_cast<std::uint32_t>(text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
    std::istringstream stream(text.substr(skipped));
    TreeBuilder builder(sources, file, m_nodes, skipped);
    try {
        YAML::Parser parser(stream);
        while (parser.HandleNextDocument(builder)) {
        }
    } catch (const YAML::Exception& error) {
        builder.refuse("is not valid YAML: " + printable(error.msg) + likelyCause(text, error.mark.line + 1),
                       error.mark);
    }
    return std::move(builder.documents);
}

Yaml YamlStore::readInside(Yaml scalar) {
    const auto [known, isNew] = m_innerDocuments.try_emplace(scalar.place());
    if (!isNew)
        return known->second;
    const std::size_t first = m_nodes.size();
    try {
        Sources& own = m_innerSources.emplace_back();
        const std::vector<Yaml> documents = read(own, own.add("", scalar.text()));
        known->second = documents.empty() ? Yaml() : documents.front();
    } catch (const Refusal&) {
        return {}; // the ledger lists any setting in it
    }
    const Traced* outer = &m_texts.emplace_back(scalar.traced());
    for (std::size_t i = first; i < m_nodes.size(); ++i)
        m_nodes[i].outer = outer;
    return known->second;
}

Yaml YamlStore::scalar(Traced text) {
    const Traced& kept = m_texts.emplace_back(std::move(text));
    return Yaml(&m_nodes.emplace_back(Yaml::Data{.text = kept.chars(), .outer = &kept}));
}

Yaml YamlStore::sequence(std::vector<Yaml> items) {
    return Yaml(&m_nodes.emplace_back(Yaml::Data{.items = std::move(items)}));
}

Yaml YamlStore::mapping(std::vector<Yaml::Entry> entries, std::vector<Yaml> layers) {
    return Yaml(&m_nodes.emplace_back(Yaml::Data{.entries = std::move(entries), .layers = std::move(layers)}));
}

} // namespace weft::jobfile
