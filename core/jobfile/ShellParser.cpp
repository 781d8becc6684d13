#include "jobfile/ShellScanner.h"

namespace weft::jobfile {
namespace {

class CommandParser {
public:
    explicit CommandParser(ShellScanner& scanner) : m_in(scanner) {}

    Command sequence() {
        const ShellScanner::Level level(m_in);
        Command list = start(Kind::Sequence);
        for (m_in.skipLines(); !atCloser(); m_in.skipLines()) {
            list.children.push_back(chain());
            m_in.skipBlanks();
            if (m_in.take("&")) {
                list.children.back() = wrapped(Kind::Subshell, std::move(list.children.back()));
                list.children.back().isBackground = true;
            } else if (!atCloser() && m_in.peek() != '\n' && !m_in.take(";")) {
                unexpected();
            }
        }
        return list;
    }

    [[noreturn]] void unexpected() const {
        if (m_in.atEnd())
            m_in.fail("ends in the middle of a command");
        const std::string_view token = m_in.plainWord().empty() ? m_in.rest().substr(0, 1) : m_in.plainWord();
        m_in.fail("a shell would stop at this unexpected " + (token == "\n" ? "line end" : quote(token)));
    }

private:
    using Kind = Command::Kind;

    Command start(Kind kind) const { return {.kind = kind, .place = m_in.here()}; }

    static Command wrapped(Kind kind, Command child) {
        Command command{.kind = kind, .place = child.place};
        command.children.push_back(std::move(child));
        return command;
    }

    static Command unwrapped(Command command) {
        return command.children.size() == 1 ? std::move(command.children.front()) : std::move(command);
    }

    bool atCloser() const {
        return m_in.atEnd() || m_in.peek() == ')' || m_in.rest().starts_with(";;") || m_in.rest().starts_with(";&") ||
               isOneOf(m_in.plainWord(), "then elif else fi do done esac }");
    }

    bool keyword(std::string_view word) {
        m_in.skipBlanks();
        return m_in.plainWord() == word && m_in.take(word);
    }

    void require(std::string_view word, const Command& opener, std::string_view opening) {
        m_in.skipLines();
        if (word == ")" ? m_in.take(word) : keyword(word))
            return;
        if (!m_in.atEnd())
            unexpected();
        throw SyntaxError{"this " + quote(opening) + " has no " + quote(word), opener.place};
    }

    Command body() {
        Command list = sequence();
        if (list.children.empty() && !m_in.atEnd())
            unexpected();
        return list;
    }

    Word requiredWord() {
        m_in.skipBlanks();
        if (!m_in.atWord())
            unexpected();
        return m_in.word();
    }

    Command chain() {
        Command list = wrapped(Kind::Chain, pipeline());
        for (;;) {
            m_in.skipBlanks();
            const bool afterFailure = m_in.take("||");
            if (!afterFailure && !m_in.take("&&"))
                return unwrapped(std::move(list));
            m_in.skipLines();
            list.children.push_back(pipeline());
            list.children.back().afterFailure = afterFailure;
        }
    }

    Command pipeline() {
        if (keyword("time"))
            keyword("-p");
        const bool negated = keyword("!");
        Command list = wrapped(Kind::Pipeline, command());
        for (m_in.skipBlanks(); m_in.peek(1) != '|' && (m_in.take("|&") || m_in.take("|")); m_in.skipBlanks()) {
            m_in.skipLines();
            list.children.push_back(command());
        }
        return negated ? wrapped(Kind::Not, unwrapped(std::move(list))) : unwrapped(std::move(list));
    }

    Command command() {
        m_in.skipBlanks();
        if (atCloser())
            unexpected();
        std::optional<Command> command = compound();
        if (!command)
            return simple();
        while (redirection(*command)) {
        }
        return std::move(*command);
    }

    std::optional<Command> compound() {
        const std::size_t from = m_in.position();
        Command command = start(Kind::Sequence);
        if (m_in.take("("))
            return parenthesised(std::move(command));
        if (keyword("{")) {
            command.children.push_back(body());
            require("}", command, "{");
            return command;
        }
        if (keyword("if"))
            return conditional(std::move(command));
        if (const bool isWhile = keyword("while"); isWhile || keyword("until")) {
            command.kind = isWhile ? Kind::While : Kind::Until;
            command.children.push_back(body());
            return withLoopBody(std::move(command), isWhile ? "while" : "until");
        }
        if (keyword("for") || keyword("select"))
            return forLoop(std::move(command));
        if (keyword("case"))
            return caseOf(std::move(command));
        if (keyword("[["))
            return test(std::move(command));
        if (keyword("function"))
            return function(requiredWord(), from);
        return std::nullopt;
    }

