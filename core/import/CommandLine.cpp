#include "import/CommandLine.h"

#include "import/Pattern.h"
#include "import/Readers.h"

namespace weft::paste {
namespace {

constexpr std::size_t longestCommand = 4096;
constexpr int deepestWrapping = 4;

using Stages = std::vector<Names>;

// Statements, each as the words of its piped stages.
class Tokenizer {
public:
    explicit Tokenizer(std::string_view text) : m_text(text) {}

    std::vector<Stages> statements() {
        while (m_at < m_text.size())
            take(m_text[m_at++]);
        endWord();
        return std::move(m_statements);
    }

private:
    void take(char c) {
        const bool doubled = m_at < m_text.size() && m_text[m_at] == c;
        const bool redirects = m_word && m_word->ends_with('>');
        if (c == '\'' || c == '"') {
            const std::size_t end = std::min(m_text.find(c, m_at), m_text.size());
            append(m_text.substr(m_at, end - m_at));
            m_at = end + 1;
        } else if (c == '\\') {
            append(m_text.substr(m_at++, 1));
        } else if (c == '#' && !m_word) {
            m_at = m_text.size();
        } else if (c == ';' || (c == '&' && !redirects) || (c == '|' && doubled)) {
            endWord();
            m_at += doubled ? 1 : 0;
            m_statements.emplace_back(1);
        } else if (c == '|') {
            endWord();
            m_statements.back().emplace_back();
        } else if (c == ' ' || c == '\t') {
            endWord();
        } else {
            append(std::string_view(&c, 1));
        }
    }

    void append(std::string_view text) { (m_word ? *m_word : m_word.emplace()) += text; }

    void endWord() {
        if (m_word && !m_word->starts_with("2>"))
            m_statements.back().back().push_back(*m_word);
        m_word.reset();
    }

