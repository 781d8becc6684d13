#include "jobfile/ShellScanner.h"

#include "jobfile/Limits.h"

#include <fmt/format.h>

#include <utility>

namespace weft::jobfile {
namespace {

constexpr std::string_view wordEnds = " \t\n;&|<>()";
constexpr std::size_t none = std::string_view::npos;

bool among(char c, std::string_view set) { return set.find(c) != none; }

bool startsAssignment(std::string_view text) {
    std::size_t end = nameLength(text);
    if (end == 0)
        return false;
    if (text.substr(end).starts_with('[')) {
        end = text.find_first_of("] \n", end);
        if (end == none || text[end] != ']')
            return false;
        ++end;
    }
    return text.substr(end).starts_with('=') || text.substr(end).starts_with("+=");
}

std::size_t parameterLength(std::string_view text, bool inBraces) {
    if (text.empty() || nameLength(text) > 0)
        return nameLength(text);
    if (among(text.front(), "0123456789"))
        return inBraces ? std::min(text.find_first_not_of("0123456789"), text.size()) : 1;
    return among(text.front(), "@*#?$!-") ? 1 : 0;
}

// The byte that an escape of $'...' stands for, and the escape's length after its backslash.
std::pair<char, std::size_t> escapedByte(std::string_view text) {
    if (const std::size_t named = std::string_view("abefnrtvE\\'\"?").find(text.front()); named != none)
        return {"\a\b\x1b\f\n\r\t\v\x1b\\'\"?"[named], 1};
    if (among(text.front(), "uUc"))
        return {Traced::holeByte, 1};
    const bool isHex = text.front() == 'x';
    std::string_view digits = isHex ? text.substr(1, 2) : text.substr(0, 3);
    digits = digits.substr(0, digits.find_first_not_of(isHex ? "0123456789abcdefABCDEF" : "01234567"));
    if (digits.empty())
        return {'\\', 0};
    return {static_cast<char>(*parseNumber(digits, isHex ? 16 : 8)), digits.size() + (isHex ? 1 : 0)};
}

Part& literalPart(Word& word, bool quoted) {
    if (word.parts.empty() || word.parts.back().kind != Part::Kind::Literal || word.parts.back().quoted != quoted)
        word.parts.push_back({.quoted = quoted});
    return word.parts.back();
}

} // namespace

ShellScanner::Level::Level(ShellScanner& scanner) : m_depth(scanner.m_depth) {
    if (m_depth >= deepestNesting)
        throw SyntaxError{fmt::format("is nested deeper than the limit of {} levels", deepestNesting), scanner.here(),
                          false};
    ++m_depth;
}

bool ShellScanner::take(std::string_view token) {
    const bool found = rest().starts_with(token);
    m_at += found ? token.size() : 0;
    return found;
}

Place ShellScanner::here() const {
    return m_text.empty() ? Place{} : m_text.placeAt(std::min(m_at, m_text.size() - 1));
}

void ShellScanner::skipBlanks() {
    while (take(" ") || take("\t") || take("\\\n")) {
    }
    if (peek() == '#')
        m_at = std::min(m_chars.find('\n', m_at), m_chars.size());
}

void ShellScanner::skipLines() {
    for (skipBlanks(); take("\n"); skipBlanks())
        for (const HereDocument& document : std::exchange(m_hereDocuments, {}))
            readHereDocument(document);
}

bool ShellScanner::atWord() const {
    const char c = peek();
    if (c == '<' || c == '>')
        return peek(1) == '(';
    return !among(c, wordEnds);
}

std::string_view ShellScanner::plainWord() const {
    constexpr std::size_t longestKeyword = 16;
    const std::string_view start = rest().substr(0, longestKeyword);
    return start.substr(0, start.find_first_of(wordEnds));
}

void ShellScanner::literal(Word& word, std::size_t count, bool quoted) {
    literalPart(word, quoted).text.append(m_text, m_at, count);
    m_at += count;
}

void ShellScanner::finish(Word& word, std::size_t start) const {
    word.written = m_chars.substr(start, m_at - start);
    word.place = m_text.extent(start, m_at);
}

Word ShellScanner::word() {
    const std::size_t start = m_at;
    Word word{.isAssignment = startsAssignment(rest())};
    while (atWord()) {
        const bool startsPath = m_at == start || (word.isAssignment && among(m_chars[m_at - 1], "=:"));
        word.lastQuoted = {};
        if (peek() == '~' && startsPath && among(peek(1), "/: \t\n;")) {
            word.parts.push_back({.kind = Part::Kind::Parameter, .quoted = true, .place = here(), .name = "HOME"});
            ++m_at;
        } else if (take("<(") || take(">(")) {
            Part part;
            substitution(part);
            word.parts.push_back({.kind = Part::Kind::Opaque, .place = m_text.extent(start, m_at)});
        } else if (among(peek(), "?*+@!") && peek(1) == '(') {
            extendedGlob(word);
        } else {
            unquotedPiece(word);
        }
    }
    if (word.isAssignment && m_chars[m_at - 1] == '=' && take("("))
        arrayElements(word);
    finish(word, start);
    return word;
}

void ShellScanner::arrayElements(Word& word) {
    const Level level(*this);
    const Place opened = here();
    word.elements.emplace();
    for (skipLines(); atWord(); skipLines())
        word.elements->push_back(this->word());
    if (!take(")"))
        throw SyntaxError{"this array has no closing `)`", opened};
}

void ShellScanner::extendedGlob(Word& word) {
    word.parts.push_back({.kind = Part::Kind::Opaque, .place = here()});
    ++m_at;
    for (int open = 0; !atEnd();) {
        const char c = m_chars[m_at++];
        open += c == '(' ? 1 : c == ')' ? -1 : 0;
        if (open == 0)
            return;
    }
    throw SyntaxError{"this pattern has no closing `)`", word.parts.back().place};
}

Word ShellScanner::regularExpression() {
    const std::size_t start = m_at;
    Word word;
    for (int open = 0; !atEnd() && (open > 0 || !among(peek(), " \t\n)"));) {
        open += peek() == '(' ? 1 : peek() == ')' ? -1 : 0;
        unquotedPiece(word);
    }
    finish(word, start);
    return word;
}

void ShellScanner::unquotedPiece(Word& word) {
    switch (peek()) {
    case '\\':
        if (take("\\\n"))
            return;
        if (++m_at == m_chars.size())
            throw SyntaxError{"ends in the middle of a continued line", here(), false};
        return literal(word, 1, true);
    case '\'': return singleQuoted(word);
    case '"': return doubleQuoted(word);
    case '`': return backquoted(word, false);
    case '$':
        if (peek(1) == '\'')
            return escapeQuoted(word);
        if (peek(1) != '"')
            return dollar(word, false);
        ++m_at;
        return;
    default: return literal(word, 1, false);
    }
}

void ShellScanner::quotedPiece(Word& word, std::string_view escapable) {
    if (peek() == '$')
        return dollar(word, true);
    if (peek() == '`')
        return backquoted(word, true);
    if (take("\\\n"))
        return;
    if (peek() == '\\' && among(peek(1), escapable))
        ++m_at;
    literal(word, 1, true);
}

void ShellScanner::singleQuoted(Word& word) {
    const std::size_t close = m_chars.find('\'', m_at + 1);
    if (close == none)
        fail("this `'` is never closed");
    const Place opened = here();
    ++m_at;
    literal(word, close - m_at, true);
    word.lastQuoted = {opened.file, opened.end, here().begin};
    ++m_at;
}

void ShellScanner::doubleQuoted(Word& word) {
    const Place opened = here();
    ++m_at;
    if (peek() == '"')
        literalPart(word, true);
    while (!atEnd() && peek() != '"')
        quotedPiece(word, "$`\"\\");
    if (atEnd())
        throw SyntaxError{"this `\"` is never closed", opened};
    word.lastQuoted = {opened.file, opened.end, here().begin};
    ++m_at;
}

void ShellScanner::escapeQuoted(Word& word) {
    const Place opened = here();
    m_at += 2;
    literalPart(word, true);
    while (!atEnd() && peek() != '\'') {
        if (peek() != '\\' || m_at + 1 == m_chars.size()) {
            literal(word, 1, true);
            continue;
        }
        const auto [byte, length] = escapedByte(rest().substr(1));
        word.parts.back().text.push(byte, m_text.extent(m_at, m_at + length + 1));
        m_at += length + 1;
    }
    if (!take("'"))
        throw SyntaxError{"this `$'` is never closed", opened};
}

void ShellScanner::dollar(Word& word, bool quoted) {
    const Level level(*this);
    const std::size_t start = m_at;
    Part part{.kind = Part::Kind::Parameter, .quoted = quoted, .place = here()};
    if (take("${")) {
        braced(part);
    } else if (take("$(")) {
        if (const auto expression = arithmeticText()) {
            part.kind = Part::Kind::Arithmetic;
            part.operands.push_back(expandableFrom(*expression));
        } else {
            substitution(part);
        }
    } else if (const std::size_t length = parameterLength(rest().substr(1), false)) {
        part.name = rest().substr(1, length);
        m_at += length + 1;
    } else if (peek(1) == '[') {
        part.kind = Part::Kind::Arithmetic;
        m_at += 2;
        part.operands.push_back(operand("]", true));
        ++m_at;
    } else {
        return literal(word, 1, quoted);
    }
    part.place = m_text.extent(start, m_at);
    word.parts.push_back(std::move(part));
}

void ShellScanner::substitution(Part& part) {
    const Place opened = here();
    auto outer = std::exchange(m_hereDocuments, {});
    part.kind = Part::Kind::Substitution;
    part.body = std::make_shared<Command>(parseCommands(*this));
    if (!take(")"))
        throw SyntaxError{"this `$(` is never closed", opened};
    m_hereDocuments.insert(m_hereDocuments.begin(), outer.begin(), outer.end());
}

void ShellScanner::backquoted(Word& word, bool quoted) {
    const Level level(*this);
    const std::size_t start = m_at++;
    Traced inside;
    for (; !atEnd() && peek() != '`'; ++m_at) {
        if (peek() == '\\' && among(peek(1), quoted ? "$`\\\"" : "$`\\"))
            ++m_at;
        inside.append(m_text, m_at, 1);
    }
    if (!take("`"))
        throw SyntaxError{"this backquote is never closed", m_text.placeAt(start)};
    Part part{.kind = Part::Kind::Substitution, .quoted = quoted, .place = m_text.extent(start, m_at)};
    try {
        ShellScanner inner(inside, m_depth);
        part.body = std::make_shared<Command>(parseWhole(inner));
    } catch (const SyntaxError&) {
        part.kind = Part::Kind::Opaque; // a shell reads these only when it gets there, and carries on
    }
    word.parts.push_back(std::move(part));
}

void ShellScanner::braced(Part& part) {
    if (among(peek(), "#!") && parameterLength(rest().substr(1), true) > 0)
        part.prefix = m_chars[m_at++];
    part.name = rest().substr(0, parameterLength(rest(), true));
    m_at += part.name.size();
    if (take("[")) {
        part.index.push_back(operand("]", true));
        ++m_at;
    }
    if (peek() != '}')
        bracedOperation(part);
    if (part.name.empty())
        part.kind = Part::Kind::Opaque;
    ++m_at;
}

void ShellScanner::bracedOperation(Part& part) {
    for (const std::string_view operation : splitWords(":- := :? :+ - = ? + ## # %% % // /# /% / ^^ ^ ,, , : @")) {
        if (take(operation)) {
            part.operation = operation;
            break;
        }
    }
    if (part.operation.empty())
        part.kind = Part::Kind::Opaque;
    const bool hasTwo = part.operation == ":" || part.operation.starts_with('/');
    const char separator = hasTwo ? part.operation.front() : '}';
    const bool isValue = !part.operation.empty() && among(part.operation.back(), "-=?+");
    part.operands.push_back(operand(std::string{'}', separator}, part.quoted && isValue));
    if (peek() != '}') {
        ++m_at;
        part.operands.push_back(operand("}", false));
    }
}

Word ShellScanner::operand(std::string_view stops, bool quoted) {
    const std::size_t start = m_at;
    const Place opened = here();
    Word word;
    for (int brackets = 0; !atEnd() && (brackets > 0 || !among(peek(), stops));) {
        if (stops == "]")
            brackets += peek() == '[' ? 1 : peek() == ']' ? -1 : 0;
        if (quoted && peek() != '"')
            quotedPiece(word, "$`\"\\}");
        else
            unquotedPiece(word);
    }
    if (atEnd())
        throw SyntaxError{fmt::format("this expansion has no closing `{}`", stops.front()), opened};
    finish(word, start);
    return word;
}

Word ShellScanner::expandable() {
    Word word;
    while (!atEnd())
        quotedPiece(word, "$`\\");
    finish(word, 0);
    return word;
}

Word ShellScanner::expandableFrom(const Traced& text) const { return ShellScanner(text, m_depth).expandable(); }

std::optional<Traced> ShellScanner::arithmeticText() {
    int open = 0;
    for (std::size_t at = m_at + 1; peek() == '(' && at < m_chars.size(); ++at) {
        open += m_chars[at] == '(' ? 1 : m_chars[at] == ')' ? -1 : 0;
        if (open >= 0)
            continue;
        if (!m_chars.substr(at).starts_with("))"))
            break;
        Traced expression = m_text.slice(m_at + 1, at - m_at - 1);
        m_at = at + 2;
        return expression;
    }
    return std::nullopt;
}

void ShellScanner::expectHereDocument(std::shared_ptr<Word> body, const Word& delimiter, bool stripsTabs) {
    std::string name = delimiter.written;
    const bool isQuoted = std::erase_if(name, [](char c) { return among(c, "'\"\\"); }) > 0;
    m_hereDocuments.push_back({std::move(body), name, delimiter.place, !isQuoted, stripsTabs});
}

void ShellScanner::requireHereDocumentsRead() const {
    if (!m_hereDocuments.empty())
        throw SyntaxError{"this here-document has no body", m_hereDocuments.front().place, false};
}

void ShellScanner::readHereDocument(const HereDocument& document) {
    Traced body;
    for (;;) {
        while (document.stripsTabs && take("\t")) {
        }
        if (atEnd())
            throw SyntaxError{"no line " + quote(document.delimiter) + " ends this here-document", document.place,
                              false};
        if (rest().starts_with(document.delimiter) && among(peek(document.delimiter.size()), "\n)"))
            break;
        const std::size_t length = std::min(rest().find('\n'), rest().size() - 1) + 1;
        body.append(m_text, m_at, length);
        m_at += length;
    }
    m_at += document.delimiter.size();
    take("\n");
    if (!document.expands) {
        *document.body = {.parts = {{.quoted = true, .text = std::move(body)}}};
        return;
    }
    try {
        *document.body = expandableFrom(body);
    } catch (const SyntaxError&) {
        *document.body = {.parts = {{.kind = Part::Kind::Opaque, .place = document.place}}};
    }
}

} // namespace weft::jobfile
