#include "jobfile/Expander.h"

#include "base/Shell.h"

namespace weft::jobfile {
namespace {

constexpr std::size_t costOfField = 16;

bool takesAllElements(const Part& part) {
    return part.index.empty() ? isOneOf(part.name, "@ *") : isOneOf(part.index.front().written, "@ *");
}

bool isEveryElement(const Part& part) {
    return part.name == "@" || (!part.index.empty() && part.index[0].written == "@");
}

bool allKnown(const Fields& fields) {
    return std::ranges::all_of(fields, [](const Field& field) { return field.text.isKnown(); });
}

bool looksLikeGlob(std::string_view text) {
    return text.find_first_of("*?") != std::string_view::npos ||
           hasText(text.substr(std::min(text.find('['), text.size())), "]");
}

Traced withCase(const Traced& value, std::string_view operation) {
    const std::size_t count = operation.size() == 2 ? value.size() : 1;
    const std::string start = value.chars().substr(0, count);
    return Traced(operation.starts_with('^') ? upper(start) : lower(start), value.extent()).append(value, count);
}

} // namespace

Fields Expander::command(std::span<const Word> words) {
    const bool declares = !words.empty() && isOneOf(words.front().written, "export declare typeset local readonly");
    Fields fields;
    for (const Word& word : words) {
        if (declares && word.isAssignment)
            fields.push_back(assignment(word, words.front().written == "export"));
        else
            addFields(fields, word, false);
    }
    return fields;
}

Fields Expander::list(std::span<const Word> words) {
    Fields fields;
    for (const Word& word : words)
        addFields(fields, word, true);
    return fields;
}

Field Expander::assignment(const Word& word, bool extendsInPlace) {
    const std::string name = word.written.substr(0, nameLength(word.written));
    const auto own = std::ranges::find_if(word.parts, [&](const Part& part) {
        return part.kind == Part::Kind::Parameter && part.name == name && part.prefix == 0 && part.index.empty() &&
               part.operation.empty();
    });
    const bool isInPlace =
        extendsInPlace && own != word.parts.end() && word.written[name.size()] == '=' && m_shell.isLong(name);
    const Temporarily marked(m_ownValue, isInPlace ? &*own : nullptr);
    Field field{text(word), word.place, word.lastQuoted};
    if (!word.elements)
        return field;
    const bool hasKeys = std::ranges::any_of(*word.elements, [](const Word& w) { return w.written.starts_with('['); });
    field.elements = std::make_shared<Fields>(hasKeys ? Fields{{Traced::hole(word.place)}} : list(*word.elements));
    return field;
}

Traced Expander::text(const Word& word) {
    Pieces pieces;
    addPieces(pieces, word, false);
    Traced whole;
    for (const Piece& piece : pieces)
        whole.append(piece.startsField ? " " : "").append(piece.text);
    m_shell.spend(whole.size());
    return whole;
}

std::optional<std::string> Expander::pattern(const Word& word) {
    Pieces pieces;
    addPieces(pieces, word, false);
    std::string pattern;
    for (const Piece& piece : pieces) {
        if (!piece.text.isKnown())
            return std::nullopt;
        for (const char c : piece.text.chars())
            pattern += piece.quoted && hasText("*?[]\\", {&c, 1}) ? std::string{'\\', c} : std::string{c};
    }
    return pattern;
}

void Expander::addFields(Fields& fields, const Word& word, bool hidesPatterns) {
    const auto level = m_shell.deeper();
    m_shell.spend(costOfField + word.written.size());
    if (const auto words = expandBraces(word)) {
        for (const Word& each : *words)
            addFields(fields, each, hidesPatterns);
        return;
    }
    // "$@" hands on its fields whole, with the places where they were written.
    if (word.parts.size() == 1) {
        const Part& part = word.parts.front();
        if (part.kind == Part::Kind::Parameter && part.quoted && isEveryElement(part) && part.prefix == 0 &&
            part.operation.empty()) {
            const Fields elements = *elementsOf(part);
            fields.insert(fields.end(), elements.begin(), elements.end());
            return;
        }
    }
    Pieces pieces;
    addPieces(pieces, word, false);
    if (hidesPatterns &&
        std::ranges::any_of(pieces, [](const Piece& p) { return !p.quoted && looksLikeGlob(p.text.chars()); }))
        fields.push_back({Traced::hole(word.place), word.place});
    else
        split(fields, pieces, word);
}

std::string Expander::separators() {
    const Variable* variable = m_shell.state().find("IFS");
    return !variable ? " \t\n" : m_shell.state().knownValue("IFS").value_or(" \t\n");
}

void Expander::split(Fields& fields, const Pieces& pieces, const Word& word) {
    const std::size_t first = fields.size();
    const std::string ifs = separators();
    Traced current;
    bool isOpen = false;
    bool afterBlank = false; // blanks beside another separator are part of it
    const auto close = [&] {
        m_shell.spend(costOfField);
        fields.push_back({std::exchange(current, {})});
        isOpen = false;
    };
    for (const Piece& piece : pieces) {
        if (piece.startsField && isOpen)
            close();
        if (!piece.splits) {
            current.append(piece.text);
            isOpen = isOpen || piece.quoted || !piece.text.empty();
            continue;
        }
        const std::string& chars = piece.text.chars();
        for (std::size_t at = 0; at < chars.size(); ++at) {
            const std::size_t end = std::min(chars.find_first_of(ifs, at), chars.size());
            current.append(piece.text, at, end - at);
            isOpen = isOpen || end > at;
            at = end;
            if (at == chars.size())
                break;
            const bool isBlank = hasText(" \t\n", chars.substr(at, 1));
            const bool closes = isOpen || (!isBlank && !afterBlank);
            afterBlank = isBlank && (isOpen || afterBlank);
            if (closes)
                close();
        }
    }
    if (isOpen)
        close();
    if (fields.size() == first + 1) {
        fields.back().word = word.place;
        fields.back().lastQuoted = word.lastQuoted;
    }
}

void Expander::addPieces(Pieces& pieces, const Word& word, bool isOperand) {
    for (const Part& part : word.parts) {
        const auto add = [&](Traced text) { pieces.push_back({std::move(text), part.quoted, !part.quoted}); };
        m_shell.spend(1 + part.text.size());
        switch (part.kind) {
        case Part::Kind::Literal: pieces.push_back({part.text, part.quoted, isOperand && !part.quoted}); break;
        case Part::Kind::Parameter:
            if (&part == m_ownValue)
                add(Traced::hole(part.place, ownValue));
            else
                addParameter(pieces, part);
            break;
        case Part::Kind::Substitution: {
            const Temporarily input(m_shell.m_input, {});
            const Temporarily showing(m_shell.m_onlyShows, false);
            const Temporarily aside(m_shell.launches().isAside, true);
            const Traced output = m_shell.captured([&] { m_shell.run(*part.body); });
            const Traced kept = output.slice(0, output.chars().find_last_not_of('\n') + 1);
            add(kept.size() == 1 && kept.symbolAt(0) ? Traced::hole(part.place, *kept.symbolAt(0)) : kept);
            break;
        }
        case Part::Kind::Arithmetic: {
            const Number value = m_shell.calculate(text(part.operands.front()));
            add(value ? Traced(std::to_string(*value), part.place) : Traced::hole(part.place));
            break;
        }
        case Part::Kind::Opaque: add(Traced::hole(part.place)); break;
        }
    }
}

std::optional<Fields> Expander::elementsOf(const Part& part) {
    if (!takesAllElements(part))
        return std::nullopt;
    const Variable* variable = m_shell.state().find(part.name);
    const auto elements = part.index.empty() ? m_shell.state().arguments : variable ? variable->elements : nullptr;
    if (elements) {
        for (const Field& element : *elements)
            m_shell.spend(costOfField + element.text.size());
        return *elements;
    }
    const auto value = part.index.empty() ? Traced::hole(part.place) : m_shell.valueOf(part.name, part.place);
    return value ? Fields{{*value}} : Fields{};
}

std::optional<Traced> Expander::named(const std::string& name, Place place) {
    if (nameLength(name) > 0)
        return m_shell.valueOf(name, place);
    const auto& arguments = m_shell.state().arguments;
    const auto position = parseNumber<std::size_t>(name);
    if (position == 0U)
        return m_shell.state().script;
    if (position && !arguments)
        return Traced::hole(place, inheritedValue(name));
    if (position && *position <= arguments->size()) {
        m_shell.spend((*arguments)[*position - 1].text.size());
        return (*arguments)[*position - 1].text;
    }
    if (position && (arguments->empty() || !arguments->back().text.is(anything)))
        return std::nullopt;
    if (name == "#" && arguments && allKnown(*arguments))
        return Traced(std::to_string(arguments->size()), place);
    return Traced::hole(place);
}

std::optional<Traced> Expander::scalarOf(const Part& part) {
    if (part.prefix == '!') {
        const auto name = named(part.name, part.place).value_or(Traced()).known();
        return name && isVariableName(*name) && part.index.empty() ? named(*name, part.place)
                                                                   : Traced::hole(part.place);
    }
    if (part.index.empty())
        return named(part.name, part.place);
    const Number index = m_shell.calculate(text(part.index.front()));
    const Variable* variable = m_shell.state().find(part.name);
    if (index == 0)
        return named(part.name, part.place);
    if (!index || !variable || !variable->elements || !allKnown(*variable->elements))
        return Traced::hole(part.place);
    const auto size = std::ssize(*variable->elements);
    if (*index >= size || *index < -size)
        return std::nullopt;
    return (*variable->elements)[static_cast<std::size_t>(*index < 0 ? *index + size : *index)].text;
}

void Expander::addElements(Pieces& pieces, const Part& part, const Fields& elements) {
    const bool isJoined = part.quoted && !isEveryElement(part);
    std::size_t from = 0;
    std::size_t to = elements.size();
    if (part.operation == ":") {
        const Number offset = m_shell.calculate(text(part.operands.front()));
        const Number count = part.operands.size() > 1 ? m_shell.calculate(text(part.operands.back())) : INT32_MAX;
        const int base = part.index.empty() ? 1 : 0;
        if (offset < base || count < 0 || (!allKnown(elements) && elements.size() == 1))
            return pieces.push_back({Traced::hole(part.place), part.quoted});
        from = static_cast<std::size_t>(*offset - base);
        to = std::min(to, from + static_cast<std::size_t>(*count));
    }
    if (isJoined)
        pieces.push_back({{}, true});
    for (std::size_t i = from; i < to; ++i) {
        if (isJoined && i > from)
            pieces.push_back({Traced(separators().substr(0, 1)), true});
        Traced value = part.prefix == '!'      ? (allKnown(elements) ? Traced(std::to_string(i)) : Traced::hole())
                       : part.operation == ":" ? elements[i].text
                                               : transformed(part, elements[i].text);
        pieces.push_back({std::move(value), part.quoted, !part.quoted, !isJoined && i > from});
    }
}

void Expander::addParameter(Pieces& pieces, const Part& part) {
    const auto add = [&](Traced text) { pieces.push_back({std::move(text), part.quoted, !part.quoted}); };
    const auto count = [&](bool isKnown, std::size_t size) {
        add(isKnown ? Traced(std::to_string(size), part.place) : Traced::hole(part.place));
    };
    const bool isDefault = isOneOf(part.operation, ":- - := = :? ? :+ +");
    m_shell.launches().noteRead(part.name, isOneOf(part.operation, ":- - := ="));
    if (const auto elements = elementsOf(part)) {
        if (part.prefix == '#')
            return count(allKnown(*elements), elements->size());
        if (isDefault && (elements->empty() || part.operation.ends_with('+')))
            return addDefault(pieces, part, elements->empty() ? std::nullopt : std::optional(elements->front().text));
        return addElements(pieces, part, *elements);
    }
    const auto value = scalarOf(part);
    if (isDefault)
        return addDefault(pieces, part, value);
    const Traced plain = value.value_or(Traced());
    if (part.prefix == '#')
        return count(plain.isKnown(), plain.size());
    add(transformed(part, plain));
}

void Expander::addDefault(Pieces& pieces, const Part& part, const std::optional<Traced>& value) {
    const auto add = [&](Traced text) { pieces.push_back({std::move(text), part.quoted, !part.quoted}); };
    const auto addOperand = [&] {
        add({});
        addPieces(pieces, part.operands.front(), true);
    };
    const char operation = part.operation.back();
    const Symbol symbol = value && value->size() == 1 ? value->symbolAt(0).value_or(nodeName) : nodeName;
    const bool neverSet = symbol >= firstInheritedValue;
    const bool mayBeEmpty = symbol != nodeName && symbol != jobFolder;
    const bool isMissing = !value || (value->empty() && part.operation.starts_with(':'));
    if (operation == '?')
        return add(value.value_or(Traced::hole(part.place)));
    if (operation == '+') {
        // ${OLD:+:$OLD} is how a path is extended.
        if (mayBeEmpty && !(neverSet && text(part.operands.front()).find(symbol)))
            return add(Traced::hole(part.place));
        return isMissing ? add({}) : addOperand();
    }
    // An empty default only keeps `set -u` quiet, and a search path is nearly always inherited.
    const bool takesDefault = neverSet && !part.operands.front().written.empty() &&
                              !isOneOf(part.operands.front().written, "\"\" ''") &&
                              !isOneOf(part.name, "PATH LD_LIBRARY_PATH");
    if (!isMissing && !takesDefault)
        return add(*value);
    if (operation == '-' || !isVariableName(part.name))
        return addOperand();
    const Traced fallback = text(part.operands.front());
    m_shell.assign(
        {.name = part.name, .value = fallback, .namePlace = part.place, .valuePlace = part.operands[0].place}, false);
    add(fallback);
}

Traced Expander::substring(const Part& part, const Traced& value) {
    const auto size = std::ssize(value.chars());
    const Number offset = m_shell.calculate(text(part.operands.front()));
    const Number count = part.operands.size() > 1 ? m_shell.calculate(text(part.operands.back())) : size;
    if (!value.isKnown() || !offset || !count)
        return Traced::hole(part.place);
    if (*offset > size || *offset < -size)
        return {};
    const std::int64_t from = *offset < 0 ? *offset + size : *offset;
    const std::int64_t length = *count < 0 ? size - from + *count : *count;
    return length < 0 ? Traced::hole(part.place)
                      : value.slice(static_cast<std::size_t>(from), static_cast<std::size_t>(length));
}

Traced Expander::transformed(const Part& part, const Traced& value) {
    const std::string& operation = part.operation;
    if (operation.empty() || isOneOf(operation, ":- - := = :? ?"))
        return value;
    if (operation == ":")
        return substring(part, value);
    const auto glob = pattern(part.operands.front());
    if (!glob)
        return Traced::hole(part.place);
    m_shell.spend(std::min(value.size() * (value.size() + glob->size()), mebibyte / 4));
    if (isOneOf(operation, "# ## % %%"))
        return withoutAffix(value, operation, *glob);
    if (operation.starts_with('/')) {
        Traced result =
            withReplacement(value, operation, *glob, part.operands.size() > 1 ? text(part.operands.back()) : Traced());
        m_shell.spend(result.size());
        return result;
    }
    if (value.isKnown() && operation == "@" && glob == "Q")
        return Traced(shellWord(value.chars()), value.extent());
    return value.isKnown() && operation != "@" && glob->empty() ? withCase(value, operation) : Traced::hole(part.place);
}

} // namespace weft::jobfile