    Command parenthesised(Command command) {
        if (const auto expression = m_in.arithmeticText()) {
            command.kind = Kind::Arithmetic;
            command.words.push_back(m_in.expandableFrom(*expression));
            return command;
        }
        command.kind = Kind::Subshell;
        command.children.push_back(body());
        require(")", command, "(");
        return command;
    }

    Command conditional(Command command) {
        command.kind = Kind::If;
        do {
            command.children.push_back(body());
            require("then", command, "if");
            command.children.push_back(body());
        } while (keyword("elif"));
        if (keyword("else"))
            command.children.push_back(body());
        require("fi", command, "if");
        return command;
    }

    Command withLoopBody(Command command, std::string_view opening) {
        m_in.skipBlanks();
        m_in.take(";");
        m_in.skipLines();
        const bool inBraces = keyword("{");
        if (!inBraces)
            require("do", command, opening);
        command.children.push_back(body());
        require(inBraces ? "}" : "done", command, opening);
        return command;
    }

    Command forLoop(Command command) {
        m_in.skipBlanks();
        if (m_in.take("(")) {
            command.kind = Kind::CountingFor;
            for (const Traced& expression : m_in.arithmeticText().value_or(Traced()).split(';'))
                command.words.push_back(m_in.expandableFrom(expression));
            if (command.words.size() != 3)
                m_in.fail("this `for ((` needs three expressions");
            return withLoopBody(std::move(command), "for");
        }
        command.kind = Kind::For;
        command.name = requiredWord().written;
        m_in.skipLines();
        if (!keyword("in"))
            command.words.push_back({.parts = {{.kind = Part::Kind::Parameter, .quoted = true, .name = "@"}}});
        else
            for (m_in.skipBlanks(); m_in.atWord(); m_in.skipBlanks())
                command.words.push_back(m_in.word());
        return withLoopBody(std::move(command), "for");
    }

    Command caseOf(Command command) {
        command.kind = Kind::Case;
        command.words.push_back(requiredWord());
        require("in", command, "case");
        for (m_in.skipLines(); !m_in.atEnd() && m_in.plainWord() != "esac"; m_in.skipLines())
            command.children.push_back(arm());
        require("esac", command, "case");
        return command;
    }

    Command arm() {
        Command arm = start(Kind::Arm);
        m_in.take("(");
        do {
            arm.words.push_back(requiredWord());
            m_in.skipBlanks();
        } while (m_in.take("|"));
        if (!m_in.take(")"))
            unexpected();
        arm.children.push_back(sequence());
        arm.fallsThrough = m_in.take(";;&") || m_in.take(";&");
        m_in.take(";;");
        return arm;
    }

    Command test(Command command) {
        command.kind = Kind::Test;
        for (m_in.skipLines(); !keyword("]]"); m_in.skipLines()) {
            const std::size_t from = m_in.position();
            if (m_in.atEnd())
                throw SyntaxError{"this `[[` has no `]]`", command.place};
            if (!command.words.empty() && command.words.back().written == "=~")
                command.words.push_back(m_in.regularExpression());
            else if (m_in.take("&&") || m_in.take("||") || m_in.take("(") || m_in.take(")") || m_in.take("<") ||
                     m_in.take(">"))
                command.words.push_back(m_in.expandableFrom(m_in.since(from)));
            else
                command.words.push_back(requiredWord());
        }
        if (!isCondition(command.words))
            throw SyntaxError{"a shell would stop at this `[[`, which lacks an operator or an operand", command.place};
        return command;
    }

    static bool isCondition(const std::vector<Word>& words) {
        Names term;
        const auto isWhole = [&] {
            const bool startsWithTest = !term.empty() && term[0].size() == 2 && term[0].starts_with('-') &&
                                        std::isalpha(static_cast<unsigned char>(term[0][1])) != 0;
            return term.size() == 3 ? term[1].starts_with('-') || isOneOf(term[1], "= == != =~ < >")
                                    : term.size() == (startsWithTest ? 2U : 1U);
        };
        for (const Word& word : words) {
            if (isOneOf(word.written, "&& ||")) {
                if (!isWhole())
                    return false;
                term.clear();
            } else if (word.written != ")" && !(term.empty() && isOneOf(word.written, "! ("))) {
                term.push_back(word.written);
            }
        }
        return isWhole();
    }

