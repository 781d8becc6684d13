#include "jobfile/Arithmetic.h"

#include "jobfile/Limits.h"
#include "jobfile/Traced.h"

namespace weft::jobfile {
namespace {

struct BinaryOperator {
    std::string_view token;
    int binding = 0;
};

// Longer tokens first.
constexpr BinaryOperator binaryOperators[] = {
    {"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"**", 11}, {"|", 3},
    {"^", 4},  {"&", 5},  {"<", 7},  {">", 7},  {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};

Number compared(std::string_view token, std::int64_t a, std::int64_t b) {
    if (token == "!=")
        return a != b;
    return (a < b && token.starts_with('<')) || (a > b && token.starts_with('>')) || (a == b && token.ends_with('='));
}

// Overflow wraps, as it does in bash.
Number combined(std::string_view token, Number left, Number right) {
    if (!left || !right)
        return std::nullopt;
    const auto a = static_cast<std::uint64_t>(*left);
    const auto b = static_cast<std::uint64_t>(*right);
    if (isOneOf(token, "== != <= >= < >"))
        return compared(token, *left, *right);
    if (token == "&&" || token == "||")
        return token == "&&" ? a != 0 && b != 0 : a != 0 || b != 0;
    if (token == "**") {
        std::uint64_t power = 1;
        for (std::uint64_t i = 0; i < b && b < 64; ++i)
            power *= a;
        return b < 64 ? Number(power) : std::nullopt;
    }
    switch (token.front()) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '&': return a & b;
    case '|': return a | b;
    case '^': return a ^ b;
    case '<': return a << (b % 64);
    case '>': return *left >> (b % 64);
    default:
        if (*right == 0 || (*right == -1 && *left == INT64_MIN))
            return std::nullopt;
        return token == "/" ? *left / *right : *left % *right;
    }
}

class Calculator {
public:
    Calculator(std::string_view text, const NumberStore& store) : m_rest(text), m_store(store) {}

    Number whole() {
        const Number value = trim(m_rest).empty() ? 0 : list();
        return trim(m_rest).empty() ? value : std::nullopt;
    }

private:
    bool take(std::string_view token) {
        m_rest = trim(m_rest);
        const bool found = m_rest.starts_with(token);
        m_rest.remove_prefix(found ? token.size() : 0);
        return found;
    }

    Number list() {
        Number value = conditional();
        while (take(","))
            value = conditional();
        return value;
    }

    Number conditional() {
        const Number condition = binary(1);
        if (!take("?"))
            return condition;
        m_isConditional = true;
        const Number yes = nested(&Calculator::conditional);
        const Number no = take(":") ? nested(&Calculator::conditional) : std::nullopt;
        return !condition ? std::nullopt : *condition != 0 ? yes : no;
    }

    Number power() { return binary(binaryOperators[8].binding); }

    Number binary(int weakest) {
        Number value = nested(&Calculator::unary);
        for (;;) {
            m_rest = trim(m_rest);
            const auto* found =
                std::ranges::find_if(binaryOperators, [&](auto o) { return m_rest.starts_with(o.token); });
            if (found == std::end(binaryOperators) || found->binding < weakest)
                return value;
            take(found->token);
            m_isConditional = m_isConditional || found->binding <= 2;
            value = combined(found->token, value,
                             found->token == "**" ? nested(&Calculator::power) : binary(found->binding + 1));
        }
    }

    Number nested(Number (Calculator::*read)()) {
        if (m_depth == deepestNesting)
            return std::nullopt;
        ++m_depth;
        const Number value = (this->*read)();
        --m_depth;
        return value;
    }

    Number unary() {
        if (const bool up = take("++"); up || take("--")) {
            const std::string name = takeName();
            return store(name, combined(up ? "+" : "-", m_store.get(name), 1));
        }
        if (take("-"))
            return combined("-", 0, nested(&Calculator::unary));
        if (take("+"))
            return nested(&Calculator::unary);
        if (take("!"))
            return combined("==", 0, nested(&Calculator::unary));
        if (take("~"))
            return combined("^", -1, nested(&Calculator::unary));
        if (take("(")) {
            const Number value = list();
            return take(")") ? value : std::nullopt;
        }
        return nameLength(m_rest) > 0 ? variable(takeName()) : constant();
    }

    std::string takeName() {
        m_rest = trim(m_rest);
        std::string name(m_rest.substr(0, nameLength(m_rest)));
        m_rest.remove_prefix(name.size());
        return name;
    }

    Number variable(const std::string& name) {
        const Number old = m_store.get(name);
        if (const bool up = take("++"); up || take("--")) {
            store(name, combined(up ? "+" : "-", old, 1));
            return old;
        }
        if (!m_rest.starts_with("==") && take("="))
            return store(name, conditional());
        for (const std::string_view token : {"+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "|=", "^="})
            if (take(token))
                return store(name, combined(token.substr(0, token.size() - 1), old, conditional()));
        return old;
    }

    Number store(const std::string& name, Number value) {
        if (!name.empty())
            m_store.set(name, m_isConditional ? std::nullopt : value);
        return value;
    }

    Number constant() {
        const std::string_view text = m_rest.substr(0, m_rest.find_first_of(" \t\n+-*/%<>=!&|^~?:,()"));
        m_rest.remove_prefix(text.size());
        if (text.starts_with("10#"))
            return parseNumber<std::int64_t>(text.substr(3));
        if (text.starts_with("0x") || text.starts_with("0X"))
            return parseNumber<std::int64_t>(text.substr(2), 16);
        return parseNumber<std::int64_t>(text, text.starts_with('0') ? 8 : 10);
    }

    std::string_view m_rest;
    const NumberStore& m_store;
    int m_depth = 0;
    bool m_isConditional = false; // what follows may not be evaluated at all
};

} // namespace

Number evaluateArithmetic(std::string_view expression, const NumberStore& store) {
    return Calculator(expression, store).whole();
}

} // namespace weft::jobfile
