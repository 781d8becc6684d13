#pragma once

#include "jobfile/ShellSyntax.h"

namespace weft::jobfile {

// Reads the words of a script; ShellParser.cpp reads its commands. Both throw SyntaxError.
class ShellScanner {
public:
    ShellScanner(const Traced& text, int depth) : m_text(text), m_chars(text.chars()), m_depth(depth) {}

    bool atEnd() const { return m_at >= m_chars.size(); }
    char peek(std::size_t ahead = 0) const { return m_at + ahead < m_chars.size() ? m_chars[m_at + ahead] : '\n'; }
    std::string_view rest() const { return m_chars.substr(std::min(m_at, m_chars.size())); }
    bool take(std::string_view token);
    void advance(std::size_t count) { m_at += count; }
    std::size_t position() const { return m_at; }
    Place here() const;
    Traced since(std::size_t start) const { return m_text.slice(start, m_at - start); }

    // Up to the next token of this line.
    void skipBlanks();
    // Also over line ends, and the here-documents that follow them.
    void skipLines();
    bool atWord() const;
    // The next word if it is made of plain characters only, as a keyword is.
    std::string_view plainWord() const;

    Word word();
    Word regularExpression();
    Word expandable();
    // After a "(": what is inside "((...))". Nothing, and no progress, when it is a subshell instead.
    std::optional<Traced> arithmeticText();
    Word expandableFrom(const Traced& text) const;
    void expectHereDocument(std::shared_ptr<Word> body, const Word& delimiter, bool stripsTabs);
    void requireHereDocumentsRead() const;

    [[noreturn]] void fail(std::string message) const { throw SyntaxError{std::move(message), here()}; }

    // Counts one level of nesting while it lives.
    class Level {
    public:
        explicit Level(ShellScanner& scanner);
        Level(const Level&) = delete;
        Level& operator=(const Level&) = delete;
        ~Level() { --m_depth; }

    private:
        int& m_depth;
    };

private:
    struct HereDocument {
        std::shared_ptr<Word> body;
        std::string delimiter;
        Place place;
        bool expands = true;
        bool stripsTabs = false;
    };

    void literal(Word& word, std::size_t count, bool quoted);
    void finish(Word& word, std::size_t start) const;
    void unquotedPiece(Word& word);
    void quotedPiece(Word& word, std::string_view escapable);
    void singleQuoted(Word& word);
    void doubleQuoted(Word& word);
    void escapeQuoted(Word& word);
    void dollar(Word& word, bool quoted);
    void backquoted(Word& word, bool quoted);
    void braced(Part& part);
    void bracedOperation(Part& part);
    Word operand(std::string_view stops, bool quoted);
    void substitution(Part& part);
    void extendedGlob(Word& word);
    void arrayElements(Word& word);
    void readHereDocument(const HereDocument& document);

    const Traced& m_text;
    std::string_view m_chars;
    std::size_t m_at = 0;
    int m_depth;
    std::vector<HereDocument> m_hereDocuments;
};

// Commands, up to the end or a token that closes them.
Command parseCommands(ShellScanner& scanner);
// The same, where nothing may follow.
Command parseWhole(ShellScanner& scanner);

} // namespace weft::jobfile