    Command function(const Word& name, std::size_t from) {
        const ShellScanner::Level level(m_in);
        Command definition{.kind = Kind::Function, .place = name.place, .name = name.written};
        m_in.skipBlanks();
        if (m_in.take("("))
            require(")", definition, "(");
        m_in.skipLines();
        definition.children.push_back(command());
        definition.text = m_in.since(from);
        return definition;
    }

    static bool isDeclaration(const Command& command) {
        const auto name = std::ranges::find(command.words, false, &Word::isAssignment);
        return name == command.words.end() ||
               isOneOf(name->written, "declare typeset local export readonly eval let alias time");
    }

    Command simple() {
        const std::size_t from = m_in.position();
        Command command = start(Kind::Simple);
        for (bool takesArrays = true;;) {
            if (redirection(command)) {
                takesArrays = command.words.empty();
                continue;
            }
            if (!m_in.atWord())
                break;
            const Word& word = command.words.emplace_back(m_in.word());
            if (word.elements && !(takesArrays && isDeclaration(command)))
                m_in.fail("a shell would stop at this array, which stands where none can be assigned");
        }
        if (command.words.size() == 1 && m_in.peek() == '(' && m_in.rest().substr(1, 2).find(')') != std::string::npos)
            return function(command.words.front(), from);
        if (command.words.empty() && command.redirections.empty())
            unexpected();
        return command;
    }

    bool redirection(Command& command) {
        using enum Redirection::Kind;
        static constexpr std::pair<std::string_view, Redirection::Kind> operators[] = {
            {"<<<", HereString}, {"<<-", HereDocument}, {"<<", HereDocument}, {"<&", Duplicate},
            {"<>", Read},        {"<", Read},           {"&>>", Append},      {"&>", Write},
            {">>", Append},      {">&", Duplicate},     {">|", Write},        {">", Write}};
        m_in.skipBlanks();
        const std::string_view ahead = m_in.rest().substr(0, 8);
        const std::size_t digits = std::min(ahead.find_first_not_of("0123456789"), ahead.size());
        const std::string_view rest = ahead.substr(digits);
        if (rest.find_first_of("<>") > (digits == 0 ? 1U : 0U) || rest.starts_with("<(") || rest.starts_with(">("))
            return false;
        const auto* found = std::ranges::find_if(operators, [&](const auto& o) { return rest.starts_with(o.first); });
        if (found == std::end(operators))
            return false;
        m_in.advance(digits + found->first.size());
        m_in.skipBlanks();
        if (!m_in.atWord() && !command.redirections.empty() && command.redirections.back().kind == Read)
            m_in.fail("a shell would stop here; is " + quote("<" + command.redirections.back().target->written + ">") +
                      " a placeholder that is still to be filled in?");
        const Redirection added{.kind = found->second,
                                .descriptor = parseNumber(ahead.substr(0, digits)).value_or(rest[0] == '<' ? 0 : 1),
                                .target = std::make_shared<Word>(requiredWord())};
        if (added.kind == HereDocument)
            m_in.expectHereDocument(added.target, *added.target, found->first == "<<-");
        command.redirections.push_back(added);
        return true;
    }

    ShellScanner& m_in;
};

} // namespace

Command parseCommands(ShellScanner& scanner) { return CommandParser(scanner).sequence(); }

Command parseWhole(ShellScanner& scanner) {
    Command script = parseCommands(scanner);
    if (!scanner.atEnd())
        CommandParser(scanner).unexpected();
    scanner.requireHereDocumentsRead();
    return script;
}

tl::expected<Command, SyntaxError> parseScript(const Traced& text) {
    try {
        ShellScanner scanner(text, 0);
        return parseWhole(scanner);
    } catch (const SyntaxError& error) {
        return tl::unexpected(error);
    }
}

tl::expected<Word, SyntaxError> parseExpandable(const Traced& text) {
    try {
        return ShellScanner(text, 0).expandable();
    } catch (const SyntaxError& error) {
        return tl::unexpected(error);
    }
}

} // namespace weft::jobfile
