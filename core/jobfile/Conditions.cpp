#include "jobfile/Builtins.h"
#include "jobfile/Expander.h"

namespace weft::jobfile {
namespace {

using Truth = std::optional<bool>;

struct TestWord {
    std::string token; // what it is as an operator
    Traced text;
    std::optional<std::string> pattern; // in [[ ]]
};

Truth isEmpty(const Traced& text) {
    if (text.chars().find_first_not_of(Traced::holeByte) != std::string::npos || text.is(nodeName))
        return false;
    return text.empty() ? Truth(true) : std::nullopt;
}

Truth opposite(Truth truth) { return truth ? Truth(!*truth) : std::nullopt; }

class TestEvaluator {
public:
    TestEvaluator(Interpreter& shell, std::vector<TestWord> words, bool isDouble)
        : m_shell(shell), m_words(std::move(words)), m_isDouble(isDouble) {}

    Status status() {
        const bool isEmptinessTest = m_words.size() == 2 && m_words[0].token == "-z" && m_words[1].text.size() == 1;
        if (isEmptinessTest && m_words[1].text.symbolAt(0))
            m_shell.noteTestedEmpty(*m_words[1].text.symbolAt(0));
        if (m_words.size() > deepestNesting)
            return Status::Unknown;
        const Truth truth = m_words.empty() ? false : joinedBy(true);
        return !truth || m_next != m_words.size() ? Status::Unknown : *truth ? Status::Success : Status::Failure;
    }

private:
    bool take(std::string_view token) {
        const bool found = m_next < m_words.size() && m_words[m_next].token == token;
        m_next += found ? 1 : 0;
        return found;
    }

    // Operands joined by "or" when `decisive` is true, and by "and" when it is false.
    Truth joinedBy(bool decisive) {
        const std::string_view token = m_isDouble ? (decisive ? "||" : "&&") : (decisive ? "-o" : "-a");
        Truth truth = !decisive;
        do {
            const Truth next = decisive ? joinedBy(false) : primary();
            if (truth != decisive && next != !decisive)
                truth = next;
        } while (take(token));
        return truth;
    }

    Truth primary() {
        const std::size_t left = m_words.size() - m_next;
        if (left >= 3 && isOneOf(m_words[m_next + 1].token, "= == != =~ < > -eq -ne -lt -le -gt -ge -nt -ot -ef")) {
            m_next += 3;
            return comparison(m_words[m_next - 3], m_words[m_next - 2].token, m_words[m_next - 1]);
        }
        if (left >= 2 && take("!"))
            return opposite(primary());
        if (left >= 3 && take("(")) {
            const Truth truth = joinedBy(true);
            return take(")") ? truth : std::nullopt;
        }
        if (left == 0)
            return std::nullopt;
        const TestWord& first = m_words[m_next++];
        if (left == 1 || first.token.size() != 2 || !first.token.starts_with('-'))
            return opposite(isEmpty(first.text));
        const Truth empty = isEmpty(m_words[m_next++].text);
        return first.token == "-z" ? empty : first.token == "-n" ? opposite(empty) : std::nullopt;
    }

    Truth comparison(const TestWord& left, std::string_view token, const TestWord& right) const {
        if (!left.text.isKnown() || !right.text.isKnown())
            return std::nullopt;
        if (isOneOf(token, "= == !=")) {
            const bool equal = right.pattern ? matchesPattern(left.text.chars(), *right.pattern)
                                             : left.text.chars() == right.text.chars();
            return equal == (token != "!=");
        }
        const auto a = parseNumber<std::int64_t>(trim(left.text.chars()));
        const auto b = parseNumber<std::int64_t>(trim(right.text.chars()));
        if (!a || !b || !isOneOf(token, "-eq -ne -lt -le -gt -ge"))
            return std::nullopt;
        return isOneOf(token, *a < *b ? "-lt -le -ne" : *a > *b ? "-gt -ge -ne" : "-eq -le -ge");
    }

    Interpreter& m_shell;
    std::vector<TestWord> m_words;
    bool m_isDouble;
    std::size_t m_next = 0;
};

} // namespace

Status evaluateTest(Interpreter& shell, Arguments words) {
    std::vector<TestWord> operands;
    for (const Field& word : words)
        operands.push_back({word.chars(), word.text});
    return TestEvaluator(shell, std::move(operands), false).status();
}

Status evaluateDoubleBrackets(Interpreter& shell, std::span<const Word> words) {
    std::vector<TestWord> operands;
    for (const Word& word : words) {
        if (!operands.empty() && isOneOf(operands.back().token, "= == !=")) {
            const auto pattern = Expander(shell).pattern(word);
            operands.push_back({word.written, pattern ? Traced() : Traced::hole(), pattern});
        } else {
            operands.push_back({word.written, Expander(shell).text(word)});
        }
    }
    return TestEvaluator(shell, std::move(operands), true).status();
}

} // namespace weft::jobfile
