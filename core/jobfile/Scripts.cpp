// How the Interpreter enters a script, and what it says of one that a shell would not take.
#include "jobfile/Programs.h"
#include "jobfile/Typography.h"

#include <fmt/format.h>

namespace weft::jobfile {
namespace {

// The program after #!, if its language is not that of sh.
std::string foreignInterpreter(std::string_view script) {
    if (!script.starts_with("#!"))
        return {};
    const std::string_view line = script.substr(2, script.find('\n') - 2);
    for (const std::string_view word : splitWords(line)) {
        const std::string_view name = baseName(word);
        if (isOneOf(name, "csh tcsh fish pwsh xonsh nu tclsh expect ruby node julia Rscript lua make") ||
            startsWithAnyOf(name, "python perl"))
            return std::string(name);
    }
    return {};
}

// It may be a password that was pasted in curly quotes.
std::string withoutValue(std::string word) {
    if (isFabricName(word.substr(0, word.find('='))))
        return word;
    for (const std::string_view start : {"=", "\u2018", "\u2019", "\u201c", "\u201d", "\u201e"})
        if (const std::size_t at = word.find(start); at != std::string::npos)
            word = word.substr(0, at + start.size()) + "...";
    return word;
}

} // namespace

const Command* Interpreter::parsed(const Traced& text) {
    spend(text.size());
    if (const std::string other = foreignInterpreter(text.chars()); !other.empty()) {
        ledger().note(text, Account::Unclaimed, "it is in a script for " + other + ", which Weft does not read");
        return nullptr;
    }
    checkBytes(text);
    ledger().note(text, Account::Settled, inRemark, &Mention::isInRemark);
    auto script = parseScript(text);
    if (script)
        return &m_scripts.emplace_back(std::move(*script));
    ledger().note(text, Account::Unclaimed, "it is in a script that Weft could not parse: " + script.error().message);
    // What is known only at run time may be what makes it whole.
    if (script.error().stopsShell && text.isKnown())
        m_launches.noteIssue({.kind = SyntaxIssue::Kind::BadSyntax,
                              .text = script.error().message,
                              .where = m_sources.span(script.error().place)});
    return nullptr;
}

// Sources::traced() has tidied these away.
void Interpreter::checkBytes(const Traced& script) {
    const Place start = script.empty() ? Place{} : script.placeAt(0);
    if (!m_launches.hasFile(start.file) || start.begin > byteOrderMark.size())
        return;
    const Source& source = m_sources[start.file];
    if (auto issue = carriageReturnIn(source))
        m_launches.noteIssue(std::move(*issue));
    if (source.text().starts_with(byteOrderMark))
        m_launches.noteIssue({.kind = SyntaxIssue::Kind::ByteOrderMark, .where = source.span(0, byteOrderMark.size())});
}

void Interpreter::checkTypography(const Command& command) {
    const auto name = std::ranges::find(command.words, false, &Word::isAssignment);
    if (name != command.words.end() &&
        (isOneOf(name->written, "echo printf logger :") || m_state.functions.contains(name->written)))
        return;
    for (const Word& word : command.words)
        for (const Part& part : word.parts)
            if (const auto character = part.quoted ? "" : typographyIn(part.text.chars()); !character.empty())
                return m_launches.noteIssue({SyntaxIssue::Kind::Typography, std::string(character),
                                             withoutValue(word.written), m_sources.span(word.place)});
}

// A script may call itself to start its workers, or queue its own successor. A third time shows nothing new.
bool Interpreter::isRunningTwice(const Traced& text) const {
    return !text.empty() && text.placeAt(0) && !text.symbolAt(0) && std::ranges::count(m_entered, text.placeAt(0)) >= 2;
}

void Interpreter::runFile() {
    const Traced text = m_sources.traced(m_file);
    if (const std::string other = foreignInterpreter(text.chars()); !other.empty())
        m_sources.refuse("is a script for " + other + ", and Weft reads only those for sh, bash and their like",
                         text.placeAt(0));
    auto script = parseScript(text);
    if (!script)
        m_sources.refuse(script.error().message +
                             typographyHint(m_sources[m_file].text(), m_sources.span(script.error().place).line),
                         script.error().place);
    m_launches.noteFile(m_file);
    checkBytes(text);
    readBatchDirectives(*this, text);
    if (!text.empty())
        m_entered.push_back(text.placeAt(0));
    runToEnd(m_scripts.emplace_back(std::move(*script)));
}

void Interpreter::runToEnd(const Command& script) {
    const Temporarily frames(m_frames, {});
    m_frames.calls.emplace_back(); // a file that is meant to be sourced may `return`
    run(script);
    finishCall();
    m_stoppedAtConditionalExit = m_stoppedAtConditionalExit && !m_state.isReached;
    if (!m_state.isReached && m_frames.exited)
        m_state = std::move(*m_frames.exited);
}

bool Interpreter::evaluate(const Traced& text) {
    const Command* script = parsed(text);
    if (script)
        run(*script);
    return script != nullptr;
}

void Interpreter::runInNewShell(const Traced& text, const Field& name, std::shared_ptr<const Fields> arguments) {
    if (isRunningTwice(text))
        return;
    const Command* script = parsed(text);
    if (!script) {
        noteUnread(name);
        return noteProgram(*this, name, Confidence::Program);
    }
    const std::size_t before = m_launches.count();
    m_state.script = name.text;
    m_state.arguments = std::move(arguments);
    m_entered.push_back(text.empty() ? Place{} : text.placeAt(0));
    runToEnd(*script);
    m_entered.pop_back();
    if (m_launches.count() == before && (m_state.placement.launch || m_state.placement.container))
        noteProgram(*this, name, Confidence::Faint);
}

void Interpreter::source(const Traced& text, const Field& path, Arguments arguments) {
    const Command* script = m_frames.calls.size() < deepestNesting / 4 ? parsed(text) : nullptr;
    if (!script)
        return noteUnread(path);
    const auto outerArguments = m_state.arguments;
    const Traced outerScript = std::exchange(m_state.script, path.text);
    if (!arguments.empty())
        m_state.arguments = std::make_shared<Fields>(arguments.begin(), arguments.end());
    m_frames.calls.emplace_back();
    run(*script);
    finishCall();
    m_state.script = outerScript;
    if (!arguments.empty())
        m_state.arguments = outerArguments;
}

} // namespace weft::jobfile
