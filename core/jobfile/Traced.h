#pragma once

#include "base/Text.h"

#include <cstdint>

namespace weft::jobfile {

// Bytes of one of the files being read. File 0 is nowhere.
struct Place {
    std::uint32_t file = 0;
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    explicit operator bool() const { return file != 0; }
    bool holds(const Place& part) const { return file == part.file && begin <= part.begin && part.end <= end; }
    auto operator<=>(const Place&) const = default;
};

// What a hole stands for.
using Symbol = std::uint32_t;
constexpr Symbol anything = 0;
constexpr Symbol nodeName = 1;
constexpr Symbol jobFolder = 2;
constexpr Symbol ownValue = 3; // of the variable that is being assigned, until the assignment is made
constexpr Symbol firstPerNodeValue = 4;
constexpr Symbol firstInheritedValue = 1U << 31U;
// The value that a variable had before the job's file was reached.
Symbol inheritedValue(std::string_view name);

// Text in which each byte knows where it was written, through any number of expansions and layers of quoting.
// What is known only at run time is a hole, held as a NUL byte.
class Traced {
public:
    static constexpr char holeByte = '\0';

    Traced() = default;
    // Text that was computed at `place`.
    explicit Traced(std::string_view text, Place place = {});
    static Traced hole(Place place = {}, Symbol symbol = anything);

    const std::string& chars() const { return m_chars; }
    std::size_t size() const { return m_chars.size(); }
    bool empty() const { return m_chars.empty(); }
    bool isKnown() const { return m_chars.find(holeByte) == std::string::npos; }
    std::optional<std::string> known() const { return isKnown() ? std::optional(m_chars) : std::nullopt; }
    Place placeAt(std::size_t index) const { return m_origins[index].place; }
    std::optional<Symbol> symbolAt(std::size_t index) const;
    std::optional<std::size_t> find(Symbol symbol) const;
    bool is(Symbol symbol) const { return size() == 1 && symbolAt(0) == symbol; }
    // The same bytes, and holes that stand for the same.
    bool sameAs(const Traced& other) const;
    // From its first byte, for as long as the rest was written close behind.
    Place extent(std::size_t from = 0, std::size_t to = std::string::npos) const;

    Traced slice(std::size_t from, std::size_t count = std::string::npos) const;
    Traced trimmed(std::string_view blanks = " \t\r\n") const;
    std::vector<Traced> split(char separator) const;

    void push(char c, Place place) {
        m_chars += c;
        m_origins.push_back({place, anything});
    }
    Traced& append(const Traced& other, std::size_t from = 0, std::size_t count = std::string::npos);
    Traced& append(std::string_view text) { return append(Traced(text)); }
    void prepend(const Traced& other);
    // Turns the holes with a symbol from `first` to `last` into holes that stand for anything.
    void forget(Symbol first, Symbol last);

private:
    struct Origin {
        Place place;
        Symbol symbol = anything;
    };
    std::string m_chars;
    std::vector<Origin> m_origins;
};

// Whether `word` is among the blank-separated `words`.
bool isOneOf(std::string_view word, std::string_view words);
// Whether `text` holds any of the blank-separated `parts`.
bool hasAnyOf(std::string_view text, std::string_view parts);
bool startsWithAnyOf(std::string_view text, std::string_view prefixes);
// The length of the variable name that `text` starts with.
std::size_t nameLength(std::string_view text);

} // namespace weft::jobfile