    std::string_view m_text;
    std::size_t m_at = 0;
    std::optional<std::string> m_word;
    std::vector<Stages> m_statements{Stages(1)};
};

const std::string* wordAfter(const Names& words, std::string_view word) {
    const auto found = std::ranges::find(words, word);
    return found == words.end() || found + 1 == words.end() ? nullptr : &found[1];
}

// The first word from `from` on that is neither an option nor the value of one of `valued`.
std::string firstOperand(const Names& words, std::size_t from, std::string_view valued) {
    for (std::size_t i = from; i < words.size(); ++i) {
        if (!words[i].starts_with('-'))
            return words[i];
        i += contains(splitWords(valued), words[i]) ? 1U : 0U;
    }
    return {};
}

// Notes where a wrapper such as ssh runs its command. False if `words` is no wrapper.
bool noteWrapper(const Names& words, CommandLine& line) {
    const std::string program(baseName(words.front()));
    const auto exec = static_cast<std::size_t>(std::ranges::find(words, "exec") - words.begin());
    if (program == "ssh") {
        const std::string target = firstOperand(words, 1, "-b -c -D -F -i -J -L -l -o -p -R -S");
        line.remoteHost = target.substr(target.find('@') + 1);
    } else if ((program == "kubectl" || program == "oc") && exec < words.size()) {
        line.remoteHost = baseName(firstOperand(words, exec + 1, "-n --namespace -c --container --context"));
        line.place = Place::Pod;
    } else if (program == "srun") {
        const std::string* node = wordAfter(words, "-w");
        line.remoteHost = node && node->find_first_of(",[") == std::string::npos ? *node : "";
        line.place = Place::Slurm;
    } else if (program == "docker" || program == "podman" || program == "apptainer" || program == "singularity") {
        line.place = Place::Container;
    } else if (program == "pdsh" || program == "clush") {
        line.remoteHost = "";
        line.labelsLines = true;
    } else {
        return contains(splitWords("sudo time timeout watch env nohup busybox sh bash do then chroot"), program);
    }
    return true;
}

void addStatements(std::string_view text, const Stages& outerFilters, int depth, CommandLine& line) {
    for (Stages& stages : Tokenizer(text).statements()) {
        Names words = std::move(stages.front());
        Stages filters(stages.begin() + 1, stages.end());
        filters.insert(filters.end(), outerFilters.begin(), outerFilters.end());
        if (words.empty())
            continue;
        if (noteWrapper(words, line)) {
            const auto inner = std::find_if(words.begin() + 1, words.end(), [](const std::string& word) {
                const std::string program(baseName(word.substr(0, word.find_first_of(" ;|"))));
                return isKnownProgram(program) || program == "sudo" || program == "srun";
            });
            if (inner == words.end() || depth == deepestWrapping)
                continue;
            words.erase(words.begin(), inner);
            if (words.front().find_first_of(" ;|") != std::string::npos || noteWrapper(words, line)) {
                addStatements(join(words, " "), filters, depth + 1, line);
                continue;
            }
        }
        line.pipelines.push_back(
            {std::string(baseName(words.front())), Names(words.begin() + 1, words.end()), filters});
    }
}

bool passesEverything(const Names& filter) {
    if (filter.empty())
        return false;
    if (filter.front() == "jq")
        return contains(Names{"", "."}, firstOperand(filter, 1, ""));
    return contains(splitWords("cat tee less more column sort dshbak"), filter.front());
}

// grep's basic syntax writes \| and \( where the extended one writes | and (.
std::string asExtended(std::string_view basic) {
    constexpr std::string_view swapped = "|(){}+?";
    std::string extended;
    for (std::size_t i = 0; i < basic.size(); ++i) {
        if (basic[i] == '\\' && i + 1 < basic.size() && hasText(swapped, basic.substr(i + 1, 1)))
            ++i;
        else if (hasText(swapped, basic.substr(i, 1)))
            extended += '\\';
        extended += basic[i];
    }
    return extended;
}

bool grepKeeps(const Names& filter, std::string_view sample) {
    if (filter.empty() || (filter.front() != "grep" && filter.front() != "egrep"))
        return false;
    const Pipeline grep{filter.front(), Names(filter.begin() + 1, filter.end()), {}};
    if (std::ranges::any_of(std::string_view("vcomqx"), [&](char letter) { return grep.hasLetter(letter); }) ||
        grep.has("--invert-match") || grep.has("--max-count"))
        return false;
    Names expressions;
    for (std::size_t i = 1; i + 1 < filter.size(); ++i)
        if (filter[i] == "-e")
            expressions.push_back(filter[i + 1]);
    if (expressions.empty())
        expressions.push_back(firstOperand(filter, 1, "-A -B -C"));
    const bool extended = grep.program == "egrep" || grep.hasLetter('E') || grep.hasLetter('P');
    return std::ranges::any_of(expressions, [&](const std::string& expression) {
        return Pattern(extended ? expression : asExtended(expression), grep.hasLetter('i')).isIn(sample);
    });
}

} // namespace

bool Pipeline::has(std::string_view option) const {
    return std::ranges::any_of(arguments,
                               [&](const std::string& word) { return word.substr(0, word.find('=')) == option; });
}

bool Pipeline::hasLetter(char letter) const {
    return std::ranges::any_of(arguments, [&](const std::string& word) {
        return word.starts_with('-') && !word.starts_with("--") && contains(word, letter);
    });
}

const std::string* Pipeline::valueOf(std::string_view option) const { return wordAfter(arguments, option); }

Names Pipeline::operands() const {
    Names found = arguments;
    std::erase_if(found, [](const std::string& word) { return word.starts_with('-'); });
    return found;
}

bool Pipeline::keeps(std::string_view sample) const {
    return std::ranges::all_of(
        filters, [&](const Names& filter) { return passesEverything(filter) || grepKeeps(filter, sample); });
}

bool Pipeline::isFiltered() const { return !std::ranges::all_of(filters, passesEverything); }

CommandLine parseCommandLine(std::string_view text) {
    CommandLine line;
    addStatements(text.substr(0, longestCommand), {}, 0, line);
    return line;
}

} // namespace weft::paste
